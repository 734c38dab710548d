package score

import (
	"context"
	"errors"
	"slices"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/internal/stream"
)

// exactDim is the most dimensions in which the NLL always takes the exact divergence,
// which costs a pass of the network for each.
const exactDim = 8

// probed tells whether the NLL estimates the divergence. Over that many points the
// estimate's error is small beside that of the choice of points.
func (j *Judge) probed(h *heldOut) bool {
	return j.data.Manifold.Dim() > exactDim && h.held.N >= j.sizes.probedPoints
}

// likelihood records the NLLs or, for a flow that cannot be solved, nll_unsolved = 1.
func (e *evaluation) likelihood(model Model) (Result, error) {
	var probes *stream.Stream
	if e.probed(e.on) {
		probes = stream.New(0, "score probes")
	}
	densities, err := logDensity(e.w, e.data.Manifold, model, e.on.held.Ambient, probes)
	if errors.Is(err, ErrUnsolved) {
		e.record(metric.NLLUnsolved, estimate{value: 1})
		return e.result, nil
	} else if err != nil {
		return Result{}, err
	}
	return e.densities(densities)
}

// EvaluateDensities scores log densities at Points(split), which are against the
// manifold's volume in those coordinates.
func (j *Judge) EvaluateDensities(ctx context.Context, logDensity []float64, split metric.Split, threads func() int) (Result, error) {
	e := j.begin(ctx, metric.Evaluation{Split: split, Likelihood: true}, threads)
	if len(logDensity) != e.on.held.N {
		return Result{}, fault.Input("there are %d log densities for %d points; give one for each", len(logDensity), e.on.held.N)
	}
	if !finite(logDensity) {
		return Result{}, fault.Input("a log density is not finite, so there is no NLL; a model must give every point some density")
	}
	return e.densities(logDensity)
}

// densities records the NLLs in the user's units, with those of the prior and of the true density.
func (e *evaluation) densities(logDensity []float64) (Result, error) {
	points, toUnits := e.on.held.Ambient, e.split.Format.LogJacobian()
	at := func(density func([]float64) float64, points []float64) (densities []float64) {
		for x := range slices.Chunk(points, e.data.Manifold.Ambient()) {
			densities = append(densities, density(x))
		}
		return densities
	}
	e.recordNLL(metric.Model, logDensity, toUnits)
	e.recordNLL(metric.Noise, at(e.data.Manifold.LogPrior, points), toUnits)
	if e.data.LogDensity != nil {
		e.recordNLL(metric.Floor, at(e.data.LogDensity, e.split.Format.Restored(points)), 0)
	}
	return e.result, e.w.Err()
}

// recordNLL records minus the mean of log densities plus shift, over all points and
// over those with no twin in training, if there are any.
func (e *evaluation) recordNLL(of metric.Reference, densities []float64, shift float64) {
	for m, skipped := range map[metric.Metric][]bool{metric.NLL: make([]bool, len(densities)), metric.NLLNovel: e.on.twins()} {
		rows := slices.DeleteFunc(upTo(len(densities)), func(i int) bool { return skipped[i] })
		if len(rows) == 0 {
			continue
		}
		mean, terms := 0.0, make([]float64, len(densities))
		for _, i := range rows {
			mean += densities[i] / float64(len(rows))
		}
		for _, i := range rows {
			terms[i] = (mean - densities[i]) / float64(len(rows))
		}
		nll := estimate{value: -mean - shift}
		if of == metric.Model {
			nll.influence = groupSums(terms, e.on.ends)
		}
		e.record(m.Of(of), nll)
	}
}
