package cpu_test

import (
	"math/rand/v2"
	"testing"

	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/network/cpu"
)

// A variant is an instruction set and a precision.
type variant struct {
	network.Backend
	precision string
}

func (v variant) String() string { return v.Name + "-" + v.precision }

// variants lists those that this processor can run.
func variants() (all []variant) {
	for _, backend := range cpu.Backends()[1:] {
		for _, precision := range []string{"float32", "bfloat16"} {
			if _, err := backend.Hardware(precision); err == nil {
				all = append(all, variant{backend, precision})
			}
		}
	}
	return all
}

var emulatedHalf = variant{cpu.EmulatedHalf(), "bfloat16"}

// eachVariant runs a test on every variant and on some more, for both kinds of network.
func eachVariant(t *testing.T, test func(t *testing.T, v variant, kind string, rng *rand.Rand), more ...variant) {
	for _, v := range append(variants(), more...) {
		for _, kind := range []string{network.Plain, network.Paper} {
			t.Run(v.String()+"/"+kind, func(t *testing.T) { test(t, v, kind, seeded()) })
		}
	}
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// open returns an engine with the same starting weights each time.
func (v variant) open(tb testing.TB, a network.Architecture, threads func() int) network.Engine {
	e, err := v.New(a, network.Options{Precision: v.precision, Threads: threads})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(e.Close)
	e.Set(network.Weights, a.Initial(seeded()))
	return e
}

func architecture(kind string, layers, width, inputs, outputs, labels int) network.Architecture {
	settings := network.Settings{Kind: kind, Layers: layers, Width: width}
	return network.Architecture{Settings: settings, Inputs: inputs, Outputs: outputs, Labels: labels}
}

func normals(rng *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = rng.NormFloat64()
	}
	return values
}

func randomInput(rng *rand.Rand, a network.Architecture, rows int) network.Input {
	in := network.Input{Rows: rows, X: normals(rng, rows*a.Inputs), DX: normals(rng, rows*a.Inputs), DR: -0.5, DT: 1}
	for range rows {
		in.R, in.T = append(in.R, rng.Float64()), append(in.T, rng.Float64())
		if a.Labels > 0 {
			in.Labels = append(in.Labels, rng.IntN(a.Labels+1))
		}
	}
	return in
}

func get(e network.Engine, a network.Architecture, part network.Part) []float64 {
	values := make([]float64, a.Size())
	e.Get(part, values)
	return values
}
