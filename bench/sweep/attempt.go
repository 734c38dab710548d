package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/rmfbench/rmfbench/bench/outside"
	"github.com/rmfbench/rmfbench/bench/score"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/methods/train"
	"github.com/rmfbench/rmfbench/store"
)

// An attempt is one process's work on a run that it has claimed.
type attempt struct {
	*task
	store    *store.Store
	claim    *store.Claim
	shown    *progress
	began    time.Time
	progress store.Progress     // its Curves are the points not yet stored
	metrics  map[string]float64 // so far
}

// storeError marks a failure to keep results, which ends the sweep. Any other
// error ends only its run.
type storeError struct{ error }

func (e storeError) Unwrap() error { return e.error }

func ofStore(err error) error {
	if err == nil {
		return nil
	}
	return storeError{err}
}

// guarded turns a panic, as in a method's own code, into an error.
func guarded(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return work()
}

// execute does what a claimed run lacks and stores its outcome. It returns only store errors.
func execute(ctx context.Context, st *store.Store, claim *store.Claim, t *task, shown *progress) error {
	a := &attempt{task: t, store: st, claim: claim, shown: shown, began: time.Now(), metrics: map[string]float64{}}
	a.progress.Curves = store.Curves{}
	shown.start(t)
	err := guarded(func() error { return a.work(ctx) })
	outcome := store.Outcome{Progress: a.soFar(), Status: store.Failed}
	var broken storeError
	switch {
	case err == nil:
		outcome.Status = store.Done
	case errors.Is(err, train.ErrDiverged), errors.Is(err, score.ErrNotFinite), t.trial && errors.As(err, new(outside.BadNumbers)):
		outcome.Status, outcome.Error = store.Diverged, err.Error()
	case errors.As(err, &broken), ctx.Err() != nil:
		outcome.Status = store.Interrupted
	default:
		outcome.Error = err.Error()
	}
	if err := claim.Finish(outcome); err != nil {
		outcome.Status, broken.error = store.Interrupted, cmp.Or(broken.error, err)
	}
	shown.finish(t, outcome, a.metrics)
	return broken.error
}

func (a *attempt) soFar() store.Progress {
	a.progress.Seconds = a.claim.Run().Seconds + time.Since(a.began).Seconds()
	return a.progress
}

// work makes the model unless it is stored, and then each evaluation that it lacks.
func (a *attempt) work(ctx context.Context) error {
	runs, err := a.store.LookupAt([]string{a.Key}, a.Scorer)
	if err != nil {
		return ofStore(err)
	}
	run, produce, open := runs[a.Key], a.train, a.modelEvaluator
	if a.program != nil {
		produce, open = a.runProgram, a.programEvaluator
	}
	maps.Copy(a.metrics, run.Metrics)
	if !run.Has([]string{metric.Training}) {
		training, err := produce(ctx)
		if err == nil {
			training.Name = metric.Training
			err = ofStore(errors.Join(a.claim.Log(a.soFar()), a.claim.Evaluated(training)))
		}
		if err != nil {
			return err
		}
	}
	a.taken.Store(int64(a.steps))
	by, release, err := open()
	if err != nil {
		return err
	}
	defer release()
	for _, e := range a.evaluations {
		if !run.Has([]string{e.String()}) {
			result, err := a.data.evaluate(ctx, a.store, a.claim, e, by)
			if err != nil {
				return err
			}
			maps.Copy(a.metrics, result.Metrics)
			a.scored.Add(int64(a.scoringWork(e)))
		}
	}
	return nil
}
