package geometry

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
)

func TestPoincareBall(t *testing.T) {
	for _, c := range readGolden(t, "hyperbolic.json").Cases {
		h := NewHyperbolic(len(c.X[0]))
		for i, x := range c.X {
			ball, back := make([]float64, h.Dim()), make([]float64, h.Ambient())
			h.ToBall(ball, x)
			h.FromBall(back, c.Ball[i])
			near(t, "ToBall", ball, c.Ball[i], rounding)
			near(t, "FromBall", back, x, rounding)
		}
	}
}

// Each x is 12 from the origin, where coordinates are rounded by 1e-11. Its y is from
// 1e-9 to 24 away. Errors are lengths on the manifold, not in coordinates.
func TestHyperbolicFarFromTheOrigin(t *testing.T) {
	for _, c := range readGolden(t, "hyperbolic.json").Far {
		h := NewHyperbolic(len(c.X[0]))
		miss := func(x, got, want []float64) float64 {
			gap := floats.SubTo(make([]float64, len(x)), got, want)
			return math.Sqrt(h.Inner(x, gap, gap))
		}
		for i, x := range c.X {
			y, d := c.Y[i], c.Distance[i]
			log := of(h.Log, x, y)
			nearValue(t, "the distance, relatively", h.Distance(x, y)/d, 1, goldenBound)
			nearValue(t, "Log, relatively", miss(x, log, c.Log[i])/d, 0, goldenBound)
			nearValue(t, "Exp", h.Distance(of(h.Exp, x, c.V[i]), c.Exp[i]), 0, goldenBound)
			if d < 13 { // geodesics part as eᵈ, and take the rounding of x and Log with them
				bound := goldenBound * max(1, math.Exp(d)/10)
				nearValue(t, "Exp(Log)", h.Distance(of(h.Exp, x, log), y), 0, bound)
				nearValue(t, "transport", miss(y, transported(h, x, log, c.V[i]), c.Transported[i]), 0, bound)
			}
		}
	}
}

func TestWrappedNormal(t *testing.T) {
	for _, dim := range []int{1, 2, 5, 64} {
		h := NewHyperbolic(dim + 1)
		x, origin := make([]float64, dim+1), make([]float64, dim+1)
		origin[0] = 1
		logArea := -NewSphere(dim).LogPrior(nil)
		moment := func(power float64) float64 {
			return quad.Fixed(func(r float64) float64 {
				clear(x)
				x[0], x[1] = math.Cosh(r), math.Sinh(r)
				return math.Pow(r, power) * math.Exp(h.LogPrior(x)+logArea+float64(dim-1)*math.Log(x[1]))
			}, 0, 12, 200, quad.Legendre{}, 0)
		}
		nearValue(t, "the mass", moment(0), 1, 1e-9)

		const draws = 20_000
		rng, sum := rand.New(rand.NewPCG(3, 3)), 0.0
		for range draws {
			h.Sample(x, rng)
			sum += h.Distance(origin, x)
		}
		// Distances have a spread below 1, so this is four standard errors.
		nearValue(t, "the mean distance", sum/draws, moment(1), 4/math.Sqrt(draws))
	}
}
