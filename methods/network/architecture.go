// Package network describes the networks, their weights and checkpoints, and
// the Engine that evaluates them.
package network

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// The kinds of network.
const (
	Plain = "plain"
	Paper = "paper"
)

// An Activation is the function that a layer applies to each of its units.
type Activation string

// The activations.
const (
	Identity Activation = "Identity"
	SiLU     Activation = "SiLU"     // y·σ(y)
	Softplus Activation = "Softplus" // log(1 + eʸ)
	Gated    Activation = "Gated"    // y·σ(y·(softplus(a) − softplus(b))), where a and b come from the layer's Gates
)

// kinds holds all that tells one kind of network from another.
var kinds = map[string]struct {
	activation Activation // of the hidden layers
	gain       float64    // on the starting weights of the hidden layers
	timeBound  float64    // of the first layer's starting time vectors
}{
	Plain: {SiLU, math.Sqrt(6), 1},
	Paper: {Gated, 1, 0},
}

// Settings are the [network] table of an experiment file. Fourier features are
// made before the engine is called, which sees only more Inputs.
type Settings struct {
	Kind      string  `toml:"kind" default:"plain" enum:"plain,paper" help:"The architecture."`
	Layers    int     `toml:"layers" default:"6" min:"2" max:"64" help:"Linear layers."`
	Width     int     `toml:"width" default:"96" min:"1" max:"16384" help:"Units in each hidden layer."`
	Fourier   int     `toml:"fourier" default:"0" min:"0" max:"1024" help:"Random projections of the input whose sines and cosines are added to it."`
	Frequency float64 `toml:"frequency" default:"32" min:"1" max:"100000" help:"Length of the longest Fourier projection. The shortest is 1."`
	Damping   float64 `toml:"damping" default:"0" min:"0" max:"100" help:"Scales each Fourier feature by exp(−½(damping·length·t)²), where length is its projection's."`
}

// Architecture fixes the shape of a network.
type Architecture struct {
	Settings
	Inputs, Outputs int
	// Labels counts the classes of a conditional network, whose first layer adds
	// one learned vector per class and one for "no label". Zero is unconditional.
	Labels int
}

// A Description is a network as every engine builds it: a chain of layers.
type Description struct {
	Layers []Layer
	// Labels has the vectors that join the first layer's sum. Its Size is zero in an unconditional network.
	Labels  Tensor
	Tensors []Tensor // all of them, in the order of the flat vector
}

// An Affine is the map Weight·h + Bias.
type Affine struct {
	In, Out      int
	Weight, Bias Tensor
}

// A Layer computes Activation(Weight·h + Bias + t·T + r·R) from the result h of the one before.
type Layer struct {
	Affine
	T, R       Tensor
	Activation Activation
	Gates      []Gate // none, or one of t and one of r
}

// A Gate is the function Output(softplus(Hidden(time))).
type Gate struct{ Hidden, Output Affine }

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

// Describe lays out the network's layers and parameters.
func (a Architecture) Describe() (d Description) {
	offset := 0
	add := func(name string, bound float64, shape ...int) Tensor {
		t := Tensor{name, shape, offset, elements(shape), bound}
		d.Tensors, offset = append(d.Tensors, t), offset+t.Size
		return t
	}
	affine := func(name string, in, out int, gain float64) Affine {
		bound := 1 / math.Sqrt(float64(in))
		return Affine{in, out, add(name+"weight", gain*bound, out, in), add(name+"bias", bound, out)}
	}
	kind, units := kinds[a.Kind], min(64, 4*a.Width)
	for i := range a.Layers {
		name, in, out := strconv.Itoa(i)+".", a.Width, a.Width
		activation, gain, timeBound := kind.activation, kind.gain, 0.0
		if i == 0 {
			in, timeBound = a.Inputs, kind.timeBound
		}
		if i == a.Layers-1 {
			out, activation, gain = a.Outputs, Identity, 1
		}
		layer := Layer{affine(name, in, out, gain), add(name+"t", timeBound, out), add(name+"r", timeBound, out), activation, nil}
		if activation == Gated {
			for _, gate := range []string{name + "gate_t.", name + "gate_r."} {
				hidden := Affine{1, units, add(gate+"0.weight", 1, units), add(gate+"0.bias", 1, units)}
				layer.Gates = append(layer.Gates, Gate{hidden, affine(gate+"1.", units, out, 1)})
			}
		}
		d.Layers = append(d.Layers, layer)
	}
	if a.Labels > 0 {
		d.Labels = add("labels", 1, a.Labels+1, a.Width)
	}
	return d
}

func elements(shape []int) int {
	size := 1
	for _, n := range shape {
		size *= n
	}
	return size
}

// SupportedBy refuses, as unusable input, a network that needs an activation which the engine lacks.
func (a Architecture) SupportedBy(engine string, activations ...Activation) error {
	for _, layer := range a.Describe().Layers {
		if !slices.Contains(activations, layer.Activation) {
			return fault.Input("the %s engine cannot run a network of the kind %q", engine, a.Kind)
		}
	}
	return nil
}

// Tensors lists the parameters in the order of the flat vector.
func (a Architecture) Tensors() []Tensor { return a.Describe().Tensors }

// Size counts the parameters.
func (a Architecture) Size() (size int) {
	for _, tensor := range a.Tensors() {
		size += tensor.Size
	}
	return size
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
	last := a.Describe().Layers[a.Layers-1]
	for _, tensor := range []Tensor{last.Weight, last.Bias, last.T, last.R} {
		clear(tensor.Of(weights))
	}
}
