package examples

import (
	"math"
	"math/rand/v2"

	"github.com/rmfbench/rmfbench/geometry"
)

// Cylinder is a direction in the plane and a height, such as the wind's bearing
// and the logarithm of its speed. A point is (cos θ, sin θ, z), and the prior is
// uniform in θ and Gaussian in z. As the product of a circle and a line, it
// hands each its own coordinates.
type Cylinder struct{}

var circle, line = geometry.NewSphere(2), geometry.NewEuclidean(1)

func (Cylinder) Name() string               { return "cylinder" }
func (Cylinder) Ambient() int               { return 3 }
func (Cylinder) Dim() int                   { return 2 }
func (Cylinder) Metric() float64            { return 1 }
func (Cylinder) Curvature() (float64, bool) { return 0, true }

func (Cylinder) Sample(dst []float64, rng *rand.Rand) {
	circle.Sample(dst[:2], rng)
	line.Sample(dst[2:], rng)
}

func (Cylinder) LogPrior(x []float64) float64 { return circle.LogPrior(x[:2]) + line.LogPrior(x[2:]) }

func (Cylinder) Exp(dst, x, v []float64) {
	circle.Exp(dst[:2], x[:2], v[:2])
	dst[2] = x[2] + v[2]
}

func (Cylinder) Carry(dst, carried, x, v, w []float64) {
	circle.Carry(dst[:2], carried[:2], x[:2], v[:2], w[:2])
	dst[2], carried[2] = x[2]+v[2], w[2]
}

func (Cylinder) Log(dst, x, y []float64) {
	circle.Log(dst[:2], x[:2], y[:2])
	dst[2] = y[2] - x[2]
}

func (Cylinder) Distance(x, y []float64) float64 {
	return math.Hypot(circle.Distance(x[:2], y[:2]), y[2]-x[2])
}

func (Cylinder) Project(dst, x, v []float64) {
	circle.Project(dst[:2], x[:2], v[:2])
	dst[2] = v[2]
}

func (Cylinder) Basis(dst, x []float64) { copy(dst, []float64{-x[1], x[0], 0, 0, 0, 1}) }

func (c Cylinder) Lift(dst, x, raw []float64)      { c.Project(dst, x, raw) }
func (c Cylinder) LiftAdjoint(dst, x, g []float64) { c.Project(dst, x, g) }

func (Cylinder) LiftDerivative(dst, x, raw, dx, draw []float64) {
	circle.LiftDerivative(dst[:2], x[:2], raw[:2], dx[:2], draw[:2])
	dst[2] = draw[2]
}

func (Cylinder) Flatten(dst, x []float64) { copy(dst, x) }

func (Cylinder) Nearest(dst, p []float64) {
	circle.Nearest(dst[:2], p[:2])
	dst[2] = p[2]
}

func (Cylinder) SectionalCurvature() float64                     { return 0 }
func (Cylinder) Inner(_, a, b []float64) float64                 { return geometry.Dot(a, b) }
func (Cylinder) Features() int                                   { return 3 }
func (Cylinder) Encode(dst, rates, x, dx []float64)              { line.Encode(dst, rates, x, dx) }
func (c Cylinder) Transport(dst, transported, x, v, w []float64) { c.Carry(dst, transported, x, v, w) }
