package verify

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/rmfbench/rmfbench/internal/stream"
	"github.com/rmfbench/rmfbench/methods/network"
)

// A trial is a network and a number of rows.
type trial struct {
	network.Architecture
	rows int
}

func newTrial(kind string, layers, width, inputs, outputs, labels, rows int) trial {
	settings := network.Settings{Kind: kind, Layers: layers, Width: width}
	return trial{network.Architecture{Settings: settings, Inputs: inputs, Outputs: outputs, Labels: labels}, rows}
}

func (t trial) String() string {
	return fmt.Sprintf("%s %d×%d, %d inputs, %d outputs, %d classes, %d rows", t.Kind, t.Layers, t.Width, t.Inputs, t.Outputs, t.Labels, t.rows)
}

// trials mix the usual sizes with sizes that fill no vector, tile or block.
var trials = []trial{
	newTrial(network.Plain, 6, 96, 3, 3, 0, 128),
	newTrial(network.Plain, 3, 333, 14, 7, 2, 37),
	newTrial(network.Plain, 2, 45, 33, 33, 0, 1031),
	newTrial(network.Plain, 2, 3, 1, 1, 0, 5),
	newTrial(network.Paper, 4, 100, 2, 2, 3, 77),
	newTrial(network.Paper, 3, 512, 9, 9, 0, 125),
	newTrial(network.Paper, 3, 13, 3, 3, 1, 1),
}

var quickTrials = []trial{
	newTrial(network.Plain, 3, 70, 14, 7, 0, 37),
	newTrial(network.Paper, 3, 64, 3, 3, 2, 300),
}

// An observation is some numbers that an engine gave.
type observation struct {
	check  Check
	name   string
	values []float64
	// perTensor marks a number for each parameter.
	perTensor bool
}

// An exercise takes an engine through a trial. Its inputs depend on the trial alone.
type exercise struct {
	trial
	engine network.Engine
	rng    *rand.Rand
	seen   []observation
}

func (t trial) run(backend network.Backend, precision string) ([]observation, error) {
	engine, err := backend.New(t.Architecture, network.Options{Precision: precision, Threads: func() int { return 2 }})
	if err != nil {
		return nil, err
	}
	defer engine.Close()
	e := &exercise{trial: t, engine: engine, rng: stream.New(0, "verify").Rand}
	weights := t.Initial(e.rng)
	for i, noise := range e.uniform(len(weights), -0.02, 0.02) { // so that no tensor is zero
		weights[i] = float64(float32(weights[i] + noise))
	}
	engine.Set(network.Weights, weights)
	e.passes()
	e.optimiser(AdamW, network.AdamW, weights)
	e.optimiser(Muon, network.Muon, weights)
	return e.seen, engine.Err()
}

// uniform draws float32 values, which every engine holds exactly.
func (e *exercise) uniform(n int, low, high float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(float32(low + (high-low)*e.rng.Float64()))
	}
	return values
}

// labels draws one for each row, if the network takes them.
func (e *exercise) labels(rows int) (labels []int) {
	for i := 0; i < rows && e.Labels > 0; i++ {
		labels = append(labels, e.rng.IntN(e.Labels+1))
	}
	return labels
}

// unwritten is a destination that fails the comparison wherever it is left alone.
func unwritten(n int) []float64 { return slices.Repeat([]float64{math.NaN()}, n) }

func (e *exercise) observe(check Check, name string, values ...float64) {
	e.seen = append(e.seen, observation{check, name, values, false})
}

func (e *exercise) observePart(check Check, name string, part network.Part) []float64 {
	values := unwritten(e.Size())
	e.engine.Get(part, values)
	e.seen = append(e.seen, observation{check, name, values, true})
	return values
}

// A pass is one way to call Forward, and what follows it in each block.
type pass struct {
	name   string
	dx     bool
	dr, dt float64
	keep   network.Keep
	slots  []network.Slot // to call Backward for
}

func (e *exercise) run(p pass) {
	n, m := e.Inputs, e.Outputs
	x, dx, r, t := e.uniform(e.rows*n, -1, 1), e.uniform(e.rows*n, -1, 1), e.uniform(e.rows, -0.01, 1.01), e.uniform(e.rows, -0.01, 1.01)
	cots := [2][]float64{e.uniform(e.rows*m, -0.5, 1), e.uniform(e.rows*m, -0.5, 1)}
	labels := e.labels(e.rows)
	tangent := p.dx || p.dr != 0 || p.dt != 0
	out, dout := unwritten(e.rows*m), unwritten(e.rows*m)
	for from := 0; from < e.rows; from += e.engine.Block() {
		to := min(e.rows, from+e.engine.Block())
		cut := func(values []float64, width int, wanted bool) []float64 {
			if !wanted {
				return nil
			}
			return values[from*width : to*width]
		}
		in := network.Input{Rows: to - from, X: cut(x, n, true), DX: cut(dx, n, p.dx), R: r[from:to], T: t[from:to], DR: p.dr, DT: p.dt}
		if e.Labels > 0 {
			in.Labels = labels[from:to]
		}
		e.engine.Forward(cut(out, m, true), cut(dout, m, tangent), in, p.keep)
		if p.keep != network.KeepNothing { // a call in between must leave what was kept
			in.X, in.R = cut(dx, n, true), in.T
			e.engine.Forward(make([]float64, in.Rows*m), nil, in, network.KeepNothing)
		}
		for _, slot := range p.slots {
			e.engine.Backward(slot, cut(cots[slot], m, true), cut(cots[1-slot], m, p.keep == network.KeepBoth))
		}
	}
	e.observe(Outputs, p.name, out...)
	if tangent {
		e.observe(Derivatives, p.name, dout...)
	}
}

// directions differentiates along several at once.
func (e *exercise) directions() {
	const count = 3
	rows := min(e.rows, 50) // within every engine's block
	in := network.Input{
		Rows: rows, X: e.uniform(rows*e.Inputs, -1, 1), DX: e.uniform(count*rows*e.Inputs, -1, 1),
		R: e.uniform(rows, 0, 1), T: e.uniform(rows, 0, 1), Labels: e.labels(rows),
	}
	out, dout := unwritten(rows*e.Outputs), unwritten(count*rows*e.Outputs)
	e.engine.Derivatives(out, dout, in)
	e.observe(Outputs, "along several directions", out...)
	e.observe(Derivatives, "along several directions", dout...)
}

// passes evaluates and backpropagates in each way that the methods do.
func (e *exercise) passes() {
	first, both := []network.Slot{network.First}, []network.Slot{network.First, network.Second}
	e.run(pass{name: "along x", dx: true})
	e.directions()
	e.run(pass{name: "value alone", keep: network.KeepValue, slots: first})
	e.run(pass{name: "along x and t", dx: true, dt: 1, keep: network.KeepValue, slots: both})
	products := e.engine.Products()
	e.observe(Products, "of the slots", products.First, products.Cross, products.Second)
	e.observePart(Gradients, "first slot", network.FirstGradient)
	e.observePart(Gradients, "second slot", network.SecondGradient)
	// A rate of zero leaves the weights. Adam's step is near ±rate however small the
	// gradient, so it would turn rounding errors into differences.
	e.engine.Step(network.Update{Mix: [2]float64{1, 1}, Count: 1})

	e.run(pass{name: "along r", dr: 1, keep: network.KeepBoth, slots: first})
	e.run(pass{name: "along x, r and t", dx: true, dr: -0.75, dt: 0.5, keep: network.KeepBoth, slots: both})
	e.observePart(SecondOrder, "first slot", network.FirstGradient)
	e.observePart(SecondOrder, "second slot", network.SecondGradient)

	e.run(pass{name: "along t", dt: 1, keep: network.KeepValue, slots: both})
	e.engine.Step(network.Update{Mix: [2]float64{0.5, 0.25}, Count: 2})
	e.observePart(Gradients, "momentum after two steps", network.Momentum)
}

// optimiser takes steps on given gradients, and evaluates the new weights.
func (e *exercise) optimiser(check Check, name string, weights []float64) {
	e.engine.Set(network.Weights, weights)
	e.engine.Set(network.Averaged, weights)
	e.engine.Set(network.Momentum, e.uniform(e.Size(), -0.1, 0.1))
	e.engine.Set(network.Variance, e.uniform(e.Size(), 0, 0.001))
	for i, mix := range [][2]float64{{1, 0}, {0.75, -0.5}, {0, 2}} {
		for slot, share := range mix {
			gradient := e.uniform(e.Size(), -1, 1)
			if share == 0 {
				gradient = unwritten(e.Size())
			}
			e.engine.Set(network.FirstGradient+network.Part(slot), gradient)
		}
		e.engine.Step(network.Update{Optimiser: name, Mix: mix, Count: 1 + i*i, Rate: 0.01, Decay: 0.5, Average: 0.75})
	}
	floats.Sub(e.observePart(check, "change of the weights", network.Weights), weights)
	floats.Sub(e.observePart(check, "change of their average", network.Averaged), weights)
	e.observePart(check, "momentum", network.Momentum)
	e.observePart(check, "variance", network.Variance)
	e.observePart(check, "first slot, cleared", network.FirstGradient)
	e.observePart(check, "second slot, cleared", network.SecondGradient)
	e.run(pass{name: "after the steps"})
}
