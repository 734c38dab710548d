package verify

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/network/graph"
)

// faulty is gorgonia with one mistake.
type faulty struct {
	network.Engine
	mistake string
}

func (f faulty) Block() int { return 3 }

func (f faulty) Forward(out, dout []float64, in network.Input, keep network.Keep) {
	switch f.mistake {
	case "ignores dr":
		in.DR = 0
	case "ignores labels":
		in.Labels = make([]int, in.Rows)
	case "always keeps":
		keep = network.KeepBoth
	}
	f.Engine.Forward(out, dout, in, keep)
	if f.mistake == "one NaN" && in.DR == 1 {
		out[0] = math.NaN()
	}
}

func (f faulty) Backward(slot network.Slot, cot, dcot []float64) {
	switch f.mistake {
	case "ignores dcot":
		dcot = nil
	case "one slot":
		slot = network.First
	}
	f.Engine.Backward(slot, cot, dcot)
}

func (f faulty) Products() network.Products {
	p := f.Engine.Products()
	if f.mistake == "no cross product" {
		p.Cross = 0
	}
	return p
}

func (f faulty) Step(u network.Update) {
	if f.mistake == "no decay" {
		u.Decay = 0
	}
	if f.mistake == "no Muon" {
		u.Optimiser = network.AdamW
	}
	f.Engine.Step(u)
}

func (f faulty) Get(part network.Part, dst []float64) {
	f.Engine.Get(part, dst)
	if f.mistake == "one small tensor" && part == network.SecondGradient {
		floats.Scale(1.001, trials[0].Tensors()[4].Of(dst))
	}
}

func TestMistakesAreFound(t *testing.T) {
	all := trials
	trials = []trial{newTrial(network.Paper, 3, 5, 3, 2, 2, 7)}
	defer func() { trials = all }()
	var j judge
	for mistake, check := range map[string]Check{
		"none": Checks, "one NaN": Outputs, "ignores labels": Outputs, "ignores dr": Derivatives,
		"always keeps": Gradients, "one slot": Gradients, "one small tensor": Gradients,
		"ignores dcot": SecondOrder, "no cross product": Products, "no decay": AdamW, "no Muon": Muon,
	} {
		backend := network.Backend{New: func(a network.Architecture, options network.Options) (network.Engine, error) {
			engine, err := graph.Backend().New(a, options)
			return faulty{engine, mistake}, err
		}}
		findings, err := j.compare(t.Context(), backend, "float32")
		if err != nil {
			t.Fatal(err)
		}
		for c, finding := range findings {
			if (Check(c) == check && finding.Passed()) || (check == Checks && !finding.Passed()) {
				t.Errorf("with the mistake %q, %v found %+v", mistake, Check(c), finding)
			}
		}
	}
}
