package score

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/rmfbench/rmfbench/internal/distances"
	"github.com/rmfbench/rmfbench/internal/kernel/pairs"
	"github.com/rmfbench/rmfbench/internal/parallel"
	"github.com/rmfbench/rmfbench/internal/stream"
)

// The scaled kernel is the mean of exp(−d²/q) over these quantiles q of the non-zero
// squared distances between training points. rates are the 1/q.
var quantiles = [...]float64{0.5, 0.05, 0.005}

type rates [len(quantiles)]float64

// Squared distances within this factor of each other are a tie. Rounding moves one by less.
const tied = 1 + 4e-6

// scaledRates measures all pairs of training points, or random ones if they are too many.
func (j *Judge) scaledRates(w parallel.Workers) rates {
	return j.rates.get(w, func() (r rates) {
		m, train := j.data.Manifold, j.split.Train.Points
		n, rng := len(train)/m.Ambient(), stream.New(0, "score quantiles")
		var squares []float64
		measure := func(a, b int) {
			if d := m.Distance(row(train, a, m.Ambient()), row(train, b, m.Ambient())); d > sameCoordinate {
				squares = append(squares, d*d)
			}
		}
		if float64(n)*float64(n-1)/2 > float64(j.sizes.quantilePairs) {
			w.One().Each(j.sizes.quantilePairs, func(int) { measure(rng.IntN(n), rng.IntN(n)) })
		} else {
			w.One().Each(n*n, func(pair int) {
				if pair/n < pair%n {
					measure(pair/n, pair%n)
				}
			})
		}
		if len(squares) == 0 { // one repeated point has no scale
			squares = []float64{1}
		}
		slices.Sort(squares)
		for k, p := range quantiles {
			r[k] = 1 / stat.Quantile(p, stat.Empirical, squares, nil)
		}
		return r
	})
}

// A scaledTarget is held-out points as the metrics with no fixed scale take them:
// mmd_scaled and nn_accuracy.
type scaledTarget struct {
	*distances.Space
	sizes   sizes
	held    distances.Points
	ends    []int
	subsets lazy[[]subset]
}

// A subset is the held-out points that one set of samples meets.
type subset struct {
	distances.Points
	ends []int
	own  []summary
}

// A summary is what a point sees of a set, apart from itself.
type summary struct {
	kernel  float64 // the mean of the scaled kernel, here with itself
	nearest float32 // the least squared distance,
	group   int     // and the group of the point that has it
}

// size counts the points of a set, and sets the protocol's sets.
func (t *scaledTarget) size() int { return min(t.held.N, t.sizes.scaledSet) }
func (t *scaledTarget) sets() int {
	return min(ceilDiv(t.sizes.scaledPoints, t.size()), t.sizes.maxSets)
}

// subsetsAt spaces each subset evenly over the held-out points, and each a little
// further on than the last, so that together they use all.
func (t *scaledTarget) subsetsAt(w parallel.Workers, r rates) []subset {
	return t.subsets.get(w, func() []subset {
		n, subsets := t.size(), make([]subset, 1)
		if n < t.held.N {
			subsets = make([]subset, t.sets())
		}
		for k := range subsets {
			rows, s := make([]int, n), &subsets[k]
			for i := range rows {
				rows[i] = (i*t.held.N + k*t.held.N/len(subsets)) / n
			}
			for _, end := range t.ends {
				at, _ := slices.BinarySearch(rows, end)
				s.ends = append(s.ends, at)
			}
			s.Points = t.held.Pick(rows)
			s.own = t.summarise(w, s.Points, s.Points, true, r[:], nil)
		}
		return subsets
	})
}

// measure returns both metrics, averaged over the whole sets that the samples fill.
func (t *scaledTarget) measure(w parallel.Workers, r rates, points []float64) (mmd, accuracy estimate) {
	samples, subsets, n := t.Pack(points), t.subsetsAt(w, r), t.size()
	mmds, accuracies := make([]estimate, samples.N/n), make([]estimate, samples.N/n)
	w.Each(len(mmds), func(set int) {
		x, y := samples.Slice(set*n, (set+1)*n), subsets[set%len(subsets)]
		own, other := t.summarise(w.One(), x, x, true, r[:], nil), t.summarise(w.One(), x, y.Points, false, nil, y.ends)
		fromHeld := t.summarise(w.One(), y.Points, x, false, r[:], nil)
		mmds[set] = y.mmd(own, fromHeld)
		accuracies[set] = y.accuracy(ownShares(w.One(), x, y.Points, own, other), other, ownShares(w.One(), y.Points, x, y.own, fromHeld))
	})
	if w.Err() != nil {
		return estimate{}, estimate{}
	}
	return meanOf(mmds), meanOf(accuracies)
}

// summarise goes over y, group by group, for each point of x. same says that they are one set.
func (t *scaledTarget) summarise(w parallel.Workers, x, y distances.Points, same bool, rates []float64, ends []int) []summary {
	if ends == nil {
		ends = []int{y.N}
	}
	summaries := make([]summary, x.N)
	x.EachBlock(w, func(b *distances.Block) {
		var sums [pairs.Rows]float64
		least, start, out := distances.Unreached(), 0, summaries[b.From:b.To]
		for group, end := range ends {
			before := least
			for from, tile := range b.Tiles(y.Slice(start, end)) {
				for _, rate := range rates {
					t.Kernels.Gauss(&sums, tile, rate*t.Unit*t.Unit)
				}
				for i, first := max(b.From, start+from), start+from; same && i < min(b.To, first+len(tile)/pairs.Rows); i++ {
					tile[(i-first)*pairs.Rows+i-b.From] = math.MaxFloat32
				}
				t.Kernels.Least(&least, tile)
			}
			for i := range out {
				if least[i] < before[i] {
					out[i].group = group
				}
			}
			start = end
		}
		for i := range out {
			out[i].kernel, out[i].nearest = sums[i]/float64(len(quantiles)*y.N), least[i]
		}
	})
	return summaries
}

// mmd is the scaled MMD, from what the samples and the held-out points see of the samples.
func (y subset) mmd(ofSamples, ofHeld []summary) estimate {
	square, terms := 0.0, make([]float64, y.N)
	for i := range terms {
		square += ofSamples[i].kernel + y.own[i].kernel - 2*ofHeld[i].kernel
	}
	mmd := math.Sqrt(max(square, 0) / float64(y.N))
	for i := 0; i < y.N && mmd > 0; i++ {
		terms[i] = (y.own[i].kernel - ofHeld[i].kernel) / mmd
	}
	return estimate{mmd, influenceOf(groupSums(terms, y.ends), y.ends)}
}

// accuracy is the mean of all points' shares. A held-out point's term is its own
// share, less what the samples that it is nearest to have lost.
func (y subset) accuracy(ofSamples []float64, nearestHeld []summary, ofHeld []float64) estimate {
	sum, sums := 0.0, groupSums(ofHeld, y.ends)
	for i, share := range ofSamples {
		if sum += share + ofHeld[i]; sums != nil {
			sums[nearestHeld[i].group] -= 1 - share
		}
	}
	for g := range sums {
		sums[g] /= 2
	}
	return estimate{sum / float64(2*y.N), influenceOf(sums, y.ends)}
}

// ownShares returns, for each point of x, the share of its nearest other points that
// are in x and not in y: 1 or 0 but for ties, which take a second pass to count.
func ownShares(w parallel.Workers, x, y distances.Points, own, other []summary) []float64 {
	shares := make([]float64, x.N)
	var ties []int
	for i := range shares {
		if own[i].nearest*tied < other[i].nearest {
			shares[i] = 1
		} else if own[i].nearest <= other[i].nearest*tied {
			ties = append(ties, i)
		}
	}
	x.Pick(ties).EachBlock(w, func(b *distances.Block) {
		var bounds [pairs.Rows]float32
		for i, point := range ties[b.From:b.To] {
			bounds[i] = min(own[point].nearest, other[point].nearest) * tied
		}
		count := func(among distances.Points) (counts [pairs.Rows]int) {
			for _, tile := range b.Tiles(among) {
				for at, square := range tile {
					if square <= bounds[at%pairs.Rows] {
						counts[at%pairs.Rows]++
					}
				}
			}
			return counts
		}
		inX, inY := count(x), count(y)
		for i, point := range ties[b.From:b.To] {
			shares[point] = float64(inX[i]-1) / float64(inX[i]-1+inY[i]) // less the point itself
		}
	})
	return shares
}
