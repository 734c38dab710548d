package methods

import (
	"context"
	"math/rand/v2"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/methods/prior"
)

// A Space is a manifold whose operations take Rows.
type Space struct {
	Manifold geometry.Manifold
	Factors  []geometry.Factor
	// Prior is where noise comes from: the manifold, unless a mixture was fitted.
	Prior   geometry.Prior
	pairs   *prior.Mixture // the same, if training paired points with its components
	scratch *scratch
}

// NewSpace returns the space of a manifold, with its own prior.
func NewSpace(m geometry.Manifold) Space {
	return Space{Manifold: m, Factors: geometry.Factors(m), Prior: m, scratch: new(scratch)}
}

// Reset frees all Rows that were made from this space.
func (s Space) Reset() { s.scratch.used = 0 }

// Rows returns n rows of the given width, with arbitrary content.
func (s Space) Rows(n, width int) Rows { return s.scratch.rows(n, width) }

// Points views a slice of ambient coordinates as Rows.
func (s Space) Points(values []float64) Rows { return Rows{values, s.Manifold.Ambient(), s.scratch} }

// Column views a slice as one number for each row.
func (s Space) Column(values []float64) Rows { return Rows{values, 1, s.scratch} }

// Noise draws n points from the prior.
func (s Space) Noise(n int, rng *rand.Rand) Rows {
	out := s.Rows(n, s.Manifold.Ambient())
	for i := range n {
		s.Prior.Sample(out.Row(i), rng)
	}
	return out
}

// NoiseFor draws noise for each point as training did.
func (s Space) NoiseFor(x Rows, rng *rand.Rand) Rows {
	if s.pairs == nil {
		return s.Noise(x.Len(), rng)
	}
	out, pairing := x.Blank(), s.pairs.Pair(context.Background(), x.Data)
	for i := range x.Len() {
		pairing.Partner(out.Row(i), i, rng)
	}
	return out
}

func rowwise(op func(dst, a, b []float64), a, b Rows) Rows {
	out := a.Blank()
	for i := range a.Len() {
		op(out.Row(i), a.Row(i), b.Row(i))
	}
	return out
}

// Exp follows each geodesic from x with velocity v.
func (s Space) Exp(x, v Rows) Rows { return rowwise(s.Manifold.Exp, x, v) }

// Log is the shortest velocity that takes each x to its y.
func (s Space) Log(x, y Rows) Rows { return rowwise(s.Manifold.Log, x, y) }

// Project takes the part of each v that is tangent at x.
func (s Space) Project(x, v Rows) Rows { return rowwise(s.Manifold.Project, x, v) }

// Transport returns Exp(x, v), and w transported there.
func (s Space) Transport(x, v, w Rows) (y, transported Rows) {
	y, transported = x.Blank(), x.Blank()
	for i := range x.Len() {
		s.Manifold.Transport(y.Row(i), transported.Row(i), x.Row(i), v.Row(i), w.Row(i))
	}
	return y, transported
}

// Travel follows the geodesics from x with velocity v for the times t, and
// returns where they end and their velocity there.
func (s Space) Travel(x, v, t Rows) (y, velocity Rows) { return s.Transport(x, v.Times(t), v) }

// Inner is the column of the inner products of tangents at x.
func (s Space) Inner(x, a, b Rows) Rows {
	out := s.Rows(a.Len(), 1)
	for i := range out.Data {
		out.Data[i] = s.Manifold.Inner(x.Row(i), a.Row(i), b.Row(i))
	}
	return out
}

// Jacobi returns the derivative of Exp for row i of the points x and the velocities w.
func (s Space) Jacobi(x, w Rows, i int) geometry.Jacobi {
	return geometry.JacobiAt(s.Manifold, x.Row(i), w.Row(i))
}
