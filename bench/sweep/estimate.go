package sweep

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/rmfbench/rmfbench/internal/stream"
	"github.com/rmfbench/rmfbench/methods/train"
	"github.com/rmfbench/rmfbench/store"
)

// DryRun says what Run would reuse and do, and estimates its time and memory on
// this machine. It writes nothing to the store, which may be nil.
func (s *Sweep) DryRun(ctx context.Context, st *store.Store, out io.Writer) error {
	s.options.Log = out
	todo, err := s.survey(st)
	if err != nil || len(todo) == 0 {
		return err
	}
	cores, jobs := s.share(todo)
	var coreSeconds, longest, memory float64
	rates := map[string]float64{}
	for _, t := range todo {
		if t.program != nil || t.steps == 0 {
			continue
		}
		probe := t.probe()
		shape := hashOf(t.Method, t.threads, probe.Architecture(), probe.Options, probe.Settings)
		if _, timed := rates[shape]; !timed {
			if rates[shape], err = secondsPerOperation(ctx, probe); err != nil {
				return err
			}
		}
		seconds := rates[shape] * t.work(t.steps)
		coreSeconds, longest = coreSeconds+seconds*float64(t.threads), max(longest, seconds)
		memory = max(memory, t.memory()*float64(min(jobs, cores/t.threads)))
	}
	if longest == 0 {
		fmt.Fprintln(out, "No network is left to train.")
		return nil
	}
	fmt.Fprintf(out, "Training would take about %s here, the longest run %s, and about %.0f MB for the networks.\n",
		spoken(max(longest, coreSeconds/float64(cores))), spoken(longest), max(1, memory/1e6))
	fmt.Fprintln(out, "That is from a few timed steps of each shape. Scoring, mixtures and outside programs come on top; patience may end runs early.")
	return nil
}

// memory counts the engines, and the four float64 vectors of a checkpoint.
func (t *task) memory() float64 {
	shape := t.job.Architecture()
	bytes := t.job.Backend.Memory(shape) + 4*8*int64(shape.Size())
	if t.teacher != nil {
		bytes += t.job.Backend.Memory(shape)
	}
	return float64(bytes)
}

// probe is the task's job, cut down until a step is quick but still runs at the same rate.
func (t *task) probe() train.Job {
	const mostRows, mostWeights = 1024, 1 << 22
	job := t.job
	job.Seed, job.Settings.Steps, job.Settings.LR = 0, 8, 0
	job.Settings.Warmup, job.Settings.Validations, job.Settings.Patience = 0, 0, 0
	job.Options.Prior.Components = 1
	if t.room == 0 { // a GPU reaches its rate only on the whole batch
		job.Settings.Batch = min(job.Settings.Batch, mostRows)
	}
	for job.Network.Layers > 3 && job.Architecture().Size() > mostWeights {
		job.Network.Layers--
	}
	if job.Method.Taught {
		job.Teacher = job.Architecture().Initial(stream.New(0, "weights").Rand)
	}
	return job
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
	began, timed := time.Now(), 0
	for ; err == nil && (timed == 0 || timed+1 < job.Steps() && time.Since(began) < enough); timed++ {
		_, err = trainer.Step(ctx)
	}
	if errors.Is(err, train.ErrDiverged) {
		err = nil
	}
	return time.Since(began).Seconds() / float64(max(1, timed)) / job.Operations(), err
}
