package sweep

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"time"

	"github.com/rmfbench/rmfbench/bench/score"
	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/methods"
	"github.com/rmfbench/rmfbench/store"
)

var (
	oneStepVal  = metric.Evaluation{Split: metric.Val, NFE: 1}
	oneStepTest = metric.Evaluation{Split: metric.Test, NFE: 1}
)

// evaluationsOf lists what a run is to be scored on. A trial never meets the test set,
// and only a setting with rivals needs a validation score for every NFE.
func evaluationsOf(run experiments.Run, likelihood bool) (asked []metric.Evaluation) {
	for _, split := range []metric.Split{metric.Val, metric.Test} {
		if split == metric.Test && run.Trial {
			break
		}
		for _, nfe := range run.Settings.Score.NFE {
			if nfe == 1 || split == metric.Test || run.Competes() {
				asked = append(asked, metric.Evaluation{Split: split, NFE: nfe})
			}
		}
		if run.Settings.Score.NLL && likelihood {
			asked = append(asked, metric.Evaluation{Split: split, Likelihood: true})
		}
	}
	return asked
}

func namesOf(evaluations ...metric.Evaluation) []string {
	names := make([]string, len(evaluations))
	for i, e := range evaluations {
		names[i] = e.String()
	}
	return names
}

// An evaluator makes one evaluation of a model, or of samples.
type evaluator func(context.Context, metric.Evaluation) (score.Result, error)

// evaluate makes one evaluation of a claimed run, and stores it.
func (d *data) evaluate(ctx context.Context, st *store.Store, claim *store.Claim, e metric.Evaluation, by evaluator) (score.Result, error) {
	if _, err := d.references(ctx, st, e.Split); err != nil {
		return score.Result{}, ofStore(err)
	}
	began := time.Now()
	result, err := by(ctx, e)
	if err != nil {
		return result, err
	}
	if e == oneStepTest {
		if err := claim.SaveSamples(d.points(result.Samples)); err != nil {
			return result, ofStore(err)
		}
	}
	return result, ofStore(claim.Evaluated(store.Evaluation{
		Name: e.String(), Scorer: score.Version(), Seconds: time.Since(began).Seconds(), Metrics: result.Metrics, Jackknife: result.Jackknife,
	}))
}

// modelEvaluator scores the run's stored model. Call its second result when done.
func (a *attempt) modelEvaluator() (evaluator, func(), error) {
	trained, err := readTrained(a.store, a.Key, a.job.Method, a.job.Manifold)
	if err != nil {
		return nil, nil, err
	}
	model, err := trained.Open(a.job.Backend, a.cores)
	if err != nil {
		return nil, nil, err
	}
	return func(ctx context.Context, e metric.Evaluation) (score.Result, error) {
		result, err := a.data.judge.Evaluate(ctx, model, e, a.Seed, a.cores)
		if errors.Is(err, score.ErrNotFinite) && e != oneStepVal {
			// Only the first evaluation says that a run has diverged, lest its status depend on the others.
			result.Metrics, err = map[string]float64{}, nil
			for _, m := range append(metric.Leading(true), metric.MMDFine) {
				result.Metrics[m.On(e.Split).At(e.NFE).String()] = math.NaN()
			}
		}
		return result, err
	}, model.Close, nil
}

func readTrained(st *store.Store, key string, method methods.Method, manifold geometry.Manifold) (methods.Trained, error) {
	trained, err := methods.ReadTrained(st.ModelPath(key), method, manifold)
	if errors.Is(err, fs.ErrNotExist) {
		err = fault.Input("%w; keep the store's folder of files beside it, restore that with bench merge BACKUP, or remove the run with bench rm to train it again", err)
	}
	return trained, err
}

// LoadModel reads the model of a finished run on that data.
func LoadModel(st *store.Store, run store.Run, data store.Data, registry experiments.Registry) (trained methods.Trained, err error) {
	if run.Status != store.Done {
		return trained, fault.Input("run %d has no model: its status is %s", run.ID, run.Status)
	}
	definition, err := registry.Methods.Find(run.Method)
	if err != nil || run.Settings["engine"] == nil {
		return trained, fault.Input("run %d has no model: it was not made by one of this program's methods", run.ID)
	}
	manifold, err := registry.Manifolds.New(data.Manifold, data.Ambient)
	if err != nil {
		return trained, fault.Input("run %d: %w", run.ID, err)
	}
	return readTrained(st, run.Key, experiments.Restored(definition, run.Settings), manifold)
}
