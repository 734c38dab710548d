package score

import (
	"context"
	"errors"
	"maps"
	"strconv"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/metric"
)

// ErrUnsolved reports a flow that is not finite, or too stiff to follow.
var ErrUnsolved = errors.New("the model's flow is too stiff to solve, or not finite")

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
	// the tangent space. Each point has its own time.
	Flow(ctx context.Context, velocity, divergence, x, t, probes []float64) error
	// LogPrior writes the prior's log density at each point.
	LogPrior(ctx context.Context, dst, points []float64) error
}

type adapted struct {
	Model
	ctx context.Context
}

func (a adapted) Flow(velocity, divergence, x, t []float64) {
	_ = a.Model.Flow(a.ctx, velocity, divergence, x, t, nil)
}

func (a adapted) LogPrior(x []float64) float64 {
	var density [1]float64
	_ = a.Model.LogPrior(a.ctx, density[:], x)
	return density[0]
}

// Version identifies the scoring code.
func Version() string { return "2" }

// LogDensity returns the model's log density at each point, in nats against the manifold's volume.
func LogDensity(ctx context.Context, m geometry.Manifold, model Model, points []float64) ([]float64, error) {
	if !model.HasFlow() {
		density := make([]float64, len(points)/m.Ambient())
		return density, model.LogPrior(ctx, density, points)
	}
	nll, solved := NLL(ctx, m, adapted{model, ctx}, points)
	if !solved {
		return nil, errors.Join(ctx.Err(), ErrUnsolved)
	}
	for i := range nll {
		nll[i] = -nll[i]
	}
	return nll, nil
}

// Points are the held-out points that are scored.
func (j *Judge) Points(split metric.Split) []float64 { return j.on(split).held.points }

// NeededOn is the number of samples that the protocol scores a model on.
func (j *Judge) NeededOn(split metric.Split) int { return j.on(split).needed() }

func (j *Judge) on(split metric.Split) *target {
	if split == metric.Val {
		return j.val()
	}
	return j.test()
}

// Cost estimates an evaluation's rows of network evaluation, and its core-seconds of other work.
func (j *Judge) Cost(e metric.Evaluation) (rows int, seconds float64) {
	t := j.on(e.Split)
	if e.Likelihood {
		return 100 * t.held.n * t.Dim(), 0
	}
	return t.needed() * e.NFE, 2e-9 * float64(t.needed()*t.held.n)
}

// ReferencesOn returns the floors, noise and centres of a split.
func (j *Judge) ReferencesOn(ctx context.Context, split metric.Split, threads func() int) (map[string]float64, error) {
	if split == metric.Val {
		return map[string]float64{}, nil
	}
	return j.References(ctx, threads)
}

// UseReferences spares the judge from computing what ReferencesOn gave earlier.
func (j *Judge) UseReferences(split metric.Split, references map[string]float64) {
	if split == metric.Test {
		j.references.get(context.Background(), func() map[string]float64 { return references })
	}
}

// ValidateAt scores a model in training.
func (j *Judge) ValidateAt(ctx context.Context, model Model, nfe int, seed int64, threads func() int) (map[string]float64, error) {
	return j.try(ctx, adapted{model, ctx}, seed, threads, func(t *trial) { t.steps(metric.Val, nfe, (j.val().sets()+3)/4) })
}

func (t *trial) steps(split metric.Split, nfe, sets int) {
	on, purpose, suffix := t.on(split), "test", ""
	if split == metric.Val {
		purpose = "validation"
	}
	if nfe > 1 {
		suffix = "_nfe" + strconv.Itoa(nfe)
	}
	on.record(t.metrics, string(split), suffix, on.mmd(t.crew, t.mixed(purpose, sets*on.held.n, nfe), sets, fine), fine)
}

// Evaluate makes one evaluation of a model.
func (j *Judge) Evaluate(ctx context.Context, model Model, e metric.Evaluation, seed int64, threads func() int) (result Result, err error) {
	if e.Likelihood {
		density, err := LogDensity(ctx, j.data.Manifold, model, j.Points(e.Split))
		if ctx.Err() == nil && errors.Is(err, ErrUnsolved) {
			return Result{Metrics: map[string]float64{metric.NLLUnsolved.On(e.Split).String(): 1}}, nil
		} else if err != nil {
			return Result{}, err
		}
		return j.EvaluateDensities(ctx, density, e.Split, threads)
	}
	result.Metrics, err = j.try(ctx, adapted{model, ctx}, seed, threads, func(t *trial) {
		if e.Split == metric.Test && e.NFE <= 1 {
			result.Samples = t.oneStep()
		} else {
			t.steps(e.Split, e.NFE, j.on(e.Split).sets())
		}
	})
	if err != nil {
		return Result{}, err
	}
	references, err := j.ReferencesOn(ctx, e.Split, threads)
	maps.Copy(result.Metrics, references)
	return result, err
}

// EvaluateSamples scores points made elsewhere.
func (j *Judge) EvaluateSamples(ctx context.Context, points []float64, e metric.Evaluation, threads func() int) (Result, error) {
	result, err := j.Samples(ctx, points, threads)
	if err != nil {
		return Result{}, err
	}
	references, err := j.ReferencesOn(ctx, e.Split, threads)
	maps.Copy(result.Metrics, references)
	return result, err
}

// EvaluateDensities scores log densities at Points(split).
func (j *Judge) EvaluateDensities(_ context.Context, logDensity []float64, split metric.Split, _ func() int) (Result, error) {
	nll := 0.0
	for _, v := range logDensity {
		nll -= v / float64(len(logDensity))
	}
	return Result{Metrics: map[string]float64{metric.NLL.On(split).String(): nll}}, nil
}
