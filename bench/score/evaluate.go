package score

import (
	"context"
	"slices"
	"time"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/internal/parallel"
	"github.com/rmfbench/rmfbench/internal/stream"
)

// A Model is a trained generative model. It is called from one goroutine at a time.
type Model interface {
	// Sample fills dst with independent points, in nfe evaluations each. labels has
	// a class for each point; nil means "no label".
	Sample(ctx context.Context, dst []float64, labels []int, nfe int, seed int64) error
	// Conditional tells whether Sample takes labels.
	Conditional() bool
	// HasLikelihood tells whether the methods below give a density.
	HasLikelihood() bool
	// HasFlow tells whether a flow carries the data to the prior. If not, the density is the prior's.
	HasFlow() bool
	// Flow writes the velocity u(x, t, t) at each point, and its divergence within
	// the tangent space. Each point has its own time. Given an ambient vector z for
	// each in probes, it writes Hutchinson's estimate instead: the dot product of z
	// and the derivative of u along the tangent part of z.
	Flow(ctx context.Context, velocity, divergence, x, t, probes []float64) error
	// LogPrior writes the prior's log density at each point.
	LogPrior(ctx context.Context, dst, points []float64) error
}

// shown is the most samples that a Result keeps for figures, of each kind: with and without labels.
const shown = 4096

// A Result is what one evaluation gives.
type Result struct {
	// Metrics include their references.
	Metrics map[string]float64
	// Jackknife holds each ranked test metric's values with one group of test points
	// left out. Only their spread means anything.
	Jackknife map[string][]float64
	// Samples, of the test evaluation at 1 NFE, are for figures. A conditional model's
	// carry labels, among which len(Classes) means "no label".
	Samples datasets.Part
}

// An evaluation collects one Result.
type evaluation struct {
	*Judge
	metric.Evaluation
	w      parallel.Workers
	on     *heldOut
	result Result
}

func (j *Judge) begin(ctx context.Context, e metric.Evaluation, threads func() int) *evaluation {
	return &evaluation{j, e, parallel.New(ctx, threads), j.held[e.Split](), Result{Metrics: map[string]float64{}, Jackknife: map[string][]float64{}}}
}

// main tells whether this is the evaluation that also covers classes and gives samples to show.
func (e *evaluation) main() bool { return e.Split == metric.Test && e.NFE <= 1 }

func (e *evaluation) record(m metric.Metric, measured estimate) {
	name := m.On(e.Split).At(e.NFE).String()
	e.result.Metrics[name] = measured.value
	if len(measured.influence) > 0 {
		e.result.Jackknife[name] = measured.jackknife()
	}
}

// finish adds the references of the metrics that were recorded.
func (e *evaluation) finish(threads func() int) (Result, error) {
	references, err := e.ReferencesOn(e.w, e.Split, threads)
	if err != nil {
		return Result{}, err
	}
	for name, value := range references {
		if _, recorded := metric.Parse(name).Of(metric.Model).At(e.NFE).In(e.result.Metrics); recorded {
			e.result.Metrics[name] = value
		}
	}
	return e.result, nil
}

// Evaluate makes one evaluation of a model. A likelihood needs model.HasLikelihood.
func (j *Judge) Evaluate(ctx context.Context, model Model, what metric.Evaluation, seed int64, threads func() int) (Result, error) {
	e := j.begin(ctx, what, threads)
	if e.Likelihood {
		return e.likelihood(model)
	}
	s, n := sampler{e, model, seed}, e.on.needed()
	if e.main() && !model.Conditional() {
		n = e.on.neededByAll()
	}
	began := time.Now()
	points, err := s.mixed(n)
	if err != nil {
		return Result{}, err
	}
	if e.Split == metric.Test {
		e.record(metric.SampleSeconds, estimate{value: time.Since(began).Seconds() / float64(n)})
	}
	e.overall(j.first(points, e.on.needed()))
	if e.main() && model.Conditional() {
		if err := s.byLabel(); err != nil {
			return Result{}, err
		}
	} else if e.main() {
		e.withoutLabels(points)
	}
	return e.finish(threads)
}

// ValidateAt scores a model in training, on a quarter of the protocol's sets and without
// references. A seed always draws the same noise, so that a curve shows the model's changes alone.
func (j *Judge) ValidateAt(ctx context.Context, model Model, nfe int, seed int64, threads func() int) (map[string]float64, error) {
	e := j.begin(ctx, metric.Evaluation{Split: metric.Val, NFE: nfe}, threads)
	points, err := sampler{e, model, seed}.mixed(ceilDiv(e.on.sets(), 4) * e.on.held.N)
	if err != nil {
		return nil, err
	}
	if e.distances(points, ceilDiv(e.on.scaled.sets(), 4)); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return e.result.Metrics, nil
}

// EvaluateSamples scores points made elsewhere, over as many whole sets as they fill.
// Their order does not matter: they are dealt into the sets at random.
func (j *Judge) EvaluateSamples(ctx context.Context, points []float64, what metric.Evaluation, threads func() int) (Result, error) {
	e, n, part := j.begin(ctx, what, threads), len(points)/j.data.Manifold.Ambient(), "test"
	if e.Split == metric.Val {
		part = "validation"
	}
	if n < e.on.held.N {
		return Result{}, fault.Input("%d samples are too few: %s needs at least %d, as many as its %s points, and %d for the protocol's %d sets",
			n, j.data.Name, e.on.held.N, part, e.on.needed(), e.on.sets())
	}
	if !finite(points) {
		return Result{}, ErrNotFinite
	}
	points = j.gather(points, stream.New(0, "score order").Perm(n))
	if j.copiesHeld(e.w, e.on, points) && ctx.Err() == nil {
		return Result{}, fault.Input("the samples copy %s points of %s, so their score would mean nothing; draw them from a model that has seen only the training set", part, j.data.Name)
	}
	if e.overall(points); e.main() {
		e.withoutLabels(points)
	}
	return e.finish(threads)
}

// distances records the metrics of how far samples are from all the held-out points.
func (e *evaluation) distances(points []float64, scaledSets int) {
	for k, mmd := range e.on.mmd(e.w, points) {
		e.record(kernelMetrics[k], mmd)
	}
	mmd, accuracy := e.on.scaled.measure(e.w, e.first(points, scaledSets*e.on.scaled.size()))
	e.record(metric.MMDScaled, mmd)
	e.record(metric.NNAccuracy, accuracy)
}

// overall records every metric of samples that involves no class.
func (e *evaluation) overall(points []float64) {
	e.distances(points, e.on.scaled.sets())
	neighbours, toTraining := e.nearTraining(e.w), e.toTraining(e.w, points)
	e.record(metric.Copies, estimate{value: neighbours.copies(toTraining)})
	if e.main() {
		e.record(metric.Memorisation, estimate{value: neighbours.memorisation(toTraining, e.heldToTraining(e.w, e.on))})
	}
	if e.data.Inside != nil {
		e.record(metric.InBand, estimate{value: e.shareInside(points)})
	}
}

// neededByAll counts the samples that serve the whole set and each class.
func (h *heldOut) neededByAll() int {
	n := h.needed()
	for _, c := range h.classes {
		n = max(n, c.needed())
	}
	return n
}

// against records the coarse MMD of the protocol's sets of samples, or of as many as there are.
func (e *evaluation) against(t *target, m metric.Metric, points []float64) {
	if e.w.Err() == nil {
		e.record(m, t.mmd(e.w, e.first(points, t.needed()))[coarse])
	}
}

// withoutLabels scores the same samples against each class, and keeps some to show.
func (e *evaluation) withoutLabels(points []float64) {
	for _, c := range e.on.classes {
		e.against(c.target, c.metric, points)
	}
	e.result.Samples.Points = slices.Clone(e.first(points, shown))
}
