package train

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/rmfbench/rmfbench/internal/golden"
	"github.com/rmfbench/rmfbench/methods"
	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/network/engines"
)

// fixture is a trainer holding a golden case's weights.
type fixture struct {
	*Trainer
	golden.Case
}

func newFixture(t *testing.T, c golden.Case, method methods.Method, backend network.Backend) fixture {
	job := Job{
		Method: method, Network: c.Settings, Manifold: c.Space, Backend: backend,
		Settings: Settings{Steps: 1, Batch: len(c.T), Equal: (float64(c.EqualRows) + 0.5) / float64(len(c.T)), Precision: "float32"},
	}
	job.Teacher = c.Teacher.Flat(job.Architecture())
	trainer, err := New(t.Context(), job)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(trainer.Close)
	trainer.engines[0].Set(network.Weights, c.Weights.Flat(trainer.shape))
	return fixture{trainer, c}
}

func (f fixture) batch(from, to int) methods.Batch {
	net, n := f.net, f.Dim
	r, t := net.Column(f.R[from:to]), net.Column(f.T[from:to])
	if f.stages[0].Times == methods.ToData {
		r = t.Column(0)
	}
	b := f.stages[0].NewBatch(net.Space, net.Points(f.Data[from*n:to*n]), net.Points(f.Noise[from*n:to*n]), r, t)
	b.Options, b.Teacher = &f.job.Options, f.teacher
	b.Progress = 0.5 + math.Log(1/f.Alpha-1)/25 // where αRMF's schedule gives the case's α
	return b
}

// accumulate is a step's first half, on the case's batch.
func (f fixture) accumulate() (report Report, mix [2]float64) {
	s, rows := &f.stages[0], len(f.T)
	if s.equal > 0 {
		s.learn(f.net, f.batch(0, s.equal), true, 1/float64(rows), &report)
	}
	if s.equal < rows {
		s.learn(f.net, f.batch(s.equal, rows), false, 1/float64(rows), &report)
	}
	mix = s.join(f.engines[0].Products(), &report)
	return report, mix
}

func onEveryEngine(t *testing.T, check func(t *testing.T, c golden.Case, backend network.Backend, bound float64)) {
	cases := golden.Cases(t)
	for _, backend := range engines.All() {
		t.Run(backend.Name, func(t *testing.T) {
			if _, err := backend.Hardware("float32"); err != nil {
				t.Skip(err)
			}
			if backend.TF32 {
				t.Skip("the golden values need more than TF32's 11 bits; cuda-strict runs the same code")
			}
			bound := 1e-4 // float32
			if backend.Name == "gorgonia" {
				bound = 1e-9
			}
			for _, c := range cases {
				t.Run(c.Name, func(t *testing.T) { check(t, c, backend, bound) })
			}
		})
	}
}

func TestGoldenLossesAndGradients(t *testing.T) {
	onEveryEngine(t, func(t *testing.T, c golden.Case, backend network.Backend, bound float64) {
		if c.Manifold == "euclidean" {
			c.Methods["emf"] = c.Methods["rmf"]
		}
		for key, want := range c.Methods {
			definition, err := append(methods.BuiltIn(), methods.RCT{Weight: "published"}, methods.RMFDistill{Lambda: c.Mix}).Find(key)
			if err != nil {
				t.Fatal(err)
			}
			method := definition.Method()
			f := newFixture(t, c, method, backend)
			report, mix := f.accumulate()
			gradient := f.get(network.FirstGradient)
			floats.Scale(mix[0], gradient)
			floats.AddScaled(gradient, mix[1], f.get(network.SecondGradient))
			golden.Near(t, key+"'s gradient", gradient, want.Gradient.Flat(f.shape), bound)
			if method.Surgery {
				want.Loss = c.Methods["rmf"].Loss
			}
			golden.Near(t, key+"'s loss and cosine", []float64{report.Loss, report.Cosine}, []float64{want.Loss, want.Cosine}, bound)
		}
	})
}

func TestGoldenFieldAndSteps(t *testing.T) {
	onEveryEngine(t, func(t *testing.T, c golden.Case, backend network.Backend, bound float64) {
		f, rows := newFixture(t, c, methods.RMF, backend), float64(len(c.T))
		b := f.batch(0, len(c.T))
		golden.Near(t, "x", b.X.Data, c.X, 1e-9)
		golden.Near(t, "v", b.V.Data, c.V, 1e-9)
		u, du := f.net.Along(b.X, b.R, b.T, b.V)
		golden.Near(t, "u", u.Data, c.U, bound)
		golden.Near(t, "Du", du.Data, c.Derivative, bound)
		terms := []float64{floats.Sum(f.net.Regress(u, b.V).Loss.Data) / rows, floats.Sum(f.net.Inner(b.X, u, methods.RMF.Loss(f.net, b).Cross).Data) / rows}
		golden.Near(t, "L₁ and L₂", terms, []float64{c.Methods["rmf-mt"].L1, c.Methods["rmf-mt"].L2}, bound)
		golden.Near(t, "a one-step sample", methods.Jumps(f.net, b.Noise, 1, nil).Data, c.OneStep, bound)

		for count := 1; count <= 3; count++ {
			_, mix := f.accumulate()
			f.engines[0].Step(network.Update{Mix: mix, Count: count, Rate: 0.01, Decay: 0.01})
		}
		golden.Near(t, "the weights after three steps", f.get(network.Weights), c.AfterThree.Flat(f.shape), bound)
	})
}
