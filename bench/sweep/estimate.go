package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"sync/atomic"
	"time"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/methods"
	"github.com/rmfbench/rmfbench/methods/train"
	"github.com/rmfbench/rmfbench/store"
)

// coreRate is the floating-point operations a second by which work that is known only
// in seconds is weighed against training.
const coreRate = 5e10

// A meter holds the work that a task has left, in floating-point operations, and how far it has come.
type meter struct {
	training, scoring float64
	resumed, taken    atomic.Int64 // steps, of earlier attempts and of all
	scored            atomic.Int64
}

// weigh works out what a stored run lacks.
func (t *task) weigh(run store.Run) {
	t.training, t.scoring = 0, 0
	if !run.Has([]string{metric.Training}) {
		t.training = max(float64(t.steps)*t.stepFLOPs, coreRate/10)
	}
	for _, e := range t.evaluations {
		if !run.Has([]string{e.String()}) {
			t.scoring += t.scoringWork(e)
		}
	}
}

// weighReferences adds the floors that the store lacks to the work of the first task to need them.
func (s *Sweep) weighReferences(st *store.Store, tasks []*task) {
	seen := map[*data]bool{}
	for _, t := range tasks {
		if seen[t.data] {
			continue
		}
		if seen[t.data] = true; st != nil {
			if stored, _ := st.References(t.Data, t.Scorer); stored != nil {
				continue
			}
		}
		t.scoring += coreRate * (t.data.judge.ReferenceSeconds(metric.Val) + t.data.judge.ReferenceSeconds(metric.Test))
	}
}

func (t *task) scoringWork(e metric.Evaluation) float64 {
	rows, seconds := t.data.judge.Cost(e)
	if t.steps == 0 {
		return seconds * coreRate
	}
	return seconds*coreRate + float64(rows)*t.job.Architecture().ForwardFLOPs()
}

// work returns the task's work in this process, and the part of it that is done.
func (t *task) work() (all, done float64) {
	step := t.training / float64(max(1, t.steps))
	before := step * float64(t.resumed.Load())
	return t.training - before + t.scoring, step*float64(t.taken.Load()) - before + float64(t.scored.Load())
}

// Seconds roughly estimates the core-seconds of each run that the plan takes from an empty
// store, without timing anything. An outside program's are not known, and are infinite.
func (s *Sweep) Seconds() (seconds []float64) {
	left, _ := s.survey(nil, Shard{}) // which fails only with a store
	for _, t := range left.all() {
		if seconds = append(seconds, (t.training+t.scoring)/coreRate); t.program != nil {
			seconds[len(seconds)-1] = math.Inf(1)
		}
	}
	return seconds
}

// DryRun says what Run would reuse and do, and estimates its time and memory on
// this machine. It writes nothing to the store, which may be nil.
func (s *Sweep) DryRun(ctx context.Context, st *store.Store, out io.Writer) error {
	s.options.Log = out
	left, err := s.survey(st, s.options.Shard)
	if err != nil {
		return err
	}
	room, err := s.provision(left.all())
	if err = cmp.Or(err, s.announce(st, left)); err != nil || len(left.todo) == 0 {
		return err
	}
	var training, scoring, longest, memory float64
	rates := map[string]float64{}
	for _, t := range left.all() {
		seconds := 0.0
		if t.steps > 0 && t.training > 0 {
			probe := t.probe()
			shape := hashOf(t.Method, t.threads, probe.Architecture(), probe.Settings.Batch, probe.Settings.Precision, probe.Settings.Optimizer)
			if _, timed := rates[shape]; !timed {
				if err := guarded(func() error { rates[shape], err = secondsPerOperation(ctx, probe); return err }); err != nil {
					return fmt.Errorf("%s: %w", t.name, err)
				}
			}
			seconds = rates[shape] * t.stepFLOPs * float64(t.steps-left.stored[t.Key].Steps)
			memory = max(memory, float64(t.job.Memory())*float64(min(room.jobs, room.cores/t.threads)))
		}
		training, scoring = training+seconds*float64(t.threads), scoring+t.scoring/coreRate
		longest = max(longest, seconds+t.scoring/coreRate/float64(t.threads))
	}
	fmt.Fprintf(out, "That would take about %s here, of which %s is scoring, and the longest run %s. The networks need about %.0f MB.\n",
		spoken(max(longest, (training+scoring)/float64(room.cores))), spoken(scoring/float64(room.cores)), spoken(longest), max(1, memory/1e6))
	fmt.Fprintln(out, "That is from a few timed steps of each shape. Fitting, pairing and outside programs come on top; patience may end runs early.")
	return nil
}

// probe is the task's job, cut down until a step is quick but still runs at the same rate.
func (t *task) probe() train.Job {
	const mostRows, mostWeights = 1024, 1 << 22
	job := t.job
	job.Settings.Steps, job.Settings.Warmup, job.Settings.LR = 8, 0, 0
	job.Options.Prior = methods.PriorOptions{}
	if job.Backend.RunsAtOnce == nil { // a GPU reaches its rate only on the whole batch
		job.Settings.Batch = min(job.Settings.Batch, mostRows)
	}
	for job.Network.Layers > 3 && job.Architecture().Size() > mostWeights {
		job.Network.Layers--
	}
	return job.Synthetic(64)
}

// secondsPerOperation times the job's steps after the first, which sets up buffers.
func secondsPerOperation(ctx context.Context, job train.Job) (float64, error) {
	const enough = 100 * time.Millisecond
	trainer, err := train.New(ctx, job)
	if err != nil {
		return 0, err
	}
	defer trainer.Close()
	_, err = trainer.Step(ctx)
	began, flops := time.Now(), 0.0
	for timed := 1; err == nil && (timed == 1 || timed < job.Steps() && time.Since(began) < enough); timed++ {
		var report train.Report
		report, err = trainer.Step(ctx)
		flops += report.FLOPs
	}
	if errors.Is(err, train.ErrDiverged) {
		err = nil
	}
	return time.Since(began).Seconds() / max(flops, job.StepFLOPs()), err
}
