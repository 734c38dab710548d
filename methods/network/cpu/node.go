package cpu

import (
	"github.com/rmfbench/rmfbench/internal/kernel"
	"github.com/rmfbench/rmfbench/methods/network"
)

// A node is an activation of one or three linear maps. Inputs are nodes
// without maps, and the output is one without an activation.
type node struct {
	width      int
	terms      []*dense
	activation *kernel.Activation
	consumer   *dense // the map that reads it
	// extra is how many of the columns 1, t and r follow its own.
	extra int
	// time is the input that a gate's units depend on alone, and nil elsewhere.
	time *node

	// What Backward needs.
	kept         [orders]operand
	slope, curve kernel.Terms

	passing *[orders]operand // for what nobody keeps; nodes two phases apart share it
	now     [orders]*operand // where the current pass puts its results
	still   bool             // the current pass leaves out its tangent, which is zero
}

// An operand is a matrix as products read it. In float32 only plain is used.
type operand struct{ plain, paired []float32 }

// A dense is a linear map. Its weights are a matrix with a row for each column
// of its input, so the last rows are the bias and the vectors of t and r.
type dense struct {
	in     *node
	width  int
	half   bool
	rows   int // padding included
	offset int // in each part
	spans  []span

	packed     []float32       // the weights in bfloat16
	transposed []float32       // for Backward, without the extra rows
	cotangent  [orders]operand // of its result
}

// A span places a tensor in the weights of a dense, from a given row on.
type span struct {
	network.Tensor
	row        int
	transposed bool
}

// hidden says whether Backward must go on through the node.
func (s *node) hidden() bool { return s.terms != nil }

// columns counts the node's own columns, the extra ones and the zeros after them.
func (s *node) columns() int { return roundUp(s.width+s.extra, kernel.RowUnit) }

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

func (e *engine) strips(columns int) int { return roundUp(columns, e.Lanes) / e.Lanes }

// build lays out the network. A layer's gate units run in the phase before it.
// Maps of the inputs stay in float32, where rounding would move the points.
func (e *engine) build(half bool) {
	description := e.arch.Describe()
	// link adds a map, with a vector for each of its input's extra columns.
	link := func(from, to *node, m network.Affine, timeVectors ...network.Tensor) *dense {
		d := &dense{in: from, width: m.Out, half: half && from.hidden(), rows: from.columns(), offset: e.size}
		d.spans = []span{{m.Weight, 0, true}, {m.Bias, from.width, false}}
		for i, vector := range timeVectors {
			d.spans = append(d.spans, span{vector, from.width + 1 + i, false})
		}
		from.consumer, to.terms = d, append(to.terms, d)
		e.denses = append(e.denses, d)
		e.size += d.rows * roundUp(d.width, e.Lanes)
		return d
	}
	labels := description.Labels.Size / e.arch.Width // one-hot columns
	e.input = &node{width: e.arch.Inputs + labels, extra: 3, passing: new([orders]operand)}
	e.phases = make([][]*node, e.arch.Layers+1)
	previous := e.input
	for i, layer := range description.Layers {
		s := &node{width: layer.Out, activation: activations(e.kernels)[layer.Activation]}
		d := link(previous, s, layer.Affine, layer.T, layer.R)
		if i < e.arch.Layers-1 {
			s.extra = 3
			if i > 0 {
				e.matrices = append(e.matrices, d)
			}
		}
		e.phases[i+1] = []*node{s}
		for g, gate := range layer.Gates {
			if g == len(e.times) {
				e.times = append(e.times, &node{width: 1, extra: 1, passing: new([orders]operand)})
			}
			units := &node{width: gate.Hidden.Out, extra: 1, activation: &e.Softplus, time: e.times[g]}
			link(units.time, units, gate.Hidden)
			link(units, s, gate.Output)
			e.phases[i] = append(e.phases[i], units)
		}
		previous = s
	}
	e.output = previous
	first := e.input.consumer
	first.spans = append(first.spans, span{description.Labels, e.arch.Inputs, false})
	e.share()
}

// share hands out the buffers that live only from one phase to the next. The output
// has its own: a row of it lies where other threads' rows of a bfloat16 node do.
func (e *engine) share() {
	var passing [2][3][orders]operand
	for p, phase := range e.phases {
		for i, s := range phase {
			s.passing = &passing[p%2][i]
		}
	}
	e.output.passing = new([orders]operand)
}
