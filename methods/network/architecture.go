// Package network describes the networks, their weights and checkpoints, and
// the Engine that evaluates them.
package network

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
)

// The kinds of network.
const (
	Plain = "plain" // activation y·σ(y)
	Paper = "paper" // activation y·σ(y·(β(t) − γ(r))), with learned time gates
)

// Settings are the [network] table of an experiment file.
type Settings struct {
	Kind   string `toml:"kind" default:"plain" enum:"plain,paper" help:"The architecture."`
	Layers int    `toml:"layers" default:"6" min:"2" max:"64" help:"Linear layers."`
	Width  int    `toml:"width" default:"96" min:"1" max:"16384" help:"Units in each hidden layer."`
}

// Architecture fixes the shape of a network. Each layer computes
// W·h + b + t·a + r·c, and all but the last apply the activation.
type Architecture struct {
	Settings
	Inputs, Outputs int
	// Labels counts the classes of a conditional network, whose first layer adds
	// one learned vector per class and one for "no label". Zero is unconditional.
	Labels int
}

// GateUnits is the hidden width of the paper network's time gates.
func (a Architecture) GateUnits() int { return min(64, 4*a.Width) }

// Fan returns the numbers of inputs and outputs of a layer.
func (a Architecture) Fan(layer int) (in, out int) {
	in, out = a.Width, a.Width
	if layer == 0 {
		in = a.Inputs
	}
	if layer == a.Layers-1 {
		out = a.Outputs
	}
	return in, out
}

// A Tensor is a named span of the flat parameter vector. Matrices are (out, in), by rows.
type Tensor struct {
	Name         string
	Shape        []int
	Offset, Size int
	bound        float64 // initial values are uniform within ±bound
}

// Of returns the tensor's span of a flat parameter vector.
func (t Tensor) Of(parameters []float64) []float64 {
	return parameters[t.Offset : t.Offset+t.Size]
}

// Tensors lists the parameters in the order of the flat vector.
func (a Architecture) Tensors() []Tensor {
	var tensors []Tensor
	offset := 0
	add := func(name string, bound float64, shape ...int) {
		size := 1
		for _, n := range shape {
			size *= n
		}
		tensors = append(tensors, Tensor{name, shape, offset, size, bound})
		offset += size
	}
	for layer := range a.Layers {
		in, out := a.Fan(layer)
		name, hidden := strconv.Itoa(layer)+".", layer < a.Layers-1
		bound, gain, timeBound := 1/math.Sqrt(float64(in)), 1.0, 0.0
		if a.Kind == Plain && hidden {
			gain = math.Sqrt(6)
		}
		if a.Kind == Plain && layer == 0 {
			timeBound = 1
		}
		add(name+"weight", gain*bound, out, in)
		add(name+"bias", bound, out)
		add(name+"t", timeBound, out)
		add(name+"r", timeBound, out)
		if a.Kind == Paper && hidden {
			units := a.GateUnits()
			for _, gate := range []string{name + "gate_t.", name + "gate_r."} {
				add(gate+"0.weight", 1, units)
				add(gate+"0.bias", 1, units)
				add(gate+"1.weight", 1/math.Sqrt(float64(units)), out, units)
				add(gate+"1.bias", 1/math.Sqrt(float64(units)), out)
			}
		}
	}
	if a.Labels > 0 {
		add("labels", 1, a.Labels+1, a.Width)
	}
	return tensors
}

// Size counts the parameters.
func (a Architecture) Size() int {
	tensors := a.Tensors()
	last := tensors[len(tensors)-1]
	return last.Offset + last.Size
}

// Initial draws starting weights. They are float32 values, so that every engine starts alike.
func (a Architecture) Initial(rng *rand.Rand) []float64 {
	weights := make([]float64, a.Size())
	for _, tensor := range a.Tensors() {
		span := tensor.Of(weights)
		for i := range span {
			span[i] = float64(float32(tensor.bound * (2*rng.Float64() - 1)))
		}
	}
	return weights
}

// ZeroOutput clears the last layer, so that the network gives zero everywhere.
func (a Architecture) ZeroOutput(weights []float64) {
	for _, tensor := range a.Tensors() {
		if strings.HasPrefix(tensor.Name, strconv.Itoa(a.Layers-1)+".") {
			clear(tensor.Of(weights))
		}
	}
}
