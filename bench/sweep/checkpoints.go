package sweep

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"

	"github.com/rmfbench/rmfbench/internal/output"
	"github.com/rmfbench/rmfbench/methods"
	"github.com/rmfbench/rmfbench/methods/network"
)

// saveEvery is how often curves reach the store, and the least time between checkpoints. Those
// also lie spacing times their own duration apart, so by default they take at most 1% of a run.
func saveEvery() (interval, spacing time.Duration) {
	if seconds, err := strconv.ParseFloat(os.Getenv("BENCH_CHECKPOINT_SECONDS"), 64); err == nil && seconds >= 0 && seconds < 1e9 {
		return time.Duration(seconds * float64(time.Second)), 2
	}
	return 2 * time.Second, 100
}

// saver knows when a run's curves and checkpoint are next due.
type saver struct {
	interval, spacing       time.Duration
	nextLog, nextCheckpoint time.Time
	savedSteps              int // where the run would go on from
}

// resume goes back to the run's last checkpoint, or else to its start. A checkpoint
// that cannot be read only costs the time that it would have saved.
func (t *training) resume() error {
	checkpoint, err := network.ReadCheckpoint(t.store.CheckpointPath(t.Key))
	var saved history
	if err == nil && json.Unmarshal([]byte(checkpoint.Meta["history"]), &saved) == nil {
		t.history = saved
		t.trainer.Restore(checkpoint.Parts, t.Steps)
		t.shown.say(fmt.Sprintf("%s continues from step %d", t.name, t.Steps))
	}
	t.interval, t.spacing = saveEvery()
	t.publish()
	t.resumed.Store(int64(t.Steps))
	t.savedSteps = t.Steps
	t.nextLog = time.Now().Add(t.interval)
	t.nextCheckpoint = t.nextLog
	return ofStore(t.claim.Rewind(t.Steps))
}

// publish passes the count of steps on to the progress display and the store's next update.
func (t *training) publish() {
	t.taken.Store(int64(t.Steps))
	t.progress.Steps, t.progress.TrainSeconds = t.Steps, t.TrainSeconds
}

func (t *training) saveIfDue() error {
	switch now := time.Now(); {
	case now.Before(t.nextLog):
		return nil
	case now.Before(t.nextCheckpoint):
		return t.flush()
	}
	return t.checkpoint()
}

func (t *training) flush() error {
	if err := t.claim.Log(t.soFar()); err != nil {
		return ofStore(err)
	}
	clear(t.progress.Curves)
	t.nextLog = time.Now().Add(t.interval)
	return nil
}

// checkpoint stores the curves first, so that no checkpoint is ahead of them.
func (t *training) checkpoint() error {
	began := time.Now()
	if err := t.flush(); err != nil || t.Steps == t.savedSteps {
		return err
	}
	t.savedSteps = t.Steps
	text, err := json.Marshal(t.history)
	if err != nil {
		return err
	}
	checkpoint := t.trainer.Checkpoint()
	checkpoint.Meta = map[string]string{"history": string(text)}
	err = output.File(t.store.CheckpointPath(t.Key), checkpoint.Write)
	t.nextCheckpoint = began.Add(max(t.interval, t.spacing*time.Since(began)))
	if errors.Is(err, output.ErrInUse) { // a merge is reading the last one, on Windows
		t.savedSteps = -1
		return nil
	}
	return ofStore(err)
}

// saveModel writes the run's model, with all that a reader needs to sample from it.
func (a *attempt) saveModel(trained methods.Trained) error {
	settings, err := json.Marshal(a.Settings)
	if err != nil {
		return err
	}
	about := map[string]string{"dataset": a.Dataset, "format": a.data.record.Format, "settings": string(settings)}
	if classes, _ := json.Marshal(a.data.Classes); a.data.Classes != nil {
		about["classes"] = string(classes)
	}
	return ofStore(output.File(a.store.ModelPath(a.Key), func(w io.Writer) error { return trained.Write(w, about) }))
}
