package score

import (
	"context"
	"slices"
	"strconv"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/internal/stream"
)

// An oldModel is a trained generative model. It is called from one goroutine at a time.
type oldModel interface {
	// Sample fills dst with independent points, in nfe evaluations each. labels has
	// a class for each point; nil means "no label".
	Sample(ctx context.Context, dst []float64, labels []int, nfe int, seed int64) error
	// Flow writes the velocity u(x, t, t) at each point, and its divergence within
	// the tangent space. Each point has its own time.
	Flow(velocity, divergence, x, t []float64)
	// LogPrior is the log density where the flow ends.
	LogPrior(x []float64) float64
	// Conditional tells whether Sample takes labels.
	Conditional() bool
	// HasLikelihood tells whether Flow is continuous and carries the data to the prior.
	HasLikelihood() bool
}

// A Request says what to measure of a model.
type Request struct {
	Seed    int64
	NFE     []int // beside 1, which is always scored
	NLL     bool
	Threads func() int
}

// A trial is the scoring of one model. After its first error it does no more work.
type trial struct {
	*Judge
	crew
	fail    context.CancelCauseFunc
	model   oldModel
	seed    int64
	metrics map[string]float64
}

func (j *Judge) try(ctx context.Context, model oldModel, seed int64, threads func() int, work func(*trial)) (map[string]float64, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	t := &trial{j, crew{ctx, threads}, fail, model, seed, map[string]float64{}}
	work(t)
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	return t.metrics, nil
}

// Validate returns val_mmd and val_mmd_fine from a quarter of the protocol's sets.
// A seed always draws the same noise, so that a curve shows the model's changes alone.
func (j *Judge) Validate(ctx context.Context, model oldModel, seed int64, threads func() int) (map[string]float64, error) {
	return j.try(ctx, model, seed, threads, func(t *trial) { t.validate((j.val().sets() + 3) / 4) })
}

// Model measures everything but the floors and noise, which References gives.
func (j *Judge) Model(ctx context.Context, model oldModel, request Request) (Result, error) {
	var samples datasets.Part
	metrics, err := j.try(ctx, model, request.Seed, request.Threads, func(t *trial) {
		samples = t.oneStep()
		t.validate(j.val().sets())
		test := j.test()
		for _, nfe := range slices.Compact(slices.Sorted(slices.Values(request.NFE))) {
			if nfe != 1 {
				mmd := test.mmd(t.crew, t.mixed("test", test.needed(), nfe), test.sets(), fine)
				test.record(t.metrics, "", "_nfe"+strconv.Itoa(nfe), mmd, fine)
			}
		}
		if request.NLL && model.HasLikelihood() {
			t.likelihood()
		}
	})
	return Result{Metrics: metrics, Samples: samples}, err
}

func (t *trial) validate(sets int) {
	val := t.val()
	val.record(t.metrics, "val_", "", val.mmd(t.crew, t.mixed("validation", sets*val.held.n, 1), sets, fine), fine)
}

// oneStep records the test metrics at 1 NFE and returns the samples to show.
func (t *trial) oneStep() datasets.Part {
	test, classes := t.test(), t.classes()
	plenty := test.needed()
	for _, class := range classes {
		plenty = max(plenty, class.needed())
	}
	if !t.model.Conditional() {
		samples := t.draw("test", plenty, nil, 1)
		t.overall(t.crew, t.metrics, samples.slice(0, test.needed()))
		t.againstClasses(t.crew, t.metrics, "", samples)
		return datasets.Part{Points: first(samples, shown)}
	}

	t.overall(t.crew, t.metrics, t.mixed("test", test.needed(), 1))
	var kept datasets.Part
	keep := func(samples cloud, most, label int) {
		kept.Points = append(kept.Points, first(samples, most)...)
		kept.Labels = append(kept.Labels, slices.Repeat([]int{label}, min(most, samples.n))...)
	}
	for _, class := range classes {
		n, most := class.needed(), (shown+len(classes)-1)/len(classes)
		guided := t.draw("class "+class.name, n, slices.Repeat([]int{class.label}, n), 1)
		class.score(t.crew, t.metrics, "", guided)
		keep(guided, most, class.label)
	}
	unguided := t.draw("unguided", plenty, nil, 1)
	test.record(t.metrics, "", "_unguided", test.mmd(t.crew, unguided, test.sets(), coarse), coarse)
	t.againstClasses(t.crew, t.metrics, "_unguided", unguided)
	keep(unguided, shown/2, len(t.data.Classes))
	return kept
}

// mixed draws from the whole distribution: a conditional model gets labels as
// often as the training set has them.
func (t *trial) mixed(purpose string, n, nfe int) cloud {
	var labels []int
	if known := t.split.Train.Labels; t.model.Conditional() && len(known) > 0 {
		rng := stream.New(t.seed, "score labels "+purpose)
		labels = make([]int, n)
		for i := range labels {
			labels[i] = known[rng.IntN(len(known))]
		}
	}
	return t.draw(purpose, n, labels, nfe)
}

// draw samples the model. Each purpose has its own noise, the same at every NFE.
func (t *trial) draw(purpose string, n int, labels []int, nfe int) cloud {
	points := make([]float64, n*t.space.Ambient())
	if err := t.model.Sample(t, points, labels, nfe, stream.New(t.seed, "score "+purpose).Int64()); err != nil {
		t.fail(err)
	} else if !finite(points) {
		t.fail(ErrNotFinite)
	}
	return t.space.cloud(points)
}

// likelihood records nll or, for a flow that cannot be solved, nll_unsolved = 1.
func (t *trial) likelihood() {
	nll, solved := NLL(t, t.space.Manifold, t.model, t.split.Test.Points)
	if !solved {
		t.metrics["nll_unsolved"] = 1
		return
	}
	for _, v := range nll {
		t.metrics["nll"] += v / float64(len(nll))
	}
}
