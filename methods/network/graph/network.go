package graph

import (
	"gorgonia.org/gorgonia"

	"github.com/rmfbench/rmfbench/methods/network"
)

// A block is a network's input. Each sample is a column.
type block struct {
	x, r, t dual
	ones    dual // one row of them, which spreads a bias over the columns
	labels  dual // one-hot
}

// activations are functions of a layer's sum y and of its gates.
var activations = map[network.Activation]func(y dual, gates []dual) dual{
	network.Identity: func(y dual, _ []dual) dual { return y },
	network.SiLU:     func(y dual, _ []dual) dual { return y.times(y.sigmoid()) },
	network.Gated: func(y dual, gates []dual) dual {
		return y.times(y.times(gates[0].softplus().minus(gates[1].softplus())).sigmoid())
	},
}

// evaluate adds a network to the graph. Parameters are looked up by name, and vectors are columns.
func evaluate(d network.Description, parameters map[string]*gorgonia.Node, in block) dual {
	affine := func(m network.Affine, h dual) dual {
		return h.mappedBy(parameters[m.Weight.Name]).plus(in.ones.mappedBy(parameters[m.Bias.Name]))
	}
	h := in.x
	for i, layer := range d.Layers {
		y := affine(layer.Affine, h).plus(in.t.mappedBy(parameters[layer.T.Name])).plus(in.r.mappedBy(parameters[layer.R.Name]))
		if i == 0 && d.Labels.Size > 0 {
			y = y.plus(in.labels.mappedBy(must(gorgonia.Transpose(parameters[d.Labels.Name]))))
		}
		var gates []dual
		for g, gate := range layer.Gates {
			gates = append(gates, affine(gate.Output, affine(gate.Hidden, []dual{in.t, in.r}[g]).softplus()))
		}
		h = activations[layer.Activation](y, gates)
	}
	return h
}
