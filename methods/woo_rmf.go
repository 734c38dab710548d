package methods

// WooRMF is the Eulerian loss of Woo et al. It is RMF with v in the target replaced by
// −∂ₓLog_x(y)[v], at the fixed end y = sg X(x, r, t) of the jump. In flat space that is v.
var WooRMF = Method{Key: "woo-rmf", Label: "Woo's RMF", Objective: Objective{Loss: wooLoss}, DifferentiatesExp: true}

func wooLoss(net *Field, b Batch) Terms {
	u, du := net.Along(b.X, b.R, b.T, b.V)
	jump, curved := u.Times(b.Gap).Scale(-1), u.Blank()
	for i := range u.Len() {
		net.Jacobi(b.X, jump, i).DistanceHessian(curved.Row(i), b.V.Row(i))
	}
	b.V = curved
	return meanFlowIdentity(net, b, u, du)
}
