package methods

import (
	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/methods/network"
)

// A Field is a network seen as a vector field u(x, r, t) on a manifold. It takes
// at most the engine's Block of rows at a time.
//
// At, Derivative and Unlabelled give constants. Value, Along and InTime are
// tracked: Backward passes through the latest of them.
type Field struct {
	Space
	// Labels are those of the rows in hand, or nil for an unconditional network.
	Labels []int

	engine      network.Engine
	shape       network.Architecture
	angles      bool                                                       // whether the network reads raw angles
	flops       *float64                                                   // of the matrix products so far, shared with the fields Beside it
	cost        struct{ forward, tangent, backward, backwardBoth float64 } // for one row
	frequencies Rows                                                       // of the Fourier features
	decays      []float64                                                  // of each, as in exp(−decay·t²/2)
	noLabel     []int
	tracked     Rows // the points of the tracked evaluation
}

// NewField puts an engine's network on a manifold.
func NewField(space geometry.Manifold, shape network.Architecture, engine network.Engine) *Field {
	f := &Field{Space: NewSpace(space), engine: engine, shape: shape, angles: readsAngles(space, shape.Settings), flops: new(float64)}
	f.cost.forward, f.cost.tangent = shape.ForwardFLOPs(), shape.TangentFLOPs()
	f.cost.backward, f.cost.backwardBoth = shape.BackwardFLOPs(network.KeepValue), shape.BackwardFLOPs(network.KeepBoth)
	if shape.Labels > 0 {
		f.noLabel = make([]int, engine.Block())
		for i := range f.noLabel {
			f.noLabel[i] = shape.Labels
		}
		f.Labels = f.noLabel
	}
	return f
}

// Beside returns the field of another network of the same shape, whose Rows live as long as f's.
func (f *Field) Beside(engine network.Engine) *Field {
	other := *f
	other.engine = engine
	return &other
}

// TakeFLOPs returns the floating-point operations of the matrix products since its last call.
func (f *Field) TakeFLOPs() (flops float64) {
	flops, *f.flops = *f.flops, 0
	return flops
}

// At is sg u(x, r, t).
func (f *Field) At(x, r, t Rows) Rows {
	u, _ := f.evaluate(x, r, t, direction{}, network.KeepNothing)
	return u
}

// Unlabelled is sg u(x, r, t | no label).
func (f *Field) Unlabelled(x, r, t Rows) Rows {
	labels := f.Labels
	f.Labels = f.noLabel
	u := f.At(x, r, t)
	f.Labels = labels
	return u
}

// Derivative returns sg u and its covariant derivative as x moves along w, at fixed times.
func (f *Field) Derivative(x, r, t, w Rows) (u, du Rows) {
	return f.evaluate(x, r, t, direction{x: w}, network.KeepNothing)
}

// Value is u(x, r, t).
func (f *Field) Value(x, r, t Rows) Rows {
	u, _ := f.evaluate(x, r, t, direction{}, network.KeepValue)
	return u
}

// Along returns u and sg D_w u, the covariant derivative along (dx, dr, dt) = (w, 0, 1).
func (f *Field) Along(x, r, t, w Rows) (u, du Rows) {
	return f.evaluate(x, r, t, direction{x: w, t: 1}, network.KeepValue)
}

// InTime returns u and dr·∂u/∂r + dt·∂u/∂t. Gradients pass through both.
func (f *Field) InTime(x, r, t Rows, dr, dt float64) (u, du Rows) {
	return f.evaluate(x, r, t, direction{r: dr, t: dt}, network.KeepBoth)
}

// A direction to differentiate along. The zero direction asks for no derivative.
type direction struct {
	x    Rows
	r, t float64
}

func (f *Field) evaluate(x, r, t Rows, d direction, keep network.Keep) (u, du Rows) {
	values, rates := f.features(x, t, d.x, d.t)
	in := network.Input{Rows: x.Len(), X: values.Data, R: r.Data, T: t.Data, DX: rates.Data, DR: d.r, DT: d.t}
	if f.Labels != nil {
		in.Labels = f.Labels[:in.Rows]
	}
	if keep != network.KeepNothing {
		f.tracked = x
	}
	raw, draw := x.Blank(), Rows{}
	if d.x.Data != nil || d.r != 0 || d.t != 0 {
		draw = x.Blank()
		*f.flops += float64(in.Rows) * f.cost.tangent
	}
	*f.flops += float64(in.Rows) * f.cost.forward
	f.engine.Forward(raw.Data, draw.Data, in, keep)
	u = rowwise(f.Manifold.Lift, x, raw)
	switch {
	case d.x.Data != nil:
		du = x.Blank()
		for i := range in.Rows {
			f.Manifold.LiftDerivative(du.Row(i), x.Row(i), raw.Row(i), d.x.Row(i), draw.Row(i))
		}
	case draw.Data != nil:
		du = rowwise(f.Manifold.Lift, x, draw)
	}
	return u, du
}

// Backward adds to a slot the gradient of weight·(⟨u, byU⟩ + ⟨du, byDU⟩) for the
// tracked evaluation. byDU is empty unless that was InTime.
func (f *Field) Backward(slot network.Slot, weight float64, byU, byDU Rows) {
	var dcot []float64
	cost := f.cost.backward
	if byDU.Data != nil {
		cost = f.cost.backwardBoth
		dcot = rowwise(f.Manifold.LiftAdjoint, f.tracked, byDU.Scale(weight)).Data
	}
	*f.flops += float64(byU.Len()) * cost
	f.engine.Backward(slot, rowwise(f.Manifold.LiftAdjoint, f.tracked, byU.Scale(weight)).Data, dcot)
}
