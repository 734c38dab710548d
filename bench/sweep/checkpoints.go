package sweep

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/output"
	"github.com/rmfbench/rmfbench/methods"
	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/train"
	"github.com/rmfbench/rmfbench/store"
)

const (
	// saveEvery is how often curves reach the store, and the least time between checkpoints.
	saveEvery = 2 * time.Second
	// checkpointPatience spaces slow checkpoints out, so that they take at most 1% of a run.
	checkpointPatience = 100
)

// saver knows when a run's curves and checkpoint are next due.
type saver struct {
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
	}
	t.publish()
	t.resumed.Store(int64(t.Steps))
	t.savedSteps = t.Steps
	t.nextLog = time.Now().Add(saveEvery)
	t.nextCheckpoint = t.nextLog
	return kept(t.claim.Rewind(t.Steps))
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
		return kept(err)
	}
	clear(t.progress.Curves)
	t.nextLog = time.Now().Add(saveEvery)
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
	checkpoint := network.Checkpoint{Architecture: t.job.Architecture(), Parts: t.trainer.State(), Meta: map[string]string{"history": string(text)}}
	err = output.File(t.store.CheckpointPath(t.Key), checkpoint.Write)
	t.nextCheckpoint = began.Add(max(saveEvery, checkpointPatience*time.Since(began)))
	return kept(err)
}

func (t *training) saveModel(weights []float64) error {
	model := network.Checkpoint{
		Architecture: t.job.Architecture(),
		Parts:        map[network.Part][]float64{network.Weights: weights},
		Meta:         map[string]string{"method": t.Method, "dataset": t.Dataset, "manifold": t.job.Manifold.Name()},
	}
	if t.prior != nil {
		text, err := json.Marshal(t.prior)
		if err != nil {
			return err
		}
		model.Meta["prior"] = string(text)
	}
	return kept(output.File(t.store.ModelPath(t.Key), model.Write))
}

func readWeights(st *store.Store, key string) ([]float64, error) {
	model, err := network.ReadCheckpoint(st.ModelPath(key))
	return model.Parts[network.Weights], err
}

func (a *attempt) teacherWeights() ([]float64, error) {
	runs, err := a.store.Lookup([]string{a.teacher.Key})
	if err != nil {
		return nil, kept(err)
	}
	switch teacher := runs[a.teacher.Key]; teacher.Status {
	case store.Done:
		return readWeights(a.store, teacher.Key)
	case store.Diverged:
		return nil, fmt.Errorf("in its teacher, %w", train.ErrDiverged)
	default:
		return nil, fmt.Errorf("its teacher, %s, has no result", a.teacher.name)
	}
}

// LoadModel opens a finished run's model on any backend.
func LoadModel(st *store.Store, run store.Run, backend network.Backend, threads func() int) (*methods.Model, error) {
	if run.Status != store.Done {
		return nil, fault.Input("run %d has no model: its status is %s", run.ID, run.Status)
	}
	method, err := methods.Find(run.Method)
	if err != nil || run.Outside {
		return nil, fault.Input("run %d has no model: %s is not one of this program's methods", run.ID, run.Method)
	}
	data, err := st.Data(run.Data)
	if err != nil {
		return nil, err
	}
	manifold, err := geometry.New(data.Manifold, data.Ambient)
	if err != nil {
		return nil, fault.Input("run %d: %w", run.ID, err)
	}
	model, err := network.ReadCheckpoint(st.ModelPath(run.Key))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Input("%w; keep the store's folder of files beside it", err)
	} else if err != nil {
		return nil, err
	}
	var fitted *methods.FittedPrior
	if text, ok := model.Meta["prior"]; ok {
		if err := json.Unmarshal([]byte(text), &fitted); err != nil {
			return nil, fault.Input("%s has a damaged prior: %w", st.ModelPath(run.Key), err)
		}
	}
	loaded, err := methods.NewModel(method, manifold, model.Architecture, model.Parts[network.Weights], backend, threads)
	if err == nil {
		loaded.UsePrior(fitted)
	}
	return loaded, err
}
