package cuda

import (
	"strconv"

	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/network/cuda/nvidia"
)

// A layout is a network as the device holds it. Widths are padded with zeros, which
// stay zero, so that every row is aligned. A part holds all the vectors, then the matrices.
type layout struct {
	input, output *stage
	stages        []*stage // in the order of the forward pass, without the input
	spans         []span
	vectors, size int // numbers in a part: its vectors, and all
}

// A stage is an activation of some vectors and of up to three linear maps. The
// units of all the layers' gates of t are one stage without a map, and so are those of r.
type stage struct {
	activation   string // its name in kernels.cu
	width        int
	period, live int // of each period of columns, those from live on are set to zero
	vectors      [vectorCount]int32
	terms        []dense
	half         bool // its result is stored in bfloat16
	clock        int  // byT or byR, for gates' units

	frames    [2]frame
	cotangent pointer // of its result
}

// A frame is where a pass puts a stage's numbers.
type frame struct {
	products [3]pointer
	result   pointer
}

// The frames.
const (
	passing = iota // shared between the layers
	kept           // for Backward
)

// A dense is a linear map of some columns of a stage. Its weights have a row for each output.
type dense struct {
	from            *stage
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

func newStage(activation string, width int) *stage {
	width = padded(width)
	return &stage{activation: activation, width: width, period: width, live: width, vectors: [...]int32{-1, -1, -1, -1, -1}}
}

// A planner fills a layout.
type planner struct {
	layout
	network.Architecture
	tensors map[string]network.Tensor
	gates   []*stage
}

var gateNames = [...]string{".gate_t.", ".gate_r."}

// newLayout keeps the first layer's product in float32, where rounding would move the points.
func newLayout(a network.Architecture, arithmetic nvidia.Arithmetic) layout {
	p := planner{Architecture: a, tensors: map[string]network.Tensor{}}
	for _, t := range a.Tensors() {
		p.tensors[t.Name] = t
	}
	p.input = newStage("", a.Inputs)
	if a.Labels > 0 {
		p.input = newStage("", a.Inputs+a.Labels+1) // one-hot
	}
	if a.Kind == network.Paper {
		p.addGates()
	}
	layers := p.addLayers()
	p.vectors = p.size

	p.link(p.input, 0, layers[0], "0.weight", nvidia.Float32)
	if first := layers[0].terms[0]; a.Labels > 0 {
		p.spans = append(p.spans, span{p.tensors["labels"], first.offset + a.Inputs, 1, first.columns})
	}
	for i, s := range layers {
		name := strconv.Itoa(i)
		if i > 0 {
			p.link(layers[i-1], 0, s, name+".weight", arithmetic)
		}
		for g, gate := range p.gates {
			if s != p.output {
				p.link(gate, i*gate.period, s, name+gateNames[g]+"1.weight", arithmetic)
			}
		}
	}
	return p.layout
}

func (p *planner) addGates() {
	units := padded(p.GateUnits())
	for g, clock := range []int{byT, byR} {
		s := newStage("Softplus", units*(p.Layers-1))
		s.period, s.live, s.clock = units, p.GateUnits(), clock
		var biases, weights []string
		for i := range p.Layers - 1 {
			name := strconv.Itoa(i) + gateNames[g]
			biases, weights = append(biases, name+"0.bias"), append(weights, name+"0.weight")
		}
		p.place(s, bias, biases...)
		p.place(s, clock, weights...)
		p.gates, p.stages = append(p.gates, s), append(p.stages, s)
	}
}

func (p *planner) addLayers() []*stage {
	for i := range p.Layers {
		name, s := strconv.Itoa(i), newStage("SiLU", p.Width)
		switch {
		case i == p.Layers-1:
			s = newStage("Identity", p.Outputs)
			p.output = s
		case p.Kind == network.Paper:
			s.activation = "Gated"
			p.place(s, gateT, name+gateNames[0]+"1.bias")
			p.place(s, gateR, name+gateNames[1]+"1.bias")
		}
		p.place(s, bias, name+".bias")
		p.place(s, byT, name+".t")
		p.place(s, byR, name+".r")
		p.stages = append(p.stages, s)
	}
	return p.stages[len(p.gates):]
}

// place makes one of a stage's vectors from a tensor for each period.
func (p *planner) place(s *stage, vector int, names ...string) {
	s.vectors[vector] = int32(p.size)
	for _, name := range names {
		p.spans = append(p.spans, span{p.tensors[name], p.size, 0, 1})
		p.size += s.period
	}
}

// link adds a map of one period of a stage's columns.
func (p *planner) link(from *stage, column int, to *stage, name string, arithmetic nvidia.Arithmetic) {
	const cacheLine = 64 // elements, in bfloat16
	d := dense{from, column, from.period, roundUp(p.size, cacheLine), arithmetic}
	from.half, to.terms = arithmetic == nvidia.BFloat16, append(to.terms, d)
	p.spans = append(p.spans, span{p.tensors[name], d.offset, d.columns, 1})
	p.size = d.offset + to.width*d.columns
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
