package graph

import (
	"fmt"
	"sync"

	"gorgonia.org/gorgonia"

	"github.com/rmfbench/rmfbench/methods/network"
)

// A shape is all that tells one of an engine's graphs from another.
type shape struct {
	columns  int
	tangent  bool // it computes the derivative of the output
	gradient bool // it backpropagates cotangents of all that it computes
}

// A program is a compiled graph, its inputs and the places where its results arrive.
type program struct {
	shape
	machine gorgonia.VM

	x, r, t, dx, dr, dt, labels, cot, dcot matrix

	results []gorgonia.Value // the output and its derivative, or a gradient for each tensor
}

// building serialises the making of graphs, which touches gorgonia's global constants.
var building sync.Mutex

func (e *engine) compile(s shape) *program {
	building.Lock()
	defer building.Unlock()
	g, a, p := gorgonia.NewGraph(), e.architecture, &program{shape: s}
	input := func(m *matrix, name string, rows int, used bool) *gorgonia.Node {
		*m = newMatrix(rows, s.columns)
		if !used {
			return nil
		}
		return m.node(g, "input "+name)
	}
	var ones matrix
	in := block{
		x:      dual{input(&p.x, "x", a.Inputs, true), input(&p.dx, "dx", a.Inputs, s.tangent)},
		r:      dual{input(&p.r, "r", 1, true), input(&p.dr, "dr", 1, s.tangent)},
		t:      dual{input(&p.t, "t", 1, true), input(&p.dt, "dt", 1, s.tangent)},
		ones:   dual{value: input(&ones, "ones", 1, true)},
		labels: dual{value: input(&p.labels, "labels", a.Labels+1, a.Labels > 0)},
	}
	ones.fill(1)
	parameters, named := make(gorgonia.Nodes, len(e.tensors)), map[string]*gorgonia.Node{}
	for i, t := range e.tensors {
		parameters[i] = e.weights[i].node(g, t.Name)
		named[t.Name] = parameters[i]
	}
	out := evaluate(a.Describe(), named, in)

	results := gorgonia.Nodes{out.value}
	if s.tangent {
		results = append(results, out.tangent)
	}
	cot, dcot := input(&p.cot, "cot", a.Outputs, s.gradient), input(&p.dcot, "dcot", a.Outputs, s.gradient && s.tangent)
	if s.gradient {
		var err error
		results, err = gorgonia.Grad(must(gorgonia.Sum(sum(product(out.value, cot), product(out.tangent, dcot)))), parameters...)
		check(err)
	}
	p.results = make([]gorgonia.Value, len(results))
	for i, node := range results {
		gorgonia.Read(node, &p.results[i])
	}
	p.machine = gorgonia.NewTapeMachine(g)
	return p
}

// run evaluates the graph. Spare columns hold zeros, and so add no gradient.
func (p *program) run(in network.Input, cot, dcot []float64) {
	p.x.setSamples(in.Rows, in.X)
	p.r.setSamples(in.Rows, in.R)
	p.t.setSamples(in.Rows, in.T)
	p.dx.setSamples(in.Rows, in.DX)
	p.dr.fill(in.DR)
	p.dt.fill(in.DT)
	p.cot.setSamples(in.Rows, cot)
	p.dcot.setSamples(in.Rows, dcot)
	p.labels.Zero()
	for column, label := range in.Labels {
		p.labels.Set(label, column, 1)
	}
	check(p.machine.RunAll())
	p.machine.Reset()
}

// check panics on an error from gorgonia, which no input can cause.
func check(err error) {
	if err != nil {
		panic(fmt.Errorf("gorgonia: %w", err))
	}
}
