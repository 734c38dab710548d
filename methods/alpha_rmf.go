package methods

import "math"

// AlphaRMF is α-Flow (Zhang et al.) on a manifold (Zhong et al., Eq. 56). With
// s = t − αh, it regresses u on αv + (1−α)·u(x_s, r, s), transported to x. α falls
// from 1, which is flow matching over the whole gap, to 0, which is RMF.
var AlphaRMF = Method{Key: "alpha-rmf", Label: "αRMF", Objective: Objective{Loss: alphaLoss}}

func alphaLoss(net *Field, b Batch) Terms {
	alpha := 1 / (1 + math.Exp(25*(b.Progress-0.5)))
	switch {
	case alpha < 0.005:
		return rmfLoss(net, b)
	case alpha > 0.995:
		return net.Regress(net.Value(b.X, b.R, b.T), b.V)
	}
	back := b.Gap.Scale(-alpha)
	earlier, velocity := net.Travel(b.X, b.Path, back)
	rest := net.At(earlier, b.R, b.T.Plus(back))
	_, rest = net.Transport(earlier, velocity.Times(back).Scale(-1), rest)
	terms := net.Regress(net.Value(b.X, b.R, b.T), b.V.Mix(alpha, rest, 1-alpha))
	return Terms{Loss: terms.Loss.Scale(1 / alpha), ByU: terms.ByU.Scale(1 / alpha)}
}
