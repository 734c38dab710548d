package datasets

import (
	"math"
	"slices"

	"github.com/rmfbench/rmfbench/internal/stream"
)

// isTrajectory reports whether the first n points follow one track, or several in turn.
func (d *Dataset) isTrajectory(n int) bool {
	const mostTracks = 64
	return d.followsOn(n, 1) || n >= 10*mostTracks && d.followsOn(n, mostTracks)
}

// followsOn reports whether 99% of the first n points are close to one of the few before them:
// under a tenth of the median distance from a point to the nearest of as many random ones.
// Beyond a number of comparisons, it takes evenly spaced points for all.
func (d *Dataset) followsOn(n, few int) bool {
	const pairs, comparisons = 4096, 1 << 21
	rng, rows := stream.New(0, "median distance"), make([]int, 2*pairs)
	for i := range rows {
		rows[i] = rng.IntN(n)
	}
	format, ambient := d.format.standardisedOn(d.Points, rows), d.Manifold.Ambient()
	both := make([]float64, 2*ambient)
	distance := func(i, j int) float64 {
		copy(both, d.Points[i*ambient:][:ambient])
		copy(both[ambient:], d.Points[j*ambient:])
		format.standardise(both)
		return d.Manifold.Distance(both[:ambient], both[ambient:])
	}
	nearest := slices.Repeat([]float64{math.Inf(1)}, pairs/few)
	for i := range pairs {
		nearest[i/few] = min(nearest[i/few], distance(rows[2*(i-i%few)], rows[2*i+1]))
	}
	slices.Sort(nearest)
	near, stride, jumps := nearest[len(nearest)/2]/10, 1+n*few/comparisons, 0
	for i := few; i < n && 100*jumps*stride < n; i += stride {
		back := 1
		for back <= few && !(distance(i-back, i) < near) {
			back++
		}
		if back > few {
			jumps++
		}
	}
	return 100*jumps*stride < n
}

// blocks numbers the rows of some files. It cuts each into 100 runs of consecutive
// rows, or into fewer where a run would have under 5.
func blocks(counts ...int) (groups []int) {
	const most, shortest = 100, 5
	first := 0
	for _, n := range counts {
		runs := min(most, max(n/shortest, 1))
		groups = slices.Grow(groups, n)
		for i := range n {
			groups = append(groups, first+i*runs/n)
		}
		first += runs
	}
	return groups
}
