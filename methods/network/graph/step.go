package graph

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/rmfbench/rmfbench/methods/network"
)

// Step states the optimisers again, as their papers do, to judge package optimiser.
func (e *engine) Step(u network.Update) {
	w, average, slots := e.parts[network.Weights], e.parts[network.Averaged], e.parts[network.FirstGradient:]
	g := make([]float64, len(w))
	for slot, mix := range u.Mix {
		for i := 0; i < len(g) && mix != 0; i++ {
			g[i] += mix * slots[slot][i]
		}
		clear(slots[slot])
	}
	layers, hidden := e.architecture.Describe().Layers, map[string]bool{}
	for _, layer := range layers[1 : len(layers)-1] {
		hidden[layer.Weight.Name] = true
	}
	for _, t := range e.tensors {
		if u.Optimiser == network.Muon && hidden[t.Name] {
			muon(t.Of(g), t.Of(e.parts[network.Momentum]), e.architecture.Width)
		} else {
			adam(t.Of(g), t.Of(e.parts[network.Momentum]), t.Of(e.parts[network.Variance]), float64(u.Count))
		}
	}
	for i := range w {
		w[i] = w[i]*(1-u.Rate*u.Decay) - u.Rate*g[i]
		average[i] = u.Average*average[i] + (1-u.Average)*w[i]
	}
	e.shareWeights()
}

// adam and muon update the moments, and replace the gradient g by the step at a rate of 1.

func adam(g, m, v []float64, count float64) {
	mScale, vScale := 1-math.Pow(network.Beta1, count), 1-math.Pow(network.Beta2, count)
	for i := range g {
		m[i] = network.Beta1*m[i] + (1-network.Beta1)*g[i]
		v[i] = network.Beta2*v[i] + (1-network.Beta2)*g[i]*g[i]
		g[i] = m[i] / mScale / (math.Sqrt(v[i]/vScale) + network.Epsilon)
	}
}

func muon(g, m []float64, width int) {
	for i := range g {
		m[i] = network.MuonBeta*m[i] + (1-network.MuonBeta)*g[i]
		g[i] = network.MuonBeta*m[i] + (1-network.MuonBeta)*g[i]
	}
	x := mat.NewDense(width, width, g)
	x.Scale(1/(x.Norm(2)+network.MuonEpsilon), x)
	for range network.MuonRounds {
		var a, cubic, quintic mat.Dense
		a.Mul(x, x.T())
		cubic.Mul(&a, x)
		quintic.Mul(&a, &cubic)
		x.Apply(func(i, j int, v float64) float64 {
			return network.MuonA*v + network.MuonB*cubic.At(i, j) + network.MuonC*quintic.At(i, j)
		}, x)
	}
	x.Scale(network.MuonScale*math.Sqrt(float64(width)), x)
}
