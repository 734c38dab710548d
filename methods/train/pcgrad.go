package train

import (
	"math"

	"github.com/rmfbench/rmfbench/methods/network"
)

// tasks holds the inner products of g₁ = ∇L₁ and g₂ = ∇L₂.
//
// The engine's first slot holds their sum and its second g₂. Watching g₂ thus
// leaves the gradient that trains untouched, and costs a backward pass only over
// the rows with r < t.
type tasks struct{ first, cross, second float64 }

func separate(p network.Products) tasks {
	return tasks{first: p.First - 2*p.Cross + p.Second, cross: p.Cross - p.Second, second: p.Second}
}

// join reports the gradient cosine, and returns the slots' weights in the update.
func (s *stage) join(p network.Products, report *Report) [2]float64 {
	if report.HasCosine {
		report.Cosine = separate(p).cosine()
		report.HasCosine = !math.IsNaN(report.Cosine)
	}
	if s.Surgery && report.HasCosine {
		return separate(p).pcgrad()
	}
	return [2]float64{1, 0}
}

// cosine is NaN when a gradient is zero.
func (t tasks) cosine() float64 {
	if !(t.first > 0 && t.second > 0) {
		return math.NaN()
	}
	return max(-1, min(1, t.cross/math.Sqrt(t.first*t.second)))
}

// pcgrad returns the slots' weights in the sum of the two gradients after each has
// lost its component against the other (Zhong et al., Eq. 15 and 16).
func (t tasks) pcgrad() [2]float64 {
	const epsilon = 1e-12
	conflict := min(t.cross, 0)
	of1, of2 := 1-conflict/(t.first+epsilon), 1-conflict/(t.second+epsilon)
	return [2]float64{of1, of2 - of1}
}

// gradientLength is the length of mix[0]·First + mix[1]·Second.
func gradientLength(p network.Products, mix [2]float64) float64 {
	square := mix[0] * mix[0] * p.First
	if mix[1] != 0 {
		square += mix[1] * (2*mix[0]*p.Cross + mix[1]*p.Second)
	}
	return math.Sqrt(max(square, 0))
}
