package methods

import (
	"math"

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

	engine  network.Engine
	shape   network.Architecture
	waves   bool
	noLabel []int
	tracked Rows // the points of the tracked evaluation
}

// NewField puts an engine's network on a manifold.
func NewField(space geometry.Manifold, shape network.Architecture, engine network.Engine) *Field {
	f := &Field{Space: Space{Manifold: space, Prior: space, scratch: new(scratch)}, engine: engine, shape: shape, waves: readsWaves(space, shape.Settings)}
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

// readsWaves tells whether the network reads angles as their sines and cosines.
func readsWaves(space geometry.Manifold, settings network.Settings) bool {
	_, periodic := space.(geometry.Periodic)
	return periodic && settings.Kind == network.Plain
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
	in := network.Input{Rows: x.Len(), R: r.Data, T: t.Data, DR: d.r, DT: d.t}
	in.X, in.DX = f.features(x, d.x)
	if f.Labels != nil {
		in.Labels = f.Labels[:in.Rows]
	}
	if keep != network.KeepNothing {
		f.tracked = x
	}
	raw, draw := x.Blank(), Rows{}
	if d.x.Data != nil || d.r != 0 || d.t != 0 {
		draw = x.Blank()
	}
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

// features returns the network's input and, if dx is given, its derivative.
func (f *Field) features(x, dx Rows) (values, derivatives []float64) {
	if !f.waves {
		return x.Data, dx.Data
	}
	n := x.Width
	values = f.Rows(x.Len(), 2*n).Data
	if dx.Data != nil {
		derivatives = f.Rows(x.Len(), 2*n).Data
	}
	for i := range x.Len() {
		for j, angle := range x.Row(i) {
			at := 2*n*i + j
			sin, cos := math.Sincos(angle)
			values[at], values[at+n] = sin, cos
			if derivatives != nil {
				speed := dx.Data[n*i+j]
				derivatives[at], derivatives[at+n] = cos*speed, -sin*speed
			}
		}
	}
	return values, derivatives
}

// Backward adds to a slot the gradient of weight·(⟨u, byU⟩ + ⟨du, byDU⟩) for the
// tracked evaluation. byDU is empty unless that was InTime.
func (f *Field) Backward(slot network.Slot, weight float64, byU, byDU Rows) {
	var dcot []float64
	if byDU.Data != nil {
		dcot = rowwise(f.Manifold.LiftAdjoint, f.tracked, byDU.Scale(weight)).Data
	}
	f.engine.Backward(slot, rowwise(f.Manifold.LiftAdjoint, f.tracked, byU.Scale(weight)).Data, dcot)
}
