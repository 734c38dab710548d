package heat

import (
	"math"
	"testing"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/stream"
)

// Brownian motion has E cos d = exp(−dσ²/2) on a sphere and on each angle of a torus, and
// E trace = 3·exp(−σ²) on SO(3). Its score satisfies Stein's identity, E[∇f·∇log p] = −E[Δf].
func TestDiffusionHasTheMomentsOfBrownianMotion(t *testing.T) {
	for _, c := range []struct {
		m          geometry.Manifold
		eigenvalue float64 // of f
		f, slope   func(distance float64) float64
	}{
		{geometry.NewTorus(1), 1, math.Cos, math.Sin},
		{geometry.NewSphere(3), 2, math.Cos, math.Sin},
		{geometry.NewSphere(8), 7, math.Cos, math.Sin},
		{geometry.SO3{}, 2, func(d float64) float64 { return (1 + 2*math.Cos(d)) / 3 }, func(d float64) float64 { return 2 * math.Sin(d) / 3 }},
	} {
		const draws = 40_000
		n, rng, factors := c.m.Ambient(), stream.New(0, "heat").Rand, geometry.Factors(c.m)
		x, noise, step, score := make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)
		c.m.Sample(x, rng)
		for _, sigma := range []float64{0.02, 0.3, 1, 4} {
			var loss, stein float64
			for range draws {
				c.m.Sample(noise, rng)
				c.m.Log(step, x, noise)
				Diffuse(factors, step, score, x, sigma)
				d := math.Sqrt(c.m.Inner(x, step, step))
				loss += (1 - c.f(d)) / draws
				stein -= c.slope(d) * c.m.Inner(x, step, score) / d / sigma / draws
			}
			mean := math.Exp(-c.eigenvalue * sigma * sigma / 2)
			// 3% is four standard errors.
			if !(math.Abs(loss/(1-mean)-1) < 0.03 && math.Abs(stein-c.eigenvalue*mean) < 0.03*c.eigenvalue*mean+1e-3) {
				t.Errorf("%s at σ = %v: %v and %v, not %v and %v", c.m.Name(), sigma, loss, stein, 1-mean, c.eigenvalue*mean)
			}
		}
	}
}
