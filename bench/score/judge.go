// Package score measures samples and models against held-out points: the MMD with
// its floor and noise, and the NLL. No result depends on the number of threads.
package score

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/stream"
)

// ErrNotFinite reports samples that hold NaN or infinity: their model has diverged.
var ErrNotFinite = errors.New("the samples are not finite")

// shown is the most samples that a Result keeps for figures, of each kind: with and without labels.
const shown = 4096

// A Result is the metrics, and some one-step samples for figures. A conditional
// model's samples carry labels, among which len(Classes) means "no label".
type Result struct {
	Metrics map[string]float64
	Samples datasets.Part
	// Jackknife holds each ranked test metric's values with one group of test points left out.
	Jackknife map[string][]float64
}

// A Judge scores against one split of one dataset. It is safe for concurrent use.
type Judge struct {
	data       *datasets.Dataset
	split      datasets.Split
	space      space
	test, val  func() *target
	classes    func() []class
	neighbours func() *neighbours
	references lazy[map[string]float64]
}

// A class is a label that has test points. Others cannot be scored.
type class struct {
	*target
	label int
	name  string
}

// New returns the judge of a split, none of whose parts is empty. It computes nothing yet.
func New(d *datasets.Dataset, split datasets.Split) *Judge {
	j := &Judge{data: d, split: split, space: newSpace(d.Manifold)}
	j.test = sync.OnceValue(func() *target { return newTarget(j.space, split.Test.Points) })
	j.val = sync.OnceValue(func() *target { return newTarget(j.space.upTo(fine), split.Val.Points) })
	j.classes = sync.OnceValue(func() (classes []class) {
		for label, points := range j.byClass(split.Test) {
			if len(points) > 0 {
				classes = append(classes, class{newTarget(j.space.upTo(coarse), points), label, d.Classes[label]})
			}
		}
		return classes
	})
	j.neighbours = sync.OnceValue(func() *neighbours { return newNeighbours(d.Manifold, split.Train.Points, split.Test.Points) })
	return j
}

// byClass returns the points of each class.
func (j *Judge) byClass(part datasets.Part) [][]float64 {
	points := make([][]float64, len(j.data.Classes))
	for i, label := range part.Labels {
		points[label] = append(points[label], row(part.Points, i, j.space.Ambient())...)
	}
	return points
}

// Needed is the number of samples that the protocol scores a model on.
func (j *Judge) Needed() int { return j.test().needed() }

// Samples scores points made elsewhere, over as many whole sets as they fill.
// Their order does not matter: they are dealt into the sets at random.
func (j *Judge) Samples(ctx context.Context, points []float64, threads func() int) (Result, error) {
	c, test, ambient := crew{ctx, threads}, j.test(), j.space.Ambient()
	n := len(points) / ambient
	if n < test.held.n {
		return Result{}, fault.Input("%d samples are too few: %s needs at least %d, as many as its test points, and %d for the protocol's %d sets",
			n, j.data.Name, test.held.n, test.needed(), test.sets())
	}
	if !finite(points) {
		return Result{}, ErrNotFinite
	}
	samples := j.space.cloud(gather(points, stream.New(0, "score order").Perm(n), ambient))
	result := Result{Metrics: map[string]float64{}, Samples: datasets.Part{Points: first(samples, shown)}}
	j.overall(c, result.Metrics, samples)
	j.againstClasses(c, result.Metrics, "", samples)
	return result, ctx.Err()
}

// overall records the one-step metrics against the whole test set.
func (j *Judge) overall(c crew, metrics map[string]float64, samples cloud) {
	test := j.test()
	test.record(metrics, "", "", test.mmd(c, samples, samples.n/test.held.n, marginal), marginal)
	if j.space.Dim() <= nearestDim && finite(samples.points) {
		metrics["memorisation"] = j.neighbours().memorisation(samples.points)
	}
	if j.data.Inside != nil {
		metrics["in_band"] = j.shareInside(samples.points)
	}
}

// againstClasses records the MMD of the same samples against each class.
func (j *Judge) againstClasses(c crew, metrics map[string]float64, kind string, samples cloud) {
	for _, class := range j.classes() {
		class.score(c, metrics, kind, samples)
	}
}

func (class class) score(c crew, metrics map[string]float64, kind string, samples cloud) {
	sets := min(class.sets(), samples.n/class.held.n)
	class.record(metrics, "", kind+"_class_"+class.name, class.mmd(c, samples, sets, coarse), coarse)
}

func (j *Judge) shareInside(points []float64) float64 {
	inside, n := 0, 0
	for x := range slices.Chunk(points, j.space.Ambient()) {
		if n++; j.data.Inside(x) {
			inside++
		}
	}
	return float64(inside) / float64(n)
}

// first copies at most n points.
func first(samples cloud, n int) []float64 {
	return slices.Clone(samples.slice(0, min(n, samples.n)).points)
}

func finite(numbers []float64) bool {
	return !slices.ContainsFunc(numbers, func(v float64) bool { return math.IsNaN(v - v) })
}
