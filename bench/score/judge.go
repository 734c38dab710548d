// Package score measures samples and models against held-out points. No result
// depends on the number of threads, or on what else has been measured.
package score

import (
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/internal/distances"
	"github.com/rmfbench/rmfbench/internal/kernel/pairs"
	"github.com/rmfbench/rmfbench/internal/metric"
)

// ErrNotFinite reports samples that hold NaN or infinity: their model has diverged.
var ErrNotFinite = errors.New("the samples are not finite")

// sizes bound the work of scoring.
type sizes struct {
	heldPoints int // that are scored, of a split
	groups     int // of the jackknife

	// The paper's MMD is the mean over enough sets to hold setPoints samples.
	setPoints, minSets, maxSets int
	// The scale-free metrics take sets of at most scaledSet, enough to hold scaledPoints.
	scaledSet, scaledPoints int
	quantilePairs           int // of training points, whose distances set the scaled kernel

	// An expected MMD is simulated with this many sets, each of at most smallSet
	// points from a pool of at most pool.
	simulations, smallSet, pool int
	// wholeTraining is the largest training set whose test points are all scored, and
	// thinTraining points stand for one that the floor does not take whole.
	wholeTraining, thinTraining int

	searches     int // points whose nearest training point is looked for
	probedPoints int // from this many points on, the NLL may estimate the divergence
	insideBatch  int // noise points that in_band_noise draws at once
}

var protocol = sizes{
	heldPoints: 16384, groups: 16,
	setPoints: 32768, minSets: 2, maxSets: 64,
	scaledSet: 2048, scaledPoints: 16384, quantilePairs: 1 << 19,
	simulations: 1024, smallSet: 256, pool: 2048, wholeTraining: 8*16384 + 9, thinTraining: 32768,
	searches: 1000, probedPoints: 2048, insideBatch: 4096,
}

// A Judge scores against one split of one dataset. It is safe for concurrent use.
type Judge struct {
	data  *datasets.Dataset
	split datasets.Split
	sizes sizes

	kernels gaussians        // the paper's
	precise *distances.Space // for everything else
	held    map[metric.Split]func() *heldOut

	// These follow from the training set alone.
	source     lazy[source]
	neighbours lazy[neighbours]
}

// heldOut is the test or the validation points that are scored.
type heldOut struct {
	*target
	scaled  *scaledTarget
	classes []class
	drawn   []float64 // the same points, in random order

	references lazy[map[string]float64]
	toTraining lazy[[]float64]
	twins      func() []bool // whether each point is in training too
}

// A class is a label that has test points. Others cannot be scored.
type class struct {
	*target
	label  int
	metric metric.Metric
}

// New returns the judge of a split, none of whose parts is empty. It computes nothing yet.
func New(d *datasets.Dataset, split datasets.Split) *Judge {
	return newJudge(d, split, protocol, pairs.Fastest)
}

func newJudge(d *datasets.Dataset, split datasets.Split, sizes sizes, kernels *pairs.Set) *Judge {
	j := &Judge{data: d, split: split, sizes: sizes}
	j.kernels, j.precise = newGaussians(d.Manifold, kernels), distances.New(d.Manifold, distances.Double, kernels)
	scaledKernel := sync.OnceValue(j.scaledKernel)
	j.held = map[metric.Split]func() *heldOut{
		metric.Test: sync.OnceValue(func() *heldOut { return j.holdOut(split.Test, sizes.groups, scaledKernel) }),
		// Validation decides no verdict and no class, so it needs neither groups nor labels.
		metric.Val: sync.OnceValue(func() *heldOut { return j.holdOut(datasets.Part{Points: split.Val.Points}, 0, scaledKernel) }),
	}
	return j
}

// holdOut takes a part's first points, which are a fair subset since it is in random order.
func (j *Judge) holdOut(part datasets.Part, groups int, scaledKernel func() gaussians) *heldOut {
	n := min(j.data.Count(part), j.sizes.heldPoints)
	targetOf := func(kernels gaussians, rows []int) *target {
		ends := arrange(rows, part.Groups, groups)
		return &target{gaussians: kernels, sizes: j.sizes, held: kernels.Pack(j.gather(part.Points, rows)), ends: ends}
	}
	h := &heldOut{target: targetOf(j.kernels, upTo(n)), drawn: j.first(part.Points, n)}
	h.scaled = &scaledTarget{Space: j.precise, kernel: scaledKernel, sizes: j.sizes, held: j.precise.Pack(h.held.Ambient), ends: h.ends}
	h.twins = sync.OnceValue(func() []bool { return j.twins(h.held) })
	for label, rows := range j.byClass(part.Labels[:min(n, len(part.Labels))]) {
		if len(rows) > 0 {
			h.classes = append(h.classes, class{targetOf(j.kernels.upTo(coarse), rows), label, metric.MMD.For(j.data.Classes[label])})
		}
	}
	return h
}

// Points are the held-out points that are scored, in the order that EvaluateDensities expects.
func (j *Judge) Points(split metric.Split) []float64 { return j.held[split]().held.Ambient }

// NeededOn is the number of samples that the protocol scores a model on.
func (j *Judge) NeededOn(split metric.Split) int { return j.held[split]().needed() }

// byClass returns the rows of each class.
func (j *Judge) byClass(labels []int) [][]int {
	rows := make([][]int, len(j.data.Classes))
	for i, label := range labels {
		rows[label] = append(rows[label], i)
	}
	return rows
}

func (j *Judge) gather(points []float64, rows []int) []float64 {
	return distances.Gather(points, rows, j.data.Manifold.Ambient())
}

// first returns at most n points.
func (j *Judge) first(points []float64, n int) []float64 {
	return points[:min(len(points), n*j.data.Manifold.Ambient())]
}

func row[T any](rows []T, i, width int) []T { return rows[i*width : (i+1)*width] }

// upTo lists 0 to n−1.
func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func finite(numbers []float64) bool {
	return !slices.ContainsFunc(numbers, func(v float64) bool { return math.IsNaN(v - v) })
}
