package cpu_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/rmfbench/rmfbench/methods/network"
)

// A shape is the engine's share of a training step.
type shape struct {
	name                      string
	kind                      string
	dim, layers, width, batch int
	equal                     float64
	twoSlots                  bool
	threads                   int
}

var shapes = []shape{
	{"A", network.Plain, 3, 6, 96, 512, 0.5, false, 1},
	{"B", network.Paper, 2, 4, 512, 2048, 0.75, true, 2},
	{"C", network.Paper, 9, 4, 512, 1024, 0.1, false, 2},
	{"D", network.Paper, 3, 7, 2048, 2048, 0.75, false, 2},
	{"E", network.Plain, 3, 7, 160, 768, 0.25, true, 2},
	{"Sphere128", network.Plain, 128, 6, 96, 512, 0.5, false, 1},
	{"Width100", network.Plain, 3, 6, 100, 512, 0.5, false, 1},
	{"Width192", network.Plain, 3, 6, 192, 512, 0.5, false, 1},
	{"Width200", network.Plain, 3, 6, 200, 512, 0.5, false, 1},
	{"Width333", network.Plain, 3, 6, 333, 512, 0.5, false, 1},
	{"Width336", network.Plain, 3, 6, 336, 512, 0.5, false, 1},
	{"Width1024", network.Plain, 3, 4, 1024, 1024, 0.5, false, 1},
	{"Rows100", network.Plain, 3, 6, 96, 100, 0.5, false, 1},
	{"Rows128", network.Plain, 3, 6, 96, 128, 0.5, false, 1},
	{"Rows333", network.Plain, 3, 6, 96, 333, 0.5, false, 1},
}

// start returns a function that takes one step on a new engine.
func (s shape) start(tb testing.TB, v variant) func() {
	a := architecture(s.kind, s.layers, s.width, s.dim, s.dim, 0)
	rng, e := seeded(), v.open(tb, a, func() int { return s.threads })
	block, equal, count := e.Block(), int(s.equal*float64(s.batch)), 0
	in := randomInput(rng, a, block)
	in.DR = 0
	out, dout, cot := make([]float64, block*s.dim), make([]float64, block*s.dim), normals(rng, block*s.dim)
	return func() {
		for row := 0; row < equal; row += block {
			in.Rows = min(block, equal-row)
			e.Forward(out, nil, in, network.KeepValue)
			e.Backward(network.First, cot, nil)
		}
		for row := equal; row < s.batch; row += block {
			in.Rows = min(block, s.batch-row)
			e.Forward(out, dout, in, network.KeepValue)
			e.Backward(network.First, cot, nil)
			if s.twoSlots {
				e.Backward(network.Second, cot, nil)
			}
		}
		count++
		scale := 1 / math.Sqrt(e.Products().First)
		e.Step(network.Update{Mix: [2]float64{scale, scale}, Count: count, Rate: 1e-5, Decay: 0.01, Average: 0.995})
	}
}

// flops counts the products of a step.
func (s shape) flops() float64 {
	jumps := s.batch - int(s.equal*float64(s.batch))
	passes := 3*s.batch + jumps
	if s.twoSlots {
		passes += 2 * jumps
	}
	return 2 * float64(passes) * float64(architecture(s.kind, s.layers, s.width, s.dim, s.dim, 0).Size())
}

// fastest reports the least time that do takes, which other load disturbs less than the mean.
func fastest(b *testing.B, flops float64, do func()) {
	do()
	least := math.Inf(1)
	for b.Loop() {
		start := time.Now()
		do()
		least = min(least, time.Since(start).Seconds())
	}
	b.ReportMetric(1e3*least, "least-ms")
	b.ReportMetric(flops/least/1e9, "GFLOP/s")
}

func BenchmarkStep(b *testing.B) {
	for _, s := range shapes {
		for _, v := range variants() {
			b.Run(fmt.Sprint(s.name, "/", v), func(b *testing.B) {
				fastest(b, s.flops(), s.start(b, v))
			})
		}
	}
}

// BenchmarkUpdate times the optimiser alone.
func BenchmarkUpdate(b *testing.B) {
	for _, width := range []int{96, 160, 512} {
		for _, optimiser := range []string{network.AdamW, network.Muon} {
			b.Run(fmt.Sprint(width, "/", optimiser), func(b *testing.B) {
				a := architecture(network.Plain, 6, width, 3, 3, 0)
				e := variants()[0].open(b, a, nil)
				fastest(b, a.StepFLOPs(optimiser), func() { e.Step(network.Update{Optimiser: optimiser, Mix: [2]float64{1, 0}, Count: 1}) })
			})
		}
	}
}

// BenchmarkSample evaluates 10,000 rows of the default network.
func BenchmarkSample(b *testing.B) { sample(b, 1) }

// BenchmarkSaturated should be as fast, though its inputs drive units into the denormal range.
func BenchmarkSaturated(b *testing.B) { sample(b, 100) }

func sample(b *testing.B, scale float64) {
	const rows = 10000
	a := architecture(network.Plain, 6, 96, 3, 3, 0)
	for _, v := range variants() {
		b.Run(v.String(), func(b *testing.B) {
			e := v.open(b, a, nil)
			in, out := randomInput(seeded(), a, e.Block()), make([]float64, e.Block()*a.Outputs)
			floats.Scale(scale, in.X)
			fastest(b, 2*rows*float64(a.Size()), func() {
				for row := 0; row < rows; row += e.Block() {
					e.Forward(out, nil, in, network.KeepNothing)
				}
			})
		})
	}
}
