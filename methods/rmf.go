package methods

// RMF regresses the average velocity on the MeanFlow identity, u = v − (t−r)·D_v u
// (Zhong et al., Eq. 10). D_v u is a constant here, so no second derivative is taken.
var RMF = Method{Key: "rmf", Label: "RMF", Objective: Objective{Loss: rmfLoss}}

func rmfLoss(net *Field, b Batch) Terms {
	u, du := net.Along(b.X, b.R, b.T, b.V)
	return meanFlowIdentity(net, b, u, du)
}

// meanFlowIdentity is ‖u − v + h·du‖², which is L₁ + L₂ and a constant (Eq. 12).
func meanFlowIdentity(net *Field, b Batch, u, du Rows) Terms {
	correction := du.Times(b.Gap)
	terms := net.Regress(u, b.V.Minus(correction))
	terms.Cross = correction.Scale(2)
	return terms
}
