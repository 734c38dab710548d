package methods

// GPSD is progressive self-distillation of a generalised flow map (Davis et al.):
// the squared distance from one jump to sg two jumps of half the length.
var GPSD = Method{Key: "g-psd", Label: "G-PSD", Objective: Objective{Loss: progressiveLoss}, DifferentiatesExp: true}

func progressiveLoss(net *Field, b Batch) Terms {
	middle := b.R.Mix(0.5, b.T, 0.5)
	twoJumps := net.Jump(net.Jump(b.X, middle, b.T), b.R, middle)
	w := net.Value(b.X, b.R, b.T).Times(b.Gap).Scale(-1)
	miss := transportBack(net, b.X, w, func(end Rows) Rows { return net.Log(end, twoJumps) })

	pull := w.Blank()
	for i := range w.Len() {
		net.Jacobi(b.X, w, i).OfVelocity(pull.Row(i), miss.Row(i))
	}
	return Terms{Loss: net.Inner(b.X, miss, miss), ByU: pull.Times(b.Gap).Scale(2)}
}
