package figures

import (
	"slices"

	"github.com/rmfbench/rmfbench/store"
)

// pointsOf turns a stored curve into points, without those that cannot be drawn.
func pointsOf(curve []store.Point) []xy {
	points := make([]xy, 0, len(curve))
	for _, p := range curve {
		if drawable(p.Value) {
			points = append(points, xy{float64(p.Step), p.Value})
		}
	}
	return points
}

// thin cuts a curve into at most that many stretches and keeps the lowest and
// highest point of each, and both ends, so that no spike is lost.
func thin(points []xy, stretches int) []xy {
	if len(points) <= 2*stretches {
		return points
	}
	kept := []xy{points[0]}
	for stretch := range slices.Chunk(points, (len(points)+stretches-1)/stretches) {
		low, high := 0, 0
		for i, p := range stretch {
			if p.y < stretch[low].y {
				low = i
			}
			if p.y > stretch[high].y {
				high = i
			}
		}
		kept = append(kept, stretch[min(low, high)], stretch[max(low, high)])
	}
	return slices.Compact(append(kept, points[len(points)-1]))
}

const (
	meanWindow   = "a window of 2% of the run" // for captions
	smoothedFrom = 100                         // points
)

// runningMean averages a curve over a centred window of 2% of its points, at
// about 200 places along it. A short curve is left as it is.
func runningMean(points []xy) []xy {
	if len(points) < smoothedFrom {
		return points
	}
	reach := len(points) / 100
	var means []xy
	for i := 0; ; i = min(i+(reach+1)/2, len(points)-1) {
		window := points[max(i-reach, 0):min(i+reach+1, len(points))]
		sum := 0.0
		for _, p := range window {
			sum += p.y
		}
		means = append(means, xy{points[i].x, sum / float64(len(window))})
		if i == len(points)-1 {
			return means
		}
	}
}
