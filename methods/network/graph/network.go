package graph

import (
	"strconv"

	"gorgonia.org/gorgonia"

	"github.com/rmfbench/rmfbench/methods/network"
)

// A block is a network's input. Each sample is a column.
type block struct {
	x, r, t dual
	ones    dual // one row of them, which spreads a bias over the columns
	labels  dual // one-hot
}

// evaluate states both architectures. Parameters are looked up by the names of
// Architecture.Tensors, and vectors are columns.
func evaluate(a network.Architecture, parameter func(name string) *gorgonia.Node, in block) dual {
	affine := func(name string, h dual) dual {
		return h.mappedBy(parameter(name + "weight")).plus(in.ones.mappedBy(parameter(name + "bias")))
	}
	gate := func(name string, time dual) dual {
		return affine(name+"1.", affine(name+"0.", time).softplus()).softplus()
	}
	h := in.x
	for layer := range a.Layers {
		name := strconv.Itoa(layer) + "."
		y := affine(name, h).plus(in.t.mappedBy(parameter(name + "t"))).plus(in.r.mappedBy(parameter(name + "r")))
		if layer == 0 && a.Labels > 0 {
			y = y.plus(in.labels.mappedBy(must(gorgonia.Transpose(parameter("labels")))))
		}
		switch {
		case layer == a.Layers-1:
			h = y
		case a.Kind == network.Paper:
			slope := gate(name+"gate_t.", in.t).minus(gate(name+"gate_r.", in.r))
			h = y.times(y.times(slope).sigmoid())
		default:
			h = y.times(y.sigmoid())
		}
	}
	return h
}
