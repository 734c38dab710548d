// Package graph is the gorgonia engine: the network as a graph in float64, with
// gradients from automatic differentiation. It is slow and shares no arithmetic
// with the other engines, which makes it their judge.
package graph

import (
	"maps"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/methods/network"
)

const (
	blockRows = 128
	// cached is how many graphs an engine keeps: enough for the passes of any one
	// training step. Each holds on to its intermediate values.
	cached = 12
)

// Backend describes the gorgonia engine. It takes the precision "float32" to
// mean full precision, and computes in float64.
func Backend() network.Backend {
	return network.Backend{Name: "gorgonia", Version: "1", Hardware: hardware, Memory: memory, New: newEngine}
}

func hardware(precision string) (string, error) {
	if precision == "bfloat16" {
		return "", fault.Input("the gorgonia engine computes in float64 and has no bfloat16; use the float32 precision or another engine")
	}
	return "float64", nil
}

// memory counts the state, and the gradients and the activations that the cached graphs retain.
func memory(a network.Architecture) int64 {
	const vectors, matricesPerUnit = 32, 100
	units := a.Inputs + a.Labels
	for _, layer := range a.Describe().Layers {
		units += layer.Out
		for _, gate := range layer.Gates {
			units += gate.Hidden.Out + gate.Output.Out
		}
	}
	return 8 * (vectors*int64(a.Size()) + matricesPerUnit*blockRows*int64(units))
}

type engine struct {
	architecture network.Architecture
	tensors      []network.Tensor
	parts        [network.SecondGradient + 1][]float64
	weights      []matrix   // parts[Weights] again, as all graphs read it
	programs     []*program // the latest used first
	kept         network.Input
}

func newEngine(a network.Architecture, options network.Options) (network.Engine, error) {
	if _, err := hardware(options.Precision); err != nil {
		return nil, err
	}
	if err := a.SupportedBy("gorgonia", slices.Collect(maps.Keys(activations))...); err != nil {
		return nil, err
	}
	e := &engine{architecture: a, tensors: a.Tensors()}
	for part := range e.parts {
		e.parts[part] = make([]float64, a.Size())
	}
	for _, t := range e.tensors {
		e.weights = append(e.weights, newMatrix(t.Shape[0], t.Size/t.Shape[0]))
	}
	return e, nil
}

func (e *engine) Block() int { return blockRows }

// program finds or builds a graph. Its columns are a power of two, so that
// blocks of every size share a few graphs.
func (e *engine) program(rows int, tangent, gradient bool) *program {
	s := shape{1 << bits.Len(uint(max(rows, 8)-1)), tangent, gradient}
	var p *program
	if i := slices.IndexFunc(e.programs, func(p *program) bool { return p.shape == s }); i >= 0 {
		p = e.programs[i]
		e.programs = slices.Delete(e.programs, i, i+1)
	} else {
		p = e.compile(s)
		e.programs = e.programs[:min(len(e.programs), cached-1)]
	}
	e.programs = slices.Insert(e.programs, 0, p)
	return p
}

// Forward keeps only its input, from which Backward evaluates the network again.
func (e *engine) Forward(out, dout []float64, in network.Input, keep network.Keep) {
	a := e.architecture
	in.X, in.R, in.T = in.X[:in.Rows*a.Inputs], in.R[:in.Rows], in.T[:in.Rows]
	if in.DX != nil {
		in.DX = in.DX[:in.Rows*a.Inputs]
	}
	if in.Labels != nil {
		in.Labels = in.Labels[:in.Rows]
	}
	if keep != network.KeepNothing {
		e.kept = in
		e.kept.X, e.kept.R, e.kept.T = slices.Clone(in.X), slices.Clone(in.R), slices.Clone(in.T)
		e.kept.DX, e.kept.Labels = slices.Clone(in.DX), slices.Clone(in.Labels)
	}
	if in.Rows == 0 {
		return
	}
	p := e.program(in.Rows, dout != nil, false)
	p.run(in, nil, nil)
	for i, dst := range [][]float64{out, dout}[:len(p.results)] {
		mat.NewDense(in.Rows, a.Outputs, dst[:in.Rows*a.Outputs]).Copy(dense(p.results[i]).T())
	}
}

func (e *engine) Derivatives(out, dout []float64, in network.Input) {
	network.OneByOne(e, e.architecture, out, dout, in)
}

func (e *engine) Backward(slot network.Slot, cot, dcot []float64) {
	size := e.kept.Rows * e.architecture.Outputs
	if size == 0 {
		return
	}
	if dcot != nil {
		dcot = dcot[:size]
	}
	p := e.program(e.kept.Rows, dcot != nil, true)
	p.run(e.kept, cot[:size], dcot)
	for i, t := range e.tensors {
		total := span(t, e.parts[network.FirstGradient+network.Part(slot)])
		rows, columns := total.Dims()
		total.Add(total, dense(p.results[i]).Slice(0, rows, 0, columns))
	}
}

func (e *engine) Products() network.Products {
	first, second := e.parts[network.FirstGradient], e.parts[network.SecondGradient]
	return network.Products{First: floats.Dot(first, first), Cross: floats.Dot(first, second), Second: floats.Dot(second, second)}
}

func (e *engine) shareWeights() {
	for i, t := range e.tensors {
		e.weights[i].Copy(span(t, e.parts[network.Weights]))
	}
}

func (e *engine) Get(part network.Part, dst []float64) { copy(dst, e.parts[part]) }

func (e *engine) Set(part network.Part, src []float64) {
	copy(e.parts[part], src)
	if part == network.Weights {
		e.shareWeights()
	}
}

func (e *engine) Err() error { return nil }

func (e *engine) Close() { e.programs = nil }
