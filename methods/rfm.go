package methods

import "math/rand/v2"

// RFM is Riemannian flow matching (Chen and Lipman). It learns only the
// instantaneous velocity, so it needs many steps to sample.
var RFM = Method{Key: "rfm", Label: "RFM", Objective: Objective{Times: Equal}, Sampler: eulerSampler, ValidationNFE: 32}

// FlowMatching is the loss ‖u(x, t, t) − v‖².
func FlowMatching(net *Field, b Batch) Terms { return net.Regress(net.Value(b.X, b.T, b.T), b.V) }

func eulerSampler(net *Field, x Rows, nfe int, _ *rand.Rand) Rows {
	for i := nfe; i > 0; i-- {
		x = eulerStep(net, x, i, nfe)
	}
	return x
}

// eulerStep goes from time i/n to (i−1)/n with the velocity at its start.
func eulerStep(net *Field, x Rows, i, n int) Rows {
	t := x.Column(float64(i) / float64(n))
	return net.Exp(x, net.At(x, t, t).Scale(-1/float64(n)))
}
