package methods

// IRMF is RMF with the derivative taken along the network's own instantaneous
// velocity, which is far less noisy than the path's (Zhong et al., Eq. 57 and 58).
var IRMF = Method{Key: "irmf", Label: "iRMF", Objective: Objective{Loss: irmfLoss}}

func irmfLoss(net *Field, b Batch) Terms {
	u, du := net.Along(b.X, b.R, b.T, net.At(b.X, b.T, b.T))
	return meanFlowIdentity(net, b, u, du)
}
