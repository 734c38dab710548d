package train

import (
	"math"
	"testing"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/methods"
)

// Paired across classes, each class's noise would crowd the half of the sphere around its point.
func TestPairingKeepsEachClasssNoiseUniform(t *testing.T) {
	job := twoPoints(methods.RMFOT, geometry.NewSphere(3))
	job.Points, job.Options.Prior.Pairing = []float64{0, 0, 1, 0, 0, -1}, "transport"
	for conditional, want := range map[bool]float64{true: 0, false: 0.5} {
		job.Options.Guidance.Conditional = conditional
		pool := start(t, job).batches.pool
		var counts, heights [2]float64
		for i, point := range pool.partner {
			counts[point]++
			heights[point] += pool.noise[3*i+2]
		}
		if counts[0] != counts[1] || !(math.Abs(heights[0]/counts[0]-want) < 0.05) {
			t.Errorf("conditional %v: %v pairs, whose noise has the heights %v", conditional, counts, heights)
		}
	}
}
