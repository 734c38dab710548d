package methods

import (
	"math"
	"testing"

	"github.com/rmfbench/rmfbench/internal/golden"
	"github.com/rmfbench/rmfbench/internal/stream"
	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/network/graph"
)

func load(t *testing.T, shape network.Architecture, weights []float64) network.Engine {
	engine, err := graph.Backend().New(shape, network.Options{Precision: "float32"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(engine.Close)
	engine.Set(network.Weights, weights)
	return engine
}

// onGoldenNetworks gives each golden network, in float64, and its rows with r < t.
func onGoldenNetworks(t *testing.T, check func(t *testing.T, net *Field, b Batch)) {
	for _, c := range golden.Cases(t) {
		t.Run(c.Name, func(t *testing.T) {
			shape := RMF.Architecture(c.Space, c.Settings, 0)
			net := NewField(c.Space, shape, load(t, shape, c.Weights.Flat(shape)))
			row, at := c.EqualRows, c.EqualRows*c.Dim
			b := RMF.NewBatch(net.Space, net.Points(c.Data[at:]), net.Points(c.Noise[at:]), net.Column(c.R[row:]), net.Column(c.T[row:]))
			b.Options, b.Teacher = new(Options), net.Beside(load(t, shape, c.Teacher.Flat(shape)))
			check(t, net, b)
		})
	}
}

// Proposition A.1 of MeanFlow-RAE: the target is affine in the velocity put into
// it, target(w) = target(v) + A·(w − v) with A = I − h·∇u. So if the path's velocity
// is v ± δ, the loss at λ is that without δ plus (1−λ)²·‖Aδ‖².
func TestDistillationTargetIsAffineInTheVelocity(t *testing.T) {
	onGoldenNetworks(t, func(t *testing.T, net *Field, b Batch) {
		const lambda = 0.6
		distil := func(v Rows) Terms {
			with := b
			with.V = v
			return RMFDistill{Lambda: lambda}.Method().Stages[0].Evaluate(net, with, false)
		}
		a := func(w Rows) Rows {
			_, change := net.Derivative(b.X, b.R, b.T, w)
			return w.Minus(change.Times(b.Gap))
		}
		// The gradient by u is 2(u − target).
		shift := rmfLoss(net, b).ByU.Mix(0.5, distil(b.V).ByU, -0.5)
		golden.Near(t, "the target's shift", shift.Data, a(b.Teacher.At(b.X, b.T, b.T).Minus(b.V)).Scale(lambda).Data, 1e-9)

		delta := net.Log(b.X, b.Noise)
		noisy := distil(b.V.Plus(delta)).Loss.Mix(0.5, distil(b.V.Minus(delta)).Loss, 0.5)
		golden.Near(t, "the loss", noisy.Data, distil(b.V).Loss.Mix(1, net.Inner(b.X, a(delta), a(delta)), (1-lambda)*(1-lambda)).Data, 1e-9)
	})
}

func TestFiniteDifferenceAgreesWithTheDerivative(t *testing.T) {
	onGoldenNetworks(t, func(t *testing.T, net *Field, b Batch) {
		// The error is δ²/6 = 4e-6 times a third derivative along speeds of up to 5.
		golden.Near(t, "the gradient", differenceLoss(net, b).ByU.Data, rmfLoss(net, b).ByU.Data, 5e-3)
	})
}

func TestLambdaRamps(t *testing.T) {
	onGoldenNetworks(t, func(t *testing.T, net *Field, b Batch) {
		b.Progress = 0.25
		for ramp, lambda := range map[string]float64{"none": 0.8, "up": 0.2, "down": 0.6} {
			golden.Near(t, ramp, RMFDistill{Lambda: 0.8, Ramp: ramp}.velocity(net, b).Data, b.V.Mix(1-lambda, b.Teacher.At(b.X, b.T, b.T), lambda).Data, 1e-12)
		}
	})
}

// Over one Euler step, the average velocity is the teacher's at the step's start.
func TestTrajectoryLossAimsAtTheTeachersPath(t *testing.T) {
	onGoldenNetworks(t, func(t *testing.T, net *Field, b Batch) {
		b.X, b.Noise = b.X.Head(1), b.Noise.Head(1)
		b.R, b.T = b.X.Column(0.95), b.X.Column(0.99)
		one := b.X.Column(1)
		want := net.At(b.Noise, b.X.Column(14.0/15), one).Mix(2, b.Teacher.At(b.Noise, one, one), -2)
		golden.Near(t, "the gradient", trajectoryLoss(net, b).ByU.Data, want.Data, 1e-9)
	})
}

func TestAlphaEndsInFlowMatchingAndRMF(t *testing.T) {
	onGoldenNetworks(t, func(t *testing.T, net *Field, b Batch) {
		b.Progress = 0.28
		golden.Near(t, "the start", alphaLoss(net, b).ByU.Data, net.At(b.X, b.R, b.T).Mix(2, b.V, -2).Data, 1e-12)
		b.Progress = 0.72
		golden.Near(t, "the end", alphaLoss(net, b).ByU.Data, rmfLoss(net, b).ByU.Data, 1e-12)
	})
}

func TestGuidanceScalesOnlyLabelledRows(t *testing.T) {
	c := golden.Cases(t)[1]
	shape := RMF.Architecture(c.Space, c.Settings, 2)
	net := NewField(c.Space, shape, load(t, shape, shape.Initial(stream.New(1, "weights").Rand)))
	b := RMF.NewBatch(net.Space, net.Points(c.Data), net.Points(c.Noise), net.Column(c.T), net.Column(c.T))
	b.Options = &Options{Guidance: GuidanceOptions{Scale: 3}}
	free := net.At(b.X, b.T, b.T)
	net.Labels = []int{0, 2, 1, 2, 0, 1, 2}
	u, gradient := net.At(b.X, b.T, b.T), RMF.Evaluate(net, b, true).ByU
	for i, label := range net.Labels {
		target := b.V.Mix(3, free, -2)
		if label == 2 {
			target = b.V
		} else if !(math.Abs(u.Row(i)[1]-free.Row(i)[1]) > 1e-6) {
			t.Errorf("row %d ignores its label", i)
		}
		golden.Near(t, "the gradient", gradient.Row(i), u.Mix(2, target, -2).Row(i), 1e-12)
	}
}

func TestSamplersEvaluateWhereTheProtocolSays(t *testing.T) {
	onGoldenNetworks(t, func(t *testing.T, net *Field, b Batch) {
		x, zero, half, one := b.Noise, b.T.Column(0), b.T.Column(0.5), b.T.Column(1)
		golden.Near(t, "two jumps", Jumps(net, x, 2, nil).Data, net.Jump(net.Jump(x, half, one), zero, half).Data, 1e-12)

		middle := net.Exp(x, net.At(x, one, one).Scale(-0.5))
		golden.Near(t, "two Euler steps", RFM.Sampler(net, x, 2, nil).Data, net.Exp(middle, net.At(middle, half, half).Scale(-0.5)).Data, 1e-12)

		want, rng := net.Jump(x, zero, one), stream.New(1, "noise").Rand
		for _, tau := range []float64{0.2, 0.1} {
			at := x.Column(tau)
			want = net.Jump(RMF.NewBatch(net.Space, want, net.Noise(x.Len(), rng), zero, at).X, zero, at)
		}
		golden.Near(t, "three consistency steps", renoisingSampler(net, x, 3, stream.New(1, "noise").Rand).Data, want.Data, 1e-12)
	})
}
