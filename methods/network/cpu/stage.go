package cpu

import (
	"strconv"

	"github.com/rmfbench/rmfbench/internal/kernel"
	"github.com/rmfbench/rmfbench/methods/network"
)

// A stage is an activation of one or three linear maps. Inputs are stages
// without maps, and the output is one without an activation.
type stage struct {
	width      int
	terms      []*dense
	activation *kernel.Activation
	consumer   *dense // the map that reads it
	// extra is how many of the columns 1, t and r follow its own.
	extra int
	// clock is the input that a gate's units depend on alone, and nil elsewhere.
	clock *stage

	// What Backward needs.
	kept         [orders]operand
	slope, curve kernel.Terms

	passing *[orders]operand // for what nobody keeps; stages two phases apart share it
	now     [orders]*operand // where the current pass puts its results
	still   bool             // the current pass leaves out its tangent, which is zero
}

// An operand is a matrix as products read it. In float32 only plain is used.
type operand struct{ plain, paired []float32 }

// A dense is a linear map. Its weights are a matrix with a row for each column
// of its input, so the last rows are the bias and the vectors of t and r.
type dense struct {
	in     *stage
	width  int
	half   bool
	rows   int // padding included
	offset int // in each part
	spans  []span

	packed     []float32          // the weights in bfloat16
	transposed []float32          // for Backward, without the extra rows
	cotangent  *[orders][]float32 // of its result; maps two phases apart share it
}

// A span places a tensor in the weights of a dense, from a given row on.
type span struct {
	network.Tensor
	row        int
	transposed bool
}

// hidden says whether Backward must go on through the stage.
func (s *stage) hidden() bool { return s.terms != nil }

// columns counts the stage's own columns, the extra ones and the zeros after them.
func (s *stage) columns() int { return roundUp(s.width+s.extra, kernel.RowUnit) }

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

func (e *engine) strips(columns int) int { return roundUp(columns, e.Lanes) / e.Lanes }

// build lays out the network. A layer's gate units run in the phase before it.
// Maps of the inputs stay in float32, where rounding would move the points.
func (e *engine) build(half bool) {
	a := e.arch
	tensors := map[string]network.Tensor{}
	for _, t := range a.Tensors() {
		tensors[t.Name] = t
	}
	// link adds a map whose tensors start with name.
	link := func(from, to *stage, name string) {
		d := &dense{in: from, width: to.width, half: half && from.hidden(), rows: from.columns(), offset: e.size}
		d.spans = []span{{tensors[name+"weight"], 0, true}}
		for i, vector := range []string{"bias", "t", "r"}[:from.extra] {
			d.spans = append(d.spans, span{tensors[name+vector], from.width + i, false})
		}
		from.consumer, to.terms = d, append(to.terms, d)
		e.denses = append(e.denses, d)
		e.size += d.rows * roundUp(d.width, e.Lanes)
	}

	e.input = &stage{width: a.Inputs, extra: 3, passing: new([orders]operand)}
	if a.Labels > 0 {
		e.input.width += a.Labels + 1 // one-hot
	}
	if a.Kind == network.Paper {
		for range 2 {
			e.clocks = append(e.clocks, &stage{width: 1, extra: 1, passing: new([orders]operand)})
		}
	}
	e.phases = make([][]*stage, a.Layers+1)
	previous := e.input
	for layer := range a.Layers {
		name, s := strconv.Itoa(layer)+".", &stage{width: a.Outputs}
		if layer < a.Layers-1 {
			s = &stage{width: a.Width, extra: 3, activation: &e.SiLU}
		}
		link(previous, s, name)
		e.phases[layer+1] = []*stage{s}
		for i, clock := range e.clocks {
			if s.activation == nil {
				break
			}
			gate := name + []string{"gate_t.", "gate_r."}[i]
			units := &stage{width: a.GateUnits(), extra: 1, activation: &e.Softplus, clock: clock}
			link(clock, units, gate+"0.")
			link(units, s, gate+"1.")
			s.activation = &e.Gated
			e.phases[layer] = append(e.phases[layer], units)
		}
		previous = s
	}
	e.output = previous
	if a.Labels > 0 {
		first := e.input.consumer
		first.spans = append(first.spans, span{tensors["labels"], a.Inputs, false})
	}
	e.share()
}

// share hands out the buffers that live only from one phase to the next.
func (e *engine) share() {
	var passing [2][3][orders]operand
	var cotangents [2][3][orders][]float32
	for p, phase := range e.phases {
		for i, s := range phase {
			s.passing = &passing[p%2][i]
			for j, d := range s.terms {
				if d.in.hidden() {
					d.cotangent = &cotangents[p%2][j]
				}
			}
		}
	}
}
