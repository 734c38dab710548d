package methods

import "math/rand/v2"

// RFM is Riemannian flow matching (Chen and Lipman). It learns only the
// instantaneous velocity, so it needs many steps to sample.
var RFM = Method{Key: "rfm", Label: "RFM", Objective: Objective{Times: Equal}, Sampler: euler(unitSpeed), ValidationNFE: 32}

// FlowMatching is the loss ‖u(x, t, t) − v‖².
func FlowMatching(net *Field, b Batch) Terms { return net.Regress(net.Value(b.X, b.T, b.T), b.V) }

func unitSpeed(float64) float64 { return 1 }

// euler samples by Euler steps along speed(t)·u(x, t, t).
func euler(speed func(t float64) float64) Sampler {
	return func(net *Field, x Rows, nfe int, _ *rand.Rand) Rows {
		for i := nfe; i > 0; i-- {
			x = eulerStep(net, x, i, nfe, speed)
		}
		return x
	}
}

// eulerStep goes from time i/n to (i−1)/n with the velocity at its start.
func eulerStep(net *Field, x Rows, i, n int, speed func(t float64) float64) Rows {
	now := float64(i) / float64(n)
	t := x.Column(now)
	return net.Exp(x, net.At(x, t, t).Scale(-speed(now)/float64(n)))
}
