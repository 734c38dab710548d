package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/bench/outside"
	"github.com/rmfbench/rmfbench/bench/score"
	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/store"
)

// A program is an outside method, as one run calls it.
type program struct {
	*outside.Code
	params     map[string]any
	distrusted bool
}

// fillProgram is fillMethod for an outside program. It gives all its samples and
// densities in one call, so which are wanted is part of its key.
func (b *builder) fillProgram(t *task, run experiments.Run) (decisive any, err error) {
	table := b.plan.Programs[run.Method]
	code, err := b.programs.get(run.Method, func() (*outside.Code, error) { return outside.Open(table.Program) })
	if err != nil {
		return nil, err
	}
	t.program = &program{code, run.Settings.Params, b.options.RerunPrograms}
	t.label, t.Code, t.Settings = cmp.Or(table.Label, run.Method), t.program.Hash, run.Settings.Flat()
	t.Settings["command"], t.Settings["score.nfe"] = strings.Join(table.Command, " "), fmt.Sprint(run.Settings.Score.NFE)
	t.Settings["score.nll"] = run.Settings.Score.NLL && table.Densities
	if t.program.distrusted {
		t.Code = hashOf(t.Code, b.began)
	}
	return t.Settings, nil
}

// outputName names the stored output of a program that an evaluation reads.
func outputName(e metric.Evaluation) string {
	if e.Likelihood {
		return e.String()
	}
	return fmt.Sprint("nfe", e.NFE)
}

// runProgram stores all that the program gives, so that any scorer can read it later.
func (a *attempt) runProgram(ctx context.Context) (store.Evaluation, error) {
	folder, judge := a.store.RunFolder(a.Key), a.data.judge
	request := outside.Request{
		Dataset: a.data.Dataset, Split: a.data.split, Seed: a.Seed, Params: a.program.params, Threads: a.threads,
		Points: map[metric.Split][]float64{}, Folder: filepath.Join(folder, "job"),
	}
	for _, e := range a.evaluations {
		if e.Likelihood {
			request.Points[e.Split] = judge.Points(e.Split)
		} else if request.Count = max(request.Count, judge.NeededOn(e.Split)); !slices.Contains(request.NFEs, e.NFE) {
			request.NFEs = append(request.NFEs, e.NFE)
		}
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return store.Evaluation{}, ofStore(err)
	}
	log, err := os.Create(filepath.Join(folder, "output.log"))
	if err != nil {
		return store.Evaluation{}, ofStore(err)
	}
	defer log.Close()
	request.Log = log
	result, err := a.program.Run(ctx, request)
	if err != nil {
		return store.Evaluation{}, err
	}
	for nfe, points := range result.Samples {
		err = errors.Join(err, a.claim.SavePoints(outputName(metric.Evaluation{NFE: nfe}), a.data.points(datasets.Part{Points: points})))
	}
	for split, densities := range result.LogDensities {
		err = errors.Join(err, a.claim.SavePoints(outputName(metric.Evaluation{Split: split, Likelihood: true}), store.Points{Ambient: 1, Values: densities}))
	}
	return store.Evaluation{Seconds: result.Seconds}, ofStore(err)
}

func (a *attempt) programEvaluator() (evaluator, func(), error) {
	return func(ctx context.Context, e metric.Evaluation) (score.Result, error) {
		stored, err := a.store.RunPoints(a.Key, outputName(e))
		switch {
		case errors.Is(err, fs.ErrNotExist) && e.NFE > 1: // a program need not offer every NFE
			return score.Result{}, nil
		case err != nil:
			return score.Result{}, err
		case e.Likelihood:
			return a.data.judge.EvaluateDensities(ctx, stored.Values, e.Split, a.cores)
		}
		return a.data.judge.EvaluateSamples(ctx, stored.Values, e, a.cores)
	}, func() {}, nil
}
