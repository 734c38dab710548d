package geometry

import (
	"math"
	"math/rand/v2"
)

// Sphere is the set of unit vectors. The circle is the sphere of two coordinates.
type Sphere struct{ n int }

// NewSphere returns the sphere whose points have n coordinates: 3 for the Earth.
func NewSphere(n int) Sphere { return Sphere{n} }

func (Sphere) Name() string                  { return "sphere" }
func (s Sphere) Ambient() int                { return s.n }
func (s Sphere) Dim() int                    { return s.n - 1 }
func (Sphere) SectionalCurvature() float64   { return 1 }
func (s Sphere) Cover() (int, float64, bool) { return s.n, 1, false }
func (Sphere) Unit(dst, x []float64)         { copy(dst, x) }
func (Sphere) Flatten(dst, x []float64)      { copy(dst, x) }

func (Sphere) Inner(_, a, b []float64) float64 { return Dot(a, b) }

func (s Sphere) Features() int                    { return s.n }
func (Sphere) Encode(dst, rates, x, dx []float64) { Euclidean{}.Encode(dst, rates, x, dx) }

func (s Sphere) Sample(dst []float64, rng *rand.Rand) {
	Euclidean(s).Sample(dst, rng)
	s.Nearest(dst, dst)
}

func (s Sphere) LogPrior([]float64) float64 {
	half := float64(s.n) / 2
	logGamma, _ := math.Lgamma(half)
	return logGamma - math.Ln2 - half*math.Log(math.Pi)
}

func (Sphere) Exp(dst, x, v []float64) {
	cos, sinc, _ := turn(norm(v))
	combine(dst, cos, x, sinc, v)
}

func (Sphere) Transport(dst, transported, x, v, w []float64) {
	cos, sinc, versc := turn(norm(v))
	along := Dot(v, w)
	for i := range dst {
		dst[i] = cos*x[i] + sinc*v[i]
		transported[i] = w[i] - along*(sinc*x[i]+versc*v[i])
	}
}

// Log starts from y − x or y + x, whichever is shorter. That difference is exact
// for close and for nearly opposite points, where y − (x·y)x is mostly rounding.
func (s Sphere) Log(dst, x, y []float64) {
	cos := Dot(x, y)
	combine(dst, 1, y, -math.Copysign(1, cos), x)
	s.Project(dst, x, dst)
	sin := norm(dst)
	angle := math.Atan2(sin, cos)
	if cos < 0 && sin < 1e-14 {
		s.basisVector(dst, x, 1)
		sin = 1
	}
	if sin > 0 {
		combine(dst, angle/sin, dst, 0, x)
	}
}

func (Sphere) Distance(x, y []float64) float64 {
	apart, together := 0.0, 0.0
	for i := range x {
		apart += (x[i] - y[i]) * (x[i] - y[i])
		together += (x[i] + y[i]) * (x[i] + y[i])
	}
	return 2 * math.Atan2(math.Sqrt(apart), math.Sqrt(together))
}

func (Sphere) Project(dst, x, v []float64)       { combine(dst, 1, v, -Dot(x, v), x) }
func (s Sphere) Lift(dst, x, raw []float64)      { s.Project(dst, x, raw) }
func (s Sphere) LiftAdjoint(dst, x, g []float64) { s.Project(dst, x, g) }

func (s Sphere) LiftDerivative(dst, x, raw, dx, draw []float64) {
	combine(dst, 1, draw, -Dot(x, raw), dx)
	s.Project(dst, x, dst)
}

func (s Sphere) Basis(dst, x []float64) {
	for i := range s.n - 1 {
		s.basisVector(dst[i*s.n:(i+1)*s.n], x, i+1)
	}
}

// basisVector writes column i ≥ 1 of the reflection that takes the first axis to ±x.
func (Sphere) basisVector(dst, x []float64, i int) {
	sign := math.Copysign(1, x[0])
	scale := -x[i] / (1 + sign*x[0])
	combine(dst, scale, x, 0, x)
	dst[0] += scale * sign
	dst[i]++
}

// Nearest sends the origin, which has no nearest point, to the first axis.
func (Sphere) Nearest(dst, p []float64) {
	length := norm(p)
	if length == 0 {
		clear(dst)
		dst[0] = 1
		return
	}
	combine(dst, 1/length, p, 0, p)
}
