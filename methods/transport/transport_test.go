package transport

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/distances"
	"github.com/rmfbench/rmfbench/internal/kernel/pairs"
	"github.com/rmfbench/rmfbench/internal/parallel"
	"github.com/rmfbench/rmfbench/internal/stream"
)

func TestAssignmentIsTheBestPermutation(t *testing.T) {
	rng := stream.New(0, "costs")
	var a assigner
	for trial := range 200 {
		n := 1 + trial%6
		costs := make([]float32, n*n)
		for i := range costs {
			costs[i] = float32(rng.IntN(3 + trial)) // the early ones have many ties
		}
		total := func(column func(row int) int) (sum float32) {
			for row := range n {
				sum += costs[row*n+column(row)]
			}
			return sum
		}
		best := float32(math.Inf(1))
		for _, p := range combin.Permutations(n, n) {
			best = min(best, total(func(row int) int { return p[row] }))
		}
		got := a.solve(costs, n)
		if sum := total(func(row int) int { return int(got[row]) }); sum != best || len(slices.Compact(slices.Sorted(slices.Values(got)))) != n {
			t.Fatalf("%v gives %v at a cost of %v, not %v", costs, got, sum, best)
		}
	}
}

// Between two normals in the plane, the least mean squared distance is ‖Δμ‖² + ‖Δσ‖².
func TestPairingIsNearlyOptimalWithAnyWorkers(t *testing.T) {
	const n, optimum = 4000, 1 + 0.8*0.8 + 1
	m, rng := geometry.NewEuclidean(2), stream.New(0, "points")
	var noise, data []float64
	for range n {
		noise = append(noise, rng.NormFloat64(), rng.NormFloat64())
		data = append(data, 1+0.2*rng.NormFloat64(), 2*rng.NormFloat64())
	}
	pair := func(threads int) []int {
		w := parallel.New(t.Context(), func() int { return threads })
		return Pair(w, distances.New(m, distances.Single, pairs.Fastest), noise, data, stream.New(0, "pairing").Rand)
	}
	partner, mean := pair(1), 0.0
	for i, j := range partner {
		mean += math.Pow(m.Distance(noise[2*i:2*i+2], data[2*j:2*j+2]), 2) / n
	}
	// Independent pairs have 7.04, and a sample's own optimum is within 4% of the law's.
	if !(mean < 1.04*optimum) || len(slices.Compact(slices.Sorted(slices.Values(partner)))) != n || !slices.Equal(partner, pair(3)) {
		t.Errorf("the mean squared distance is %v, against %v", mean, optimum)
	}
}
