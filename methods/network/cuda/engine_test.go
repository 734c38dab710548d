package cuda

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/network/cpu"
	"github.com/rmfbench/rmfbench/methods/network/cuda/nvidia"
	"github.com/rmfbench/rmfbench/methods/network/verify"
)

// These tests run on a GPU, or on the emulator of testdata.
func needCard(t *testing.T) *card {
	all, err := cards()
	if err != nil {
		t.Skip(err)
	}
	return all[0]
}

func architecture(kind string, layers, width, inputs, outputs, labels int) network.Architecture {
	return network.Architecture{Settings: network.Settings{Kind: kind, Layers: layers, Width: width}, Inputs: inputs, Outputs: outputs, Labels: labels}
}

// A subject is an engine with seeded weights and inputs.
type subject struct {
	network.Engine
	network.Architecture
	rng *rand.Rand
}

func newSubject(t *testing.T, backend network.Backend, a network.Architecture, options network.Options) *subject {
	e, err := backend.New(a, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	s := &subject{e, a, rand.New(rand.NewPCG(1, 2))}
	e.Set(network.Weights, a.Initial(s.rng))
	return s
}

func (s *subject) uniform(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = s.rng.Float64()
	}
	return values
}

func (s *subject) forward(rows int, keep network.Keep) []float64 {
	in := network.Input{Rows: rows, X: s.uniform(rows * s.Inputs), DX: s.uniform(rows * s.Inputs), R: s.uniform(rows), T: s.uniform(rows), DT: s.rng.Float64()}
	for range rows {
		in.Labels = append(in.Labels, s.rng.IntN(s.Labels+1))
	}
	n := rows * s.Outputs
	outputs := make([]float64, 2*n)
	s.Forward(outputs[:n], outputs[n:], in, keep)
	return outputs
}

// gradients uses both slots, and one of them twice without a wait in between.
func (s *subject) gradients(rows int) []float64 {
	seen, n := s.forward(rows, network.KeepBoth), rows*s.Outputs
	s.Backward(network.First, s.uniform(n), s.uniform(n))
	s.Backward(network.Second, s.uniform(n), nil)
	s.Backward(network.First, s.uniform(n), nil)
	seen = append(seen, s.forward(rows, network.KeepValue)...)
	s.Backward(network.First, s.uniform(n), nil)
	return seen
}

func (s *subject) train(steps int) (seen []float64) {
	s.rng = rand.New(rand.NewPCG(3, 4))
	for count := 1; count <= steps; count++ {
		seen = append(seen, s.gradients(21)...)
		p := s.Products()
		s.Step(network.Update{Optimiser: []string{network.AdamW, network.Muon}[count%2], Mix: [2]float64{1, 0.5}, Count: count, Rate: 1e-3, Decay: 0.01, Average: 0.9})
		seen = append(seen, p.First, p.Cross, p.Second)
	}
	return append(seen, s.get(network.Averaged)...)
}

func (s *subject) get(part network.Part) []float64 {
	values := make([]float64, s.Size())
	s.Get(part, values)
	return values
}

func eachVariant(t *testing.T, test func(t *testing.T, kind string, open func(network.Architecture) *subject)) {
	needCard(t)
	for _, kind := range []string{network.Plain, network.Paper} {
		for _, precision := range []string{"float32", "bfloat16"} {
			t.Run(kind+"/"+precision, func(t *testing.T) {
				if _, err := Backends()[0].Hardware(precision); err != nil {
					t.Skip(err)
				}
				test(t, kind, func(a network.Architecture) *subject {
					return newSubject(t, Backends()[0], a, network.Options{Precision: precision})
				})
			})
		}
	}
}

func TestAgreesWithGorgonia(t *testing.T) {
	needCard(t)
	results, err := verify.All(t.Context(), Backends())
	if err != nil || len(results) < 2 {
		t.Fatal(len(results), err)
	}
	for _, r := range results {
		for check, f := range r.Findings {
			if !f.Passed() {
				t.Errorf("%s in %s: %v %v", r.Engine, r.Precision, verify.Check(check), f)
			}
		}
	}
}

func near(t *testing.T, what string, got, want []float64) {
	t.Helper()
	bound := verify.Tolerance(verify.SecondOrder, "float32") * floats.Norm(want, 2)
	if distance := floats.Distance(got, want, 2); !(distance <= bound) {
		t.Errorf("%s: off by %g, more than %g", what, distance, bound)
	}
}

// The widths leave every amount of padding, which Products would see if a gradient reached it.
func TestEveryWidthAgreesWithTheCPU(t *testing.T) {
	needCard(t)
	for _, kind := range []string{network.Plain, network.Paper} {
		for width := 1; width <= 17; width++ {
			t.Run(fmt.Sprint(kind, width), func(t *testing.T) {
				a := architecture(kind, 2+width%3, width, 1+width%11, 19-width, width%3)
				var seen [2][3][]float64
				for i, backend := range []network.Backend{Backends()[1], cpu.Backends()[0]} {
					s := newSubject(t, backend, a, network.Options{})
					for _, rows := range []int{21, width, 21, 21} { // a graph is recorded, then replayed
						seen[i][0] = append(seen[i][0], s.gradients(rows)...)
					}
					p := s.Products()
					seen[i][1], seen[i][2] = append(s.get(network.FirstGradient), s.get(network.SecondGradient)...), []float64{p.First, p.Cross, p.Second}
				}
				for i, what := range []string{"outputs", "gradients", "products"} {
					near(t, what, seen[0][i], seen[1][i])
				}
			})
		}
	}
}

// A whole block reaches the end of every buffer.
func TestABlockIsTheSumOfItsRows(t *testing.T) {
	needCard(t)
	a := architecture(network.Paper, 3, 8, 3, 9, 0)
	s := newSubject(t, Backends()[1], a, network.Options{})
	rows := s.Block()
	x, times, cot := s.uniform(3*rows), s.uniform(rows), s.uniform(9*rows)
	for slot, size := range []int{rows, 200} {
		for from := 0; from < rows; from += size {
			to := min(rows, from+size)
			in, out := network.Input{Rows: to - from, X: x[3*from:], R: times[from:], T: times[from:], DR: 1}, make([]float64, 9*(to-from))
			s.Forward(out, out, in, network.KeepNothing)
			s.Forward(out, out, in, network.KeepBoth)
			s.Backward(network.Slot(slot), cot[9*from:9*to], cot[9*from:9*to])
		}
	}
	near(t, "gradients", s.get(network.FirstGradient), s.get(network.SecondGradient))
}

func TestRestoresBitForBit(t *testing.T) {
	eachVariant(t, func(t *testing.T, kind string, open func(network.Architecture) *subject) {
		a := architecture(kind, 3, 13, 3, 2, 2)
		s, restored := open(a), open(a)
		s.train(3)
		s.gradients(7)
		// Nothing of a diverged run may stay behind in the padding.
		restored.Set(network.Weights, slices.Repeat([]float64{math.NaN()}, a.Size()))
		restored.gradients(5)
		if p := restored.Products(); !math.IsNaN(p.First) {
			t.Errorf("NaN weights give the products %v", p)
		}
		restored.Step(network.Update{Optimiser: network.Muon, Mix: [2]float64{1, 1}, Count: 1, Rate: 1})
		for part := range network.SecondGradient + 1 {
			restored.Set(part, s.get(part))
		}
		if !slices.Equal(s.train(3), restored.train(3)) {
			t.Error("the restored engine differs")
		}
	})
}

func TestConcurrentRunsChangeNoBit(t *testing.T) {
	eachVariant(t, func(t *testing.T, kind string, open func(network.Architecture) *subject) {
		a := architecture(kind, 3, 24, 3, 3, 0)
		alone := open(a).train(5)
		var group sync.WaitGroup
		for range 4 {
			s := open(a)
			group.Go(func() {
				if !slices.Equal(s.train(5), alone) {
					t.Error("a run among others differs")
				}
				s.Close()
			})
		}
		group.Wait()
	})
}

func TestScoringIsNeverTF32(t *testing.T) {
	needCard(t)
	a := architecture(network.Paper, 4, 64, 3, 3, 0)
	scoring := newSubject(t, Backends()[0], a, network.Options{Scoring: true})
	strict := newSubject(t, Backends()[1], a, network.Options{})
	if !slices.Equal(scoring.forward(50, network.KeepNothing), strict.forward(50, network.KeepNothing)) {
		t.Error("scoring differs from strict float32")
	}
}

func TestAFailureIsAnErrorAndGivesNaN(t *testing.T) {
	needCard(t)
	s := newSubject(t, Backends()[0], architecture(network.Plain, 3, 8, 3, 3, 0), network.Options{})
	s.train(1)
	e := s.Engine.(*engine)
	_ = e.stream.Do(func() { nvidia.Launch(e.stream, "noSuchKernel", 1, new(int)) })
	if slices.ContainsFunc(s.train(2), func(x float64) bool { return !math.IsNaN(x) }) || s.Err() == nil {
		t.Errorf("a failed engine gives numbers, or no error: %v", s.Err())
	}
}

func TestTooLargeANetworkIsRefused(t *testing.T) {
	c := needCard(t)
	before, _ := c.Free()
	a := architecture(network.Paper, 64, 16384, 3, 3, 0)
	_, noRuns := Backends()[0].RunsAtOnce(a, "float32", 1)
	_, noEngine := Backends()[0].New(a, network.Options{})
	if !fault.IsInput(noRuns) || !fault.IsInput(noEngine) {
		t.Errorf("RunsAtOnce gives %v, and New %v", noRuns, noEngine)
	}
	if after, err := c.Free(); err != nil || after < before-1<<30 || c.training != 0 {
		t.Errorf("%d bytes were free and now %d, with %d engines: %v", before, after, c.training, err)
	}
}

func TestEachCardTakesOneRunBeforeAnyTakesTwo(t *testing.T) {
	all := []*card{{}, {}}
	first, endFirst := place(all, false)
	second, _ := place(all, false)
	place(all, true)
	endFirst()
	if next, _ := place(all, false); first == second || next != first {
		t.Errorf("the cards hold %+v and %+v", *all[0], *all[1])
	}
}

func TestEveryParameterHasItsOwnPlace(t *testing.T) {
	for _, kind := range []string{network.Plain, network.Paper} {
		a := architecture(kind, 4, 5, 3, 9, 2)
		l := newLayout(a, nvidia.TF32)
		part, flat := make([]float32, l.size), make([]float64, a.Size())
		l.eachRow(part, flat, func(placed []float32, across int, row []float64) {
			for j := range row {
				placed[j*across]++
				row[j]++
			}
		})
		if slices.Max(part) != 1 || slices.Min(flat) != 1 || slices.Max(flat) != 1 {
			t.Errorf("%s: a parameter has no place, two places, or shares one", kind)
		}
	}
}
