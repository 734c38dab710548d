package score

import (
	"math"

	"github.com/rmfbench/rmfbench/internal/distances"
	"github.com/rmfbench/rmfbench/internal/kernel/pairs"
	"github.com/rmfbench/rmfbench/internal/parallel"
)

// Squared distances within this factor of each other are a tie. Rounding moves one by less.
const tied = 1 + 4e-6

// A neighbour is the nearest point of a set: its squared distance and its jackknife group.
type neighbour struct {
	square float32
	group  int
}

// nearest finds each point's neighbour in y. If x is the same set, no point is its own.
func (t *scaledTarget) nearest(w parallel.Workers, x, y distances.Points, same bool, ends []int) []neighbour {
	if ends == nil {
		ends = []int{y.N}
	}
	neighbours := make([]neighbour, x.N)
	x.EachBlock(w, func(b *distances.Block) {
		least, start, out := distances.Unreached(), 0, neighbours[b.From:b.To]
		for group, end := range ends {
			before := least
			for from, tile := range b.Tiles(y.Slice(start, end)) {
				for i, first := max(b.From, start+from), start+from; same && i < min(b.To, first+len(tile)/pairs.Rows); i++ {
					tile[(i-first)*pairs.Rows+i-b.From] = math.MaxFloat32
				}
				t.Kernels.Least(&least, tile)
			}
			for i := range out {
				if out[i].square = least[i]; least[i] < before[i] {
					out[i].group = group
				}
			}
			start = end
		}
	})
	return neighbours
}

// accuracy is the mean of all points' shares. A held-out point's term is its own
// share, less what the samples that it is nearest to have lost.
func (t *scaledTarget) accuracy(w parallel.Workers, x distances.Points, y subset) estimate {
	nearestHeld := t.nearest(w, x, y.Points, false, y.ends)
	ofSamples := ownShares(w, x, y.Points, t.nearest(w, x, x, true, nil), nearestHeld)
	ofHeld := ownShares(w, y.Points, x, y.own, t.nearest(w, y.Points, x, false, nil))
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
func ownShares(w parallel.Workers, x, y distances.Points, own, other []neighbour) []float64 {
	shares := make([]float64, x.N)
	var ties []int
	for i := range shares {
		if own[i].square*tied < other[i].square {
			shares[i] = 1
		} else if own[i].square <= other[i].square*tied {
			ties = append(ties, i)
		}
	}
	x.Pick(ties).EachBlock(w, func(b *distances.Block) {
		var bounds [pairs.Rows]float32
		for i, point := range ties[b.From:b.To] {
			bounds[i] = min(own[point].square, other[point].square) * tied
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
