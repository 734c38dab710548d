package methods

// GLSD is Lagrangian self-distillation of a generalised flow map (Davis et al.):
// ‖∂X/∂r − sg u(X, r, r)‖². The jump's end must move with the velocity there.
var GLSD = Method{Key: "g-lsd", Label: "G-LSD", Objective: Objective{Loss: lagrangianLoss}, DifferentiatesExp: true}

func lagrangianLoss(net *Field, b Batch) Terms {
	u, du := net.InTime(b.X, b.R, b.T, 1, 0)
	target := transportBack(net, b.X, u.Times(b.Gap).Scale(-1), func(end Rows) Rows { return net.At(end, b.R, b.R) })
	return regressFlowRate(net, b, u, du, -1, target)
}
