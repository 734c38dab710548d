package graph

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/rmfbench/rmfbench/internal/golden"
	"github.com/rmfbench/rmfbench/methods/network"
)

func start(t testing.TB, a network.Architecture, weights []float64) network.Engine {
	e, err := Backend().New(a, network.Options{Precision: "float32"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	e.Set(network.Weights, weights)
	return e
}

func get(e network.Engine, part network.Part, a network.Architecture) []float64 {
	values := make([]float64, a.Size())
	e.Get(part, values)
	return values
}

func draw(rng *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = rng.Float64()
	}
	return values
}

func shifted(x []float64, by float64, direction []float64) []float64 {
	return floats.AddScaledTo(make([]float64, len(x)), x, by, direction)
}

// TestFiniteDifferences covers what the golden tests of package train do not:
// labels, every direction at once, and sizes of one.
func TestFiniteDifferences(t *testing.T) {
	const h = 1e-6
	for _, kind := range []string{network.Plain, network.Paper} {
		for _, c := range []struct{ rows, layers, width, inputs, outputs, labels int }{
			{1, 2, 1, 1, 1, 1}, {9, 3, 4, 4, 4, 3}, {8, 4, 8, 2, 1, 0}, {3, 2, 17, 1, 3, 0},
		} {
			t.Run(fmt.Sprint(kind, c), func(t *testing.T) {
				t.Parallel()
				rng := rand.New(rand.NewPCG(1, 2))
				a := network.Architecture{Settings: network.Settings{Kind: kind, Layers: c.layers, Width: c.width}, Inputs: c.inputs, Outputs: c.outputs, Labels: c.labels}
				weights := shifted(a.Initial(rng), 0.1, draw(rng, a.Size()))
				in := network.Input{Rows: c.rows, X: draw(rng, c.rows*c.inputs), DX: draw(rng, c.rows*c.inputs), R: draw(rng, c.rows), T: draw(rng, c.rows), DR: -0.7, DT: 0.4}
				for i := 0; i < c.rows && c.labels > 0; i++ {
					in.Labels = append(in.Labels, i%(c.labels+1))
				}
				e, size := start(t, a, weights), c.rows*c.outputs
				forward := func(in network.Input, keep network.Keep) (out, dout []float64) {
					out, dout = make([]float64, size), make([]float64, size)
					e.Forward(out, dout, in, keep)
					return out, dout
				}
				along := func(by float64) []float64 {
					moved, ones := in, slices.Repeat([]float64{1}, c.rows)
					moved.X, moved.R, moved.T = shifted(in.X, by, in.DX), shifted(in.R, by*in.DR, ones), shifted(in.T, by*in.DT, ones)
					out, _ := forward(moved, network.KeepNothing)
					return out
				}
				_, dout := forward(in, network.KeepBoth)
				difference := shifted(along(h), -1, along(-h))
				floats.Scale(0.5/h, difference)
				golden.Near(t, "derivative", dout, difference, 1e-7)

				cot, dcot := draw(rng, size), draw(rng, size)
				e.Backward(network.Second, cot, dcot)
				e.Backward(network.Second, cot, nil)
				gradient := get(e, network.SecondGradient, a)
				for _, tensor := range a.Tensors() {
					direction := make([]float64, a.Size())
					copy(tensor.Of(direction), draw(rng, tensor.Size))
					cost := func(by float64) float64 {
						e.Set(network.Weights, shifted(weights, by, direction))
						out, dout := forward(in, network.KeepNothing)
						return 2*floats.Dot(out, cot) + floats.Dot(dout, dcot)
					}
					golden.Near(t, tensor.Name, []float64{floats.Dot(gradient, direction)}, []float64{(cost(h) - cost(-h)) / (2 * h)}, 1e-6)
				}
			})
		}
	}
}

// TestRepeatable runs engines side by side, through more shapes than they cache.
func TestRepeatable(t *testing.T) {
	a := network.Architecture{Settings: network.Settings{Kind: network.Paper, Layers: 2, Width: 3}, Inputs: 2, Outputs: 2}
	var group sync.WaitGroup
	results := make([][]float64, 3)
	for i := range results {
		rng := rand.New(rand.NewPCG(3, 4))
		e := start(t, a, a.Initial(rng))
		group.Go(func() {
			for step, rows := range []int{1, 9, 17, 33, blockRows, 0, 1} {
				out, dout := make([]float64, 2*rows), make([]float64, 2*rows)
				e.Forward(out, dout, network.Input{Rows: rows, X: draw(rng, 2*rows), R: draw(rng, rows), T: draw(rng, rows), DT: 1}, network.KeepBoth)
				e.Backward(network.First, out, dout)
				e.Backward(network.Second, dout, nil)
				e.Step(network.Update{Mix: [2]float64{1, 1}, Count: step + 1, Rate: 0.01})
			}
			results[i] = get(e, network.Weights, a)
			if n := len(e.(*engine).programs); n != cached {
				t.Errorf("%d graphs are cached, want %d", n, cached)
			}
		})
	}
	group.Wait()
	for _, result := range results[1:] {
		golden.Near(t, "weights", result, results[0], 0)
	}
}

func BenchmarkStep(b *testing.B) {
	a := network.Architecture{Settings: network.Settings{Kind: network.Plain, Layers: 6, Width: 96}, Inputs: 3, Outputs: 3}
	rng := rand.New(rand.NewPCG(5, 6))
	e := start(b, a, a.Initial(rng))
	in := network.Input{Rows: blockRows, X: draw(rng, 3*blockRows), R: draw(rng, blockRows), T: draw(rng, blockRows), DT: 1}
	out, dout := make([]float64, 3*blockRows), make([]float64, 3*blockRows)
	for b.Loop() {
		e.Forward(out, dout, in, network.KeepValue)
		e.Backward(network.First, out, nil)
		e.Step(network.Update{Mix: [2]float64{1, 0}, Count: 1, Rate: 1e-4})
	}
}
