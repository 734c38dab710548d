package score

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/distances"
	"github.com/rmfbench/rmfbench/internal/parallel"
	"github.com/rmfbench/rmfbench/internal/stream"
)

// The scaled kernel is the mean of exp(−c²/q) over these quantiles q of the non-zero c²
// between training points, where c is the straight distance between two points' features.
// With the geodesic distance, a wide kernel is not positive definite, and poor models score 0.
var quantiles = []float64{0.5, 0.05, 0.005}

func features(m geometry.Manifold, points []float64) []float64 {
	n := len(points) / m.Ambient()
	encoded := make([]float64, n*m.Features())
	for i := range n {
		m.Encode(row(encoded, i, m.Features()), nil, row(points, i, m.Ambient()), nil)
	}
	return encoded
}

// scaledKernel is the sum of those Gaussians, as its coarse kernel. It measures all pairs
// of the first training points, or random ones if they are too many.
func (j *Judge) scaledKernel() gaussians {
	m, rng := j.data.Manifold, stream.New(0, "score quantiles")
	train := slices.Collect(slices.Chunk(features(m, j.first(j.split.Train.Points, j.sizes.thinTraining)), m.Features()))
	var squares []float64
	measure := func(a, b int) {
		if square := squaredDistance(train[a], train[b]); square > sameCoordinate*sameCoordinate {
			squares = append(squares, square)
		}
	}
	if n := len(train); n*(n-1)/2 > j.sizes.quantilePairs {
		for range j.sizes.quantilePairs {
			measure(rng.IntN(n), rng.IntN(n))
		}
	} else {
		for a := range n {
			for b := range a {
				measure(a, b)
			}
		}
	}
	if len(squares) == 0 { // one repeated point has no scale
		squares = []float64{1}
	}
	slices.Sort(squares)
	g := gaussians{Space: distances.New(geometry.NewEuclidean(m.Features()), distances.Double, j.precise.Kernels), count: 1}
	for _, p := range quantiles {
		g.scales[coarse] = append(g.scales[coarse], 1/stat.Quantile(p, stat.Empirical, squares, nil))
	}
	return g
}

func squaredDistance(a, b []float64) (sum float64) {
	for i := range a {
		sum += (a[i] - b[i]) * (a[i] - b[i])
	}
	return sum
}

// A scaledTarget is held-out points as the metrics with no fixed scale take them:
// mmd_scaled and nn_accuracy.
type scaledTarget struct {
	*distances.Space
	kernel  func() gaussians
	sizes   sizes
	held    distances.Points
	ends    []int
	subsets lazy[[]subset]
}

// A subset is the held-out points that one set of samples meets.
type subset struct {
	distances.Points
	*target // of their features
	own     []neighbour
}

// size counts the points of a set, and sets the protocol's sets.
func (t *scaledTarget) size() int { return min(t.held.N, t.sizes.scaledSet) }
func (t *scaledTarget) sets() int {
	return min(ceilDiv(t.sizes.scaledPoints, t.size()), t.sizes.maxSets)
}

// spreadSubsets spaces each subset evenly over the held-out points, and each a little
// further on than the last, so that together they use all.
func (t *scaledTarget) spreadSubsets(w parallel.Workers) []subset {
	n, kernel, subsets := t.size(), t.kernel(), make([]subset, 1)
	if n < t.held.N {
		subsets = make([]subset, t.sets())
	}
	for k := range subsets {
		rows := make([]int, n)
		for i := range rows {
			rows[i] = (i*t.held.N + k*t.held.N/len(subsets)) / n
		}
		var ends []int
		for _, end := range t.ends {
			at, _ := slices.BinarySearch(rows, end)
			ends = append(ends, at)
		}
		y := t.held.Pick(rows)
		subsets[k] = subset{y, &target{gaussians: kernel, held: kernel.Pack(features(t.Manifold, y.Ambient)), ends: ends}, t.nearest(w, y, y, true, nil)}
	}
	return subsets
}

// measure returns both metrics, averaged over the whole sets that the samples fill.
func (t *scaledTarget) measure(w parallel.Workers, points []float64) (mmd, accuracy estimate) {
	subsets := t.subsets.get(w, func() []subset { return t.spreadSubsets(w) })
	width := t.size() * t.Manifold.Ambient()
	mmds, accuracies := make([]estimate, len(points)/width), make([]estimate, len(points)/width)
	w.Each(len(mmds), func(set int) {
		x, y := row(points, set, width), subsets[set%len(subsets)]
		mmds[set], accuracies[set] = y.mmd(w.One(), features(t.Manifold, x))[coarse], t.accuracy(w.One(), t.Pack(x), y)
	})
	if w.Err() != nil {
		return estimate{}, estimate{}
	}
	mmd, toMean := meanOf(mmds), 1/math.Sqrt(float64(len(quantiles)))
	mmd.value *= toMean
	floats.Scale(toMean, mmd.influence)
	return mmd, meanOf(accuracies)
}
