package methods

// GESD is Eulerian self-distillation of a generalised flow map (Davis et al.):
// ‖∂X/∂t + sg (∂X/∂x)·u(x, t, t)‖². The jump's end must stay put as its start
// moves with the flow.
var GESD = Method{Key: "g-esd", Label: "G-ESD", Objective: Objective{Loss: eulerianLoss}, DifferentiatesExp: true}

func eulerianLoss(net *Field, b Batch) Terms {
	flow := net.At(b.X, b.T, b.T)
	_, change := net.Derivative(b.X, b.R, b.T, flow)
	u, du := net.InTime(b.X, b.R, b.T, 0, 1)

	w, byPoint, byVelocity := u.Times(b.Gap).Scale(-1), u.Blank(), u.Blank()
	for i := range u.Len() {
		exp := net.Jacobi(b.X, w, i)
		exp.OfPoint(byPoint.Row(i), flow.Row(i))
		exp.OfVelocity(byVelocity.Row(i), change.Row(i))
	}
	return regressFlowRate(net, b, u, du, 1, byVelocity.Times(b.Gap).Minus(byPoint))
}
