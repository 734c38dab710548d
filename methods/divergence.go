package methods

import (
	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/methods/network"
)

// divergence returns u(x, t, t) and its divergence within the tangent space.
func (f *Field) divergence(x, t Rows) (u, divergence Rows) {
	n, dim, width := x.Len(), f.Manifold.Dim(), x.Width
	frame, axes := f.Rows(dim, width), f.Rows(dim*n, width)
	for i := range n {
		f.Manifold.Basis(frame.Data, x.Row(i))
		for k := range dim {
			copy(axes.Row(k*n+i), frame.Row(k))
		}
	}
	values, rates := f.features(x, t, axes, 0)
	in := network.Input{Rows: n, X: values.Data, R: t.Data, T: t.Data, DX: rates.Data}
	if f.Labels != nil {
		in.Labels = f.Labels[:n]
	}
	raw, draw, du := x.Blank(), axes.Blank(), frame.Row(0)
	f.engine.Derivatives(raw.Data, draw.Data, in)
	divergence = x.Column(0)
	for row := range axes.Len() {
		i := row % n
		f.Manifold.LiftDerivative(du, x.Row(i), raw.Row(i), axes.Row(row), draw.Row(row))
		divergence.Data[i] += f.Manifold.Inner(x.Row(i), axes.Row(row), du)
	}
	return rowwise(f.Manifold.Lift, x, raw), divergence
}

// estimatedDivergence is zᵀ·P·∇u·P·z, whose mean over random signs z is the divergence.
func (f *Field) estimatedDivergence(x, t, z Rows) (u, divergence Rows) {
	u, du := f.Derivative(x, t, t, f.Project(x, z))
	divergence = t.Blank()
	for i := range x.Len() {
		divergence.Data[i] = geometry.Dot(z.Row(i), du.Row(i))
	}
	return u, divergence
}
