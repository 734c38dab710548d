// Package geometry holds the manifolds. Points and tangents are slices of
// ambient coordinates, one point to a call. Operations write to a destination,
// given first, which must not overlap their arguments.
package geometry

import (
	"math"
	"math/rand/v2"
)

// A Manifold is a Riemannian manifold, embedded in a Euclidean space, with a prior.
type Manifold interface {
	// Name is the key that New takes: "sphere", "torus", "so3" or "euclidean".
	Name() string
	// Ambient counts the coordinates of a point, and Dim its degrees of freedom.
	Ambient() int
	Dim() int
	// Metric is the factor that turns the ambient dot product of two tangents
	// into their inner product.
	Metric() float64
	// Curvature is the sectional curvature, where that is the same everywhere.
	// The losses that differentiate Exp need it.
	Curvature() (k float64, constant bool)

	// Sample draws a point from the prior: uniform, or Gaussian in Euclidean space.
	Sample(dst []float64, rng *rand.Rand)
	// LogPrior is the prior's log density at x: minus the log volume, if uniform.
	LogPrior(x []float64) float64

	// Exp follows the geodesic from x with velocity v for unit time.
	Exp(dst, x, v []float64)
	// Carry is Exp that also transports the tangent w along that geodesic.
	// Carrying v itself gives the velocity on arrival.
	Carry(dst, carried, x, v, w []float64)
	// Log is the shortest v with Exp(x, v) = y. Where several tie, it picks one.
	Log(dst, x, y []float64)
	// Distance is the length of Log(x, y).
	Distance(x, y []float64) float64
	// Project takes the part of an ambient vector that is tangent at x.
	Project(dst, x, v []float64)
	// Basis writes Dim orthonormal tangents at x, one after another.
	Basis(dst, x []float64)

	// Lift turns a network's raw output into a tangent at x. It is linear in raw.
	Lift(dst, x, raw []float64)
	// LiftDerivative is the tangent part of Lift's derivative along (dx, draw).
	LiftDerivative(dst, x, raw, dx, draw []float64)
	// LiftAdjoint is the raw vector whose dot product with any F is the inner
	// product of the tangent g with Lift(x, F).
	LiftAdjoint(dst, x, g []float64)

	// Flatten gives a point's coordinates for a Euclidean model, and Nearest
	// takes any such coordinates back to the closest point.
	Flatten(dst, x []float64)
	Nearest(dst, p []float64)
}

// Round is a manifold that a sphere covers, so that distances come from chords.
type Round interface {
	Manifold
	// Cover describes that sphere: its ambient dimension, its radius, and
	// whether opposite points on it are the same point of the manifold.
	Cover() (ambient int, radius float64, antipodal bool)
	// Unit writes the unit vector that covers x.
	Unit(dst, x []float64)
}

// Periodic is a manifold whose coordinates are all angles.
type Periodic interface {
	Manifold
	// Wrap brings any angles into [0, 2π).
	Wrap(dst, angles []float64)
}

// Dot is the ambient dot product.
func Dot(a, b []float64) float64 {
	b = b[:len(a)]
	sum := 0.0
	for i, v := range a {
		sum += v * b[i]
	}
	return sum
}

func norm(a []float64) float64 { return math.Sqrt(Dot(a, a)) }

// combine sets dst to p·a + q·b.
func combine(dst []float64, p float64, a []float64, q float64, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = p*a[i] + q*b[i]
	}
}

// turn returns cos θ, sin θ/θ and (1 − cos θ)/θ², all accurate down to θ = 0.
func turn(angle float64) (cos, sinc, versc float64) {
	if angle == 0 {
		return 1, 1, 0.5
	}
	s, c := math.Sincos(angle / 2)
	ratio := s / angle
	return 1 - 2*s*s, 2 * ratio * c, 2 * ratio * ratio
}
