// Package geometry holds the manifolds. Points and tangents are slices of
// ambient coordinates, one point to a call. Operations write to a destination,
// given first, which must not overlap their arguments.
package geometry

import (
	"math"
	"math/rand/v2"
)

// A Manifold is all that a generative model needs of a space. Package laws checks one.
type Manifold interface {
	// Name and Ambient are what Registry.New rebuilds it from.
	Name() string
	Geometry
	Prior
	Head
	Embedding
}

// Geometry is a Riemannian manifold. A tangent is the rate at which a point's
// coordinates change.
type Geometry interface {
	// Ambient counts the coordinates of a point, and Dim its degrees of freedom.
	Ambient() int
	Dim() int
	// Inner is the inner product of two tangents at x. Over all ambient vectors
	// it stays bilinear, and no square is negative.
	Inner(x, a, b []float64) float64
	// Exp follows the geodesic from x with velocity v for unit time.
	Exp(dst, x, v []float64)
	// Transport is Exp that also writes the parallel transport of the tangent w
	// along that geodesic. Transporting v itself gives the velocity on arrival.
	Transport(dst, transported, x, v, w []float64)
	// Log is the shortest v with Exp(x, v) = y. Where several tie, it picks one.
	Log(dst, x, y []float64)
	// Distance is the length of Log(x, y).
	Distance(x, y []float64) float64
	// Project takes the part of an ambient vector that is tangent at x. Applied to
	// the rate of change of a tangent, it gives the covariant derivative.
	Project(dst, x, v []float64)
	// Basis writes Dim orthonormal tangents at x, one after another.
	Basis(dst, x []float64)
}

// A Prior is a distribution of noise.
type Prior interface {
	Sample(dst []float64, rng *rand.Rand)
	// LogPrior is the log density at x, against the manifold's volume.
	LogPrior(x []float64) float64
}

// A Head makes a vector field of a network with Features inputs and Ambient outputs.
type Head interface {
	Features() int
	// Encode writes the features of x, which are smooth on the manifold. Unless
	// rates is nil, it also writes their derivative along the tangent dx.
	Encode(dst, rates, x, dx []float64)
	// Lift turns the network's raw output into a tangent at x. It is linear in raw.
	Lift(dst, x, raw []float64)
	// LiftDerivative is Lift's covariant derivative along (dx, draw).
	LiftDerivative(dst, x, raw, dx, draw []float64)
	// LiftAdjoint is the raw vector whose dot product with any F is the inner
	// product of the tangent g with Lift(x, F).
	LiftAdjoint(dst, x, g []float64)
}

// An Embedding puts the manifold in the Euclidean space of Ambient coordinates.
type Embedding interface {
	// Flatten gives a point's place in that space. It also takes coordinates just off
	// the manifold, which Nearest then brings back onto it: see Retract.
	Flatten(dst, x []float64)
	// Nearest is the point whose place is closest to p.
	Nearest(dst, p []float64)
}

// ConstantCurvature is a manifold whose sectional curvature is the same everywhere.
type ConstantCurvature interface {
	Manifold
	SectionalCurvature() float64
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

// Retract brings y, which a straight step from x left just off the manifold, back
// onto it. The map is smooth and moves no point of the manifold, so a solver that
// applies it keeps its order. scratch is as long as a point.
func Retract(m Manifold, y, x, scratch []float64) {
	switch m := m.(type) {
	case *product:
		for _, f := range m.factors {
			Retract(f.Manifold, f.Of(y), f.Of(x), f.Of(scratch))
		}
	case Round: // cheaper than a rotation's Nearest
		m.Log(scratch, x, y)
		m.Exp(y, x, scratch)
	default:
		m.Flatten(scratch, y)
		m.Nearest(y, scratch)
	}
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

// boost is turn at an imaginary angle: cosh θ, sinh θ/θ and (cosh θ − 1)/θ².
func boost(angle float64) (cosh, sinhc, versc float64) {
	if angle == 0 {
		return 1, 1, 0.5
	}
	e := math.Expm1(angle / 2)
	s := (e + e/(e+1)) / 2
	ratio := s / angle
	return 1 + 2*s*s, 2 * ratio * (e + 1 - s), 2 * ratio * ratio
}
