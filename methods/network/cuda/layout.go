package cuda

import (
	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/network/cuda/nvidia"
)

// A layout is a network as the device holds it. Widths are padded with zeros, which
// stay zero, so that every row is aligned. A part holds all the vectors, then the matrices.
type layout struct {
	input, output *node
	nodes         []*node // in the order of the forward pass, without the input
	spans         []span
	matrices      []int // the offsets of the hidden ones
	vectors, size int   // numbers in a part: its vectors, and all
}

// A node is an activation of some vectors and of up to three linear maps. The
// units of all the layers' gates of t are one node without a map, and so are those of r.
type node struct {
	activation   network.Activation // whose name kernels.cu has too
	width        int
	period, live int // of each period of columns, those from live on are set to zero
	vectors      [vectorCount]int32
	terms        []dense
	half         bool // its result is stored in bfloat16
	time         int  // byT or byR, for gates' units

	frames    [2]frame
	cotangent pointer // of its result
}

// A frame is where a pass puts a node's numbers.
type frame struct {
	products [3]pointer
	result   pointer
}

// The frames.
const (
	passing = iota // shared between the layers
	kept           // for Backward
)

// A dense is a linear map of some columns of a node. Its weights have a row for each output.
type dense struct {
	from            *node
	column, columns int
	offset          int // in each part
	arithmetic      nvidia.Arithmetic
}

// A span puts a tensor's element (i, j) at offset + i·down + j·across. A vector is one row.
type span struct {
	network.Tensor
	offset, down, across int
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// padded is a width whose rows are aligned even in bfloat16.
func padded(width int) int { return roundUp(width, nvidia.Alignment/2) }

func newNode(activation network.Activation, width int) *node {
	width = padded(width)
	return &node{activation: activation, width: width, period: width, live: width, vectors: [...]int32{-1, -1, -1, -1, -1}}
}

// activations are those that kernels.cu has for a layer.
var activations = []network.Activation{network.Identity, network.SiLU, network.Gated}

// newLayout keeps the first layer's product in float32, where rounding would move the points.
func newLayout(a network.Architecture, arithmetic nvidia.Arithmetic) layout {
	d := a.Describe()
	l := layout{input: newNode("", a.Inputs+d.Labels.Size/a.Width)} // labels are one-hot
	hidden := d.Layers[:a.Layers-1]
	for g, first := range hidden[0].Gates {
		units := padded(first.Hidden.Out)
		s := newNode(network.Softplus, units*len(hidden))
		s.period, s.live, s.time = units, first.Hidden.Out, byT+g
		var biases, weights []network.Tensor
		for _, layer := range hidden {
			biases, weights = append(biases, layer.Gates[g].Hidden.Bias), append(weights, layer.Gates[g].Hidden.Weight)
		}
		l.place(s, bias, biases...)
		l.place(s, s.time, weights...)
		l.nodes = append(l.nodes, s)
	}
	gates := l.nodes
	for _, layer := range d.Layers {
		l.output = newNode(layer.Activation, layer.Out)
		for g, gate := range layer.Gates {
			l.place(l.output, gateT+g, gate.Output.Bias)
		}
		l.place(l.output, bias, layer.Bias)
		l.place(l.output, byT, layer.T)
		l.place(l.output, byR, layer.R)
		l.nodes = append(l.nodes, l.output)
	}
	l.vectors = l.size

	layers := l.nodes[len(gates):]
	first := l.link(l.input, 0, layers[0], d.Layers[0].Weight, nvidia.Float32)
	if a.Labels > 0 {
		l.spans = append(l.spans, span{d.Labels, first.offset + a.Inputs, 1, first.columns})
	}
	for i, layer := range d.Layers {
		if i > 0 {
			l.matrices = append(l.matrices, l.link(layers[i-1], 0, layers[i], layer.Weight, arithmetic).offset)
		}
		for g, gate := range layer.Gates {
			l.link(gates[g], i*gates[g].period, layers[i], gate.Output.Weight, arithmetic)
		}
	}
	l.matrices = l.matrices[:a.Layers-2]
	return l
}

// place makes one of a node's vectors from a tensor for each period.
func (l *layout) place(s *node, vector int, tensors ...network.Tensor) {
	s.vectors[vector] = int32(l.size)
	for _, tensor := range tensors {
		l.spans = append(l.spans, span{tensor, l.size, 0, 1})
		l.size += s.period
	}
}

// link adds a map of one period of a node's columns.
func (l *layout) link(from *node, column int, to *node, weight network.Tensor, arithmetic nvidia.Arithmetic) dense {
	const cacheLine = 64 // elements, in bfloat16
	d := dense{from, column, from.period, roundUp(l.size, cacheLine), arithmetic}
	from.half, to.terms = arithmetic == nvidia.BFloat16, append(to.terms, d)
	l.spans = append(l.spans, span{weight, d.offset, d.columns, 1})
	l.size = d.offset + to.width*d.columns
	return d
}

// eachRow pairs each row of the flat parameters with its place in a part.
func (l *layout) eachRow(part []float32, flat []float64, do func(placed []float32, across int, row []float64)) {
	for _, s := range l.spans {
		tensor, columns := s.Of(flat), s.Shape[len(s.Shape)-1]
		for i := range s.Size / columns {
			do(part[s.offset+i*s.down:], s.across, tensor[i*columns:][:columns])
		}
	}
}
