package methods

import (
	"math"
	"math/rand/v2"
)

// RCT is Riemannian consistency training, in the simplified form of Cheng et al.
// Its gradient is that of weight·⟨u, g⟩, with g = sg(u − v + t·D_v u) capped at
// length 10. The published weight ((1−t)/t)² vanishes at t = 1, which is where
// one-step sampling starts.
type RCT struct {
	Weight string `toml:"weight" default:"published" enum:"published,constant" help:"Loss weight: ((1−t)/t)², or 1."`
}

// Method returns RCT with these options.
func (o RCT) Method() Method {
	return Method{Key: "rct", Label: "RCT", NoFlow: true, Objective: Objective{Loss: o.loss, Times: ToData}, Sampler: renoisingSampler}
}

func (o RCT) loss(net *Field, b Batch) Terms {
	u, du := net.Along(b.X, b.R, b.T, b.V)
	g := u.Minus(b.V).Plus(du.Times(b.T))
	g = g.Times(net.Inner(b.X, g, g).Map(func(square float64) float64 { return min(1, 10/math.Sqrt(square)) }))
	weighted := g
	if o.Weight == "published" {
		weighted = g.Times(b.T.Map(func(t float64) float64 { return (1 - t) * (1 - t) / (t * t) }))
	}
	return Terms{Loss: net.Inner(b.X, weighted, g), ByU: weighted}
}

// renoisingSampler jumps to the data, then for each further evaluation goes a
// little way back towards fresh noise, less each time, and jumps again.
func renoisingSampler(net *Field, x Rows, nfe int, rng *rand.Rand) Rows {
	zero := x.Column(0)
	x = net.Jump(x, zero, x.Column(1))
	for j := range nfe - 1 {
		t := x.Column(0.2 * (1 - float64(j)/float64(nfe-1)))
		x = net.Jump(net.Exp(x, net.Log(x, net.NoiseFor(x, rng)).Times(t)), zero, t)
	}
	return x
}
