package cpu_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/network/cpu"
	"github.com/rmfbench/rmfbench/methods/network/verify"
)

func TestAgreesWithGorgonia(t *testing.T) {
	results, err := verify.All(t.Context(), cpu.Backends()[1:])
	if err != nil || len(results) < len(variants()) {
		t.Fatal(len(results), err)
	}
	for _, r := range results {
		for check, f := range r.Findings {
			if !f.Passed() {
				t.Errorf("%s in %s, %v: error %g in %s", r.Engine, r.Precision, verify.Check(check), f.Error, f.Where)
			}
		}
	}
}

// The widths put the extra columns at every place in a strip, and astride two.
func TestEveryWidthAgreesWithPortable(t *testing.T) {
	all := variants()
	eachVariant(t, func(t *testing.T, v variant, kind string, _ *rand.Rand) {
		for width := 1; width <= 52; width++ {
			a := architecture(kind, 3, width, 1+width%19, 1+width%18, width%3)
			results := func(v variant) []float64 {
				rng, e := seeded(), v.open(t, a, nil)
				var seen []float64
				for _, rows := range []int{21, 1 + width%13} { // the second finds what the first left
					seen = append(seen, secondOrderPass(e, a, rng, rows)...)
				}
				return append(seen, get(e, a, network.FirstGradient)...)
			}
			got, want := results(v), results(all[len(all)-1])
			bound := verify.Tolerance(verify.SecondOrder, v.precision) * floats.Norm(want, 2)
			if distance := floats.Distance(got, want, 2); !(distance <= bound) {
				t.Errorf("width %d: off by %g, more than %g", width, distance, bound)
			}
		}
	}, emulatedHalf)
}

// secondOrderPass goes forward and back through a derivative, and returns the outputs.
func secondOrderPass(e network.Engine, a network.Architecture, rng *rand.Rand, rows int) []float64 {
	n := rows * a.Outputs
	outputs := make([]float64, 2*n)
	e.Forward(outputs[:n:n], outputs[n:], randomInput(rng, a, rows), network.KeepBoth)
	e.Backward(network.First, normals(rng, n), normals(rng, n))
	return outputs
}

// step takes a training step that uses both slots and every kind of pass.
func step(e network.Engine, a network.Architecture, rng *rand.Rand, rows, count int) []float64 {
	seen := secondOrderPass(e, a, rng, rows)
	e.Backward(network.Second, normals(rng, rows*a.Outputs), nil)
	p := e.Products()
	e.Step(network.Update{Optimiser: []string{network.AdamW, network.Muon}[count%2], Mix: [2]float64{1, 0.5}, Count: count, Rate: 1e-3, Decay: 0.01, Average: 0.9})
	return append(seen, p.First, p.Cross, p.Second)
}

// Along the first layer's bias, ⟨cot, Jv⟩ comes from the forward mode, ⟨Jᵀcot, v⟩
// from the backward pass, and both from a central difference.
func TestDerivativesAgree(t *testing.T) {
	eachVariant(t, func(t *testing.T, v variant, kind string, rng *rand.Rand) {
		if v.precision != "float32" {
			t.Skip("differences need more than 8 bits")
		}
		const rows, delta = 9, 1e-2
		a := architecture(kind, 4, 37, 1, 5, 0)
		e, in := v.open(t, a, nil), randomInput(rng, a, rows)
		in.DX, in.DR, in.DT = slices.Repeat([]float64{1}, rows), 0, 0
		out, dout, cot := make([]float64, rows*5), make([]float64, rows*5), normals(rng, rows*5)
		e.Forward(out, dout, in, network.KeepValue)
		e.Backward(network.First, cot, nil)
		weight, bias := a.Tensors()[0], a.Tensors()[1] // moving the one input is moving the bias along the weights
		backward := floats.Dot(bias.Of(get(e, a, network.FirstGradient)), weight.Of(get(e, a, network.Weights)))
		moved := func(by float64) float64 {
			floats.AddConst(by, in.X)
			e.Forward(out, nil, in, network.KeepNothing)
			return floats.Dot(cot, out)
		}
		forward, difference := floats.Dot(cot, dout), (moved(delta)-moved(-2*delta))/(2*delta)
		scale := floats.Norm(cot, 2) * floats.Norm(dout, 2)
		// The difference carries rounding/δ and a truncation error of order δ².
		if !(math.Abs(backward-forward) <= 1e-5*scale && math.Abs(difference-forward) <= 1e-3*scale) {
			t.Errorf("forward mode %g, backward %g, difference %g", forward, backward, difference)
		}
	})
}

// Threads share the narrower network by rows, and the wider by columns.
func TestThreadsChangeNoBit(t *testing.T) {
	eachVariant(t, func(t *testing.T, v variant, kind string, _ *rand.Rand) {
		for _, a := range []network.Architecture{architecture(kind, 5, 151, 3, 3, 2), architecture(kind, 3, 270, 3, 3, 0)} {
			if v.Name == "cpu-portable" && a.Width > 200 {
				continue // too slow
			}
			train := func(threads func() int) (seen []float64) {
				rng, e := seeded(), v.open(t, a, threads)
				for count := 1; count <= 2; count++ {
					seen = append(seen, step(e, a, rng, 250-65*count, count)...)
					outputs := make([]float64, 2*200*a.Outputs)
					e.Forward(outputs, outputs[200*a.Outputs:], randomInput(rng, a, 200), network.KeepNothing)
					seen = append(seen, outputs...)
				}
				return append(seen, get(e, a, network.Averaged)...)
			}
			asked := 0
			changing := func() int { asked++; return 2 + asked%4 }
			if !slices.Equal(train(nil), train(changing)) || asked == 0 {
				t.Errorf("width %d: the results differ, or threads went unused (asked %d times)", a.Width, asked)
			}
		}
	}, emulatedHalf)
}

func TestRestoresBitForBit(t *testing.T) {
	eachVariant(t, func(t *testing.T, v variant, kind string, rng *rand.Rand) {
		a := architecture(kind, 3, 21, 3, 2, 2)
		e, restored := v.open(t, a, nil), v.open(t, a, nil)
		step(e, a, rng, 10, 1)
		secondOrderPass(e, a, rng, 7)
		// Nothing of a diverged run may stay behind in the padding.
		restored.Set(network.Weights, slices.Repeat([]float64{math.NaN()}, a.Size()))
		step(restored, a, rng, 13, 1)
		for part := range network.SecondGradient + 1 {
			restored.Set(part, get(e, a, part))
		}
		for count := 2; count <= 3; count++ {
			if !slices.Equal(step(e, a, seeded(), 10, count), step(restored, a, seeded(), 10, count)) {
				t.Errorf("step %d differs", count)
			}
		}
	})
}

func TestNonFiniteNumbersSpreadAlongTheirRowOnly(t *testing.T) {
	eachVariant(t, func(t *testing.T, v variant, kind string, rng *rand.Rand) {
		a := architecture(kind, 4, 20, 2, 1, 0)
		for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), 1e39} {
			e, in, out := v.open(t, a, nil), randomInput(rng, a, 3), make([]float64, 3)
			in.X[2] = bad
			e.Forward(out, nil, in, network.KeepValue)
			e.Backward(network.First, []float64{1, 1, 1}, nil)
			finite := func(x float64) bool { return x-x == 0 }
			if !finite(out[0]) || finite(out[1]) || !finite(out[2]) || finite(e.Products().First) {
				t.Errorf("%g gives outputs %v and products %v", bad, out, e.Products())
			}
		}
	})
}

func TestStepAllocatesNothing(t *testing.T) {
	eachVariant(t, func(t *testing.T, v variant, kind string, _ *rand.Rand) {
		s := shape{kind: kind, dim: 3, layers: 3, width: 270, batch: 300, equal: 0.1, twoSlots: true, threads: 2}
		if n := testing.AllocsPerRun(2, s.start(t, v)); n != 0 {
			t.Errorf("%v allocations a step", n)
		}
	})
}

func TestRefusesWhatItCannotDo(t *testing.T) {
	for _, backend := range cpu.Backends()[2:] {
		for _, precision := range []string{"bfloat16", "float16"} {
			_, hardware := backend.Hardware(precision)
			_, err := backend.New(architecture(network.Plain, 2, 4, 1, 1, 0), network.Options{Precision: precision})
			if !fault.IsInput(hardware) || !fault.IsInput(err) {
				t.Errorf("%s in %s: %v, %v", backend.Name, precision, hardware, err)
			}
		}
	}
}
