package sweep

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"math"

	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/train"
)

// trainingVersion is part of every key. Raise it when this package's part in
// training changes a model, as its rule for stopping early could.
const trainingVersion = 1

// fillMethod returns what decides the model beside its method, data, seed and code.
func (b *builder) fillMethod(t *task, run experiments.Run) (decisive any, err error) {
	if err := b.ctx.Err(); err != nil {
		return nil, err
	}
	t.job = b.job(t, run)
	if err := t.job.Method.Check(t.data.Manifold, run.Settings.Options); err != nil {
		return nil, err
	}
	if budget := run.Settings.Train.Budget; budget > 0 && t.job.Engines() > 0 {
		steps := math.Round(budget * 1e9 / b.cost(t, run))
		if steps < 1 || steps > train.MostSteps {
			return nil, fault.Input("%s: train.budget = %g GFLOP buys %.0f steps, and a run takes 1 to %d", t.name, budget, steps, train.MostSteps)
		}
		run.Settings = run.Settings.WithSteps(int(steps))
		t.job = b.job(t, run)
	}
	t.label, t.steps, t.Settings = t.job.Method.Label, t.job.Steps(), run.Settings.Flat()
	shape := shapeOf(t, run.Method, t.Settings)
	t.Settings["engine"] = b.backend.Name
	t.stepFLOPs = b.stepFLOPs(shape, t.job) * float64(run.Settings.Train.Steps) / float64(max(1, t.steps))
	code, err := b.code.get(shape, func() (string, error) { return fingerprint(b.ctx, t.job, b.reference) })
	if err != nil {
		return nil, err
	}
	t.Code = hashOf(trainingVersion, code)
	if t.job.Settings.Patience > 0 { // the scorer then says when training stops
		t.Code = hashOf(t.Code, t.Scorer)
	}
	if teacher, taught := run.Teacher(); taught {
		if t.teacher, err = b.task(teacher); err != nil {
			return nil, err
		}
		t.Code = hashOf(t.Code, t.teacher.Code)
	}
	if t.job.Engines() == 0 {
		return run.Settings.Changed(), nil
	}
	return []any{b.backend.Name, run.Settings.Changed()}, nil
}

func (b *builder) job(t *task, run experiments.Run) train.Job {
	d, settings := t.data, run.Settings
	job := settings.Job(d.Manifold, b.backend)
	job.Seed, job.Threads = run.Seed, t.cores
	job.Points, job.Labels, job.Classes, job.Val = d.split.Train.Points, d.split.Train.Labels, len(d.Classes), d.split.Val.Points
	return job
}

// shapeOf identifies what a job's cost and fingerprint depend on.
func shapeOf(t *task, method string, settings map[string]any) string {
	return hashOf(method, settings, t.data.record.Manifold, t.data.record.Ambient, len(t.data.Classes))
}

// cost is the floating-point operations for each of train.steps, the teacher's included.
func (b *builder) cost(t *task, run experiments.Run) float64 {
	flops := b.stepFLOPs(shapeOf(t, run.Method, run.Settings.Flat()), b.job(t, run))
	if teacher, taught := run.Teacher(); taught {
		flops += run.Settings.Definition.Method().Teacher.Length * b.cost(t, teacher)
	}
	return flops
}

func (b *builder) stepFLOPs(shape string, job train.Job) float64 {
	job.Seed = 0 // whichever run asks first
	flops, _ := b.flops.get(shape, func() (flops float64, err error) {
		err = guarded(func() error { flops = job.StepFLOPs(); return nil })
		return max(flops, 1), err // a method that panics here does so in its runs too, which report it
	})
	return flops
}

// fingerprint takes a method's panic for part of its behaviour, so that only its own runs fail.
func fingerprint(ctx context.Context, job train.Job, reference network.Backend) (code string, err error) {
	if err = guarded(func() error { code, err = job.Fingerprint(ctx, reference); return err }); err != nil {
		code = "fails"
	}
	return code, ctx.Err()
}

// hashOf hashes values by their JSON, in which a map's keys are sorted.
func hashOf(values ...any) string {
	text, err := json.Marshal(values)
	if err != nil {
		panic(err) // settings are checked to be finite
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}
