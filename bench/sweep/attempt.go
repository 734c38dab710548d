package sweep

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/rmfbench/rmfbench/bench/outside"
	"github.com/rmfbench/rmfbench/bench/score"
	"github.com/rmfbench/rmfbench/methods"
	"github.com/rmfbench/rmfbench/methods/train"
	"github.com/rmfbench/rmfbench/store"
)

// An attempt is one process's work on a run that it has claimed.
type attempt struct {
	*task
	store    *store.Store
	claim    *store.Claim
	prior    *methods.FittedPrior
	began    time.Time
	earlier  float64        // seconds of work in earlier attempts
	progress store.Progress // its Curves are the points not yet stored
}

// storeError marks a failure to keep results, which ends the sweep. Any other
// error ends only its run.
type storeError struct{ error }

func (e storeError) Unwrap() error { return e.error }

func kept(err error) error {
	if err == nil {
		return nil
	}
	return storeError{err}
}

// execute does a claimed run and stores its outcome. It returns only store errors.
func execute(ctx context.Context, st *store.Store, claim *store.Claim, t *task, shown *progress) error {
	a := &attempt{task: t, store: st, claim: claim, began: time.Now(), earlier: claim.Run().Seconds}
	a.progress.Curves = store.Curves{}
	shown.start(t)
	metrics, err := a.measure(ctx)

	outcome := store.Outcome{Progress: a.soFar(), Status: store.Failed}
	var broken storeError
	switch {
	case err == nil:
		outcome.Status, outcome.Metrics = store.Done, metrics
	case errors.Is(err, train.ErrDiverged), errors.Is(err, score.ErrNotFinite):
		outcome.Status, outcome.Error = store.Diverged, err.Error()
	case errors.As(err, &broken), ctx.Err() != nil:
		outcome.Status = store.Interrupted
	default:
		outcome.Error = err.Error()
	}
	if err := claim.Finish(outcome); err != nil {
		outcome.Status = store.Interrupted
		if broken.error == nil {
			broken.error = err
		}
	}
	shown.finish(t, outcome)
	return broken.error
}

func (a *attempt) soFar() store.Progress {
	a.progress.Seconds = a.earlier + time.Since(a.began).Seconds()
	return a.progress
}

// measure trains and scores. A panic in a method's own code fails only its run.
func (a *attempt) measure(ctx context.Context) (metrics map[string]float64, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	produce := a.trainAndScore
	if a.program != nil {
		produce = a.runProgram
	}
	result, err := produce(ctx)
	if err != nil {
		return nil, err
	}
	floors, err := a.data.references(ctx, a.store)
	if err != nil {
		return nil, kept(err)
	}
	maps.Copy(result.Metrics, floors)
	return result.Metrics, kept(a.claim.SaveSamples(a.data.points(result.Samples)))
}

func (a *attempt) cores() int { return a.threads }

func (a *attempt) runProgram(ctx context.Context) (score.Result, error) {
	folder := a.store.RunFolder(a.Key)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return score.Result{}, kept(err)
	}
	log, err := os.Create(filepath.Join(folder, "output.log"))
	if err != nil {
		return score.Result{}, kept(err)
	}
	defer log.Close()
	request := outside.Request{Dataset: a.data.Dataset, Split: a.data.split, Seed: a.Seed, Count: a.data.judge.Needed(), Log: log}
	points, err := outside.Run(ctx, *a.program, request)
	if err != nil {
		return score.Result{}, err
	}
	return a.data.judge.Samples(ctx, points, a.cores)
}
