package datasets

import (
	"slices"

	"github.com/rmfbench/rmfbench/internal/stream"
)

// isTrajectory reports whether, among the first n points, 99% of the steps from one
// to the next are under a tenth of the median distance between two points.
func (d *Dataset) isTrajectory(n int) bool {
	const pairs = 4096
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
	distances := make([]float64, pairs)
	for i := range distances {
		distances[i] = distance(rows[2*i], rows[2*i+1])
	}
	slices.Sort(distances)
	near, jumps := distances[pairs/2]/10, 0
	for i := 1; i < n && 100*jumps < n; i++ {
		if !(distance(i-1, i) < near) {
			jumps++
		}
	}
	return 100*jumps < n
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
