package methods

// A Batch is a block of training rows, each a point on a path from data to noise.
type Batch struct {
	Data, Noise Rows
	X           Rows // the point at time t
	Path        Rows // dx/dt
	V           Rows // the target velocity: Path, unless guidance or a teacher changed it
	R, T        Rows
	Gap         Rows // t − r

	// Progress is the share of this stage's steps already taken.
	Progress float64
	Options  *Options
	// Teacher is nil unless the method has one.
	Teacher *Field
}

// Geodesic is the shortest path, x = Exp_data(t·Log_data(noise)).
func Geodesic(s Space, data, noise, t Rows) (x, v Rows) { return s.Travel(data, s.Log(data, noise), t) }

// NewBatch places each row at its time t on the objective's path.
func (o Objective) NewBatch(s Space, data, noise, r, t Rows) Batch {
	if o.Path == nil {
		o.Path = Geodesic
	}
	x, v := o.Path(s, data, noise, t)
	return Batch{Data: data, Noise: noise, X: x, Path: v, V: v, R: r, T: t, Gap: t.Minus(r)}
}

// Terms are a loss, as a column with a number for each row, and its gradients as tangents.
type Terms struct {
	Loss Rows
	// ByU is the gradient by the tracked u, and ByDU that by its derivative in time.
	ByU, ByDU Rows
	// Cross is the part of ByU that comes from L₂ = 2⟨u, h·sg Du⟩, in the losses that have one.
	Cross Rows
}

// Times weighs each row by its number in a column, which is a constant to the gradient.
func (t Terms) Times(weights Rows) Terms {
	for _, part := range []*Rows{&t.Loss, &t.ByU, &t.ByDU, &t.Cross} {
		if part.Data != nil {
			*part = part.Times(weights)
		}
	}
	return t
}

// Regress is the loss ‖u − sg target‖² for the tracked u.
func (f *Field) Regress(u, target Rows) Terms {
	gradient := u.Mix(2, target, -2)
	return Terms{Loss: f.Inner(f.tracked, gradient, gradient).Scale(0.25), ByU: gradient}
}

// Evaluate computes the objective on a block whose rows all have r = t, or all r < t.
func (o Objective) Evaluate(net *Field, b Batch, equal bool) Terms {
	if net.Labels != nil && b.Options.Guidance.Scale != 1 {
		b.V = guided(net, b)
	}
	if o.Velocity != nil {
		b.V = o.Velocity(net, b)
	}
	switch {
	case !equal:
		return o.Loss(net, b)
	case o.EqualLoss != nil:
		return o.EqualLoss(net, b)
	}
	return FlowMatching(net, b)
}

// guided trains a guidance scale into the network, so that sampling stays at one
// evaluation: labelled rows aim at ω·v + (1−ω)·sg u(x, t, t | no label).
func guided(net *Field, b Batch) Rows {
	scale := b.Options.Guidance.Scale
	v := b.V.Mix(scale, net.Unlabelled(b.X, b.T, b.T), 1-scale)
	for i := range v.Len() {
		if net.Labels[i] == net.shape.Labels {
			copy(v.Row(i), b.V.Row(i))
		}
	}
	return v
}
