package methods

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/golden"
	"github.com/rmfbench/rmfbench/internal/stream"
	"github.com/rmfbench/rmfbench/methods/network"
)

// onEveryKind gives a small float64 network with damped Fourier features, and rows with r < t.
func onEveryKind(t *testing.T, method Method, check func(t *testing.T, net *Field, b Batch)) {
	for _, m := range []geometry.Manifold{
		geometry.NewSphere(3), geometry.NewTorus(2), geometry.SO3{},
		geometry.Product(geometry.NewHyperbolic(3), geometry.SO3{}, geometry.NewTorus(1), geometry.NewEuclidean(1)),
	} {
		if method.Check(m, Options{}) != nil {
			continue
		}
		t.Run(method.Key+" on "+m.Name(), func(t *testing.T) {
			rng := stream.New(1, "test").Rand
			shape := method.Architecture(m, network.Settings{Kind: network.Plain, Layers: 3, Width: 8, Fourier: 3, Frequency: 32, Damping: 0.2}, 0)
			net := NewField(m, shape, load(t, shape, shape.Initial(rng)))
			net.UseFrequencies(Frequencies(shape, rng))
			b := method.NewBatch(net.Space, net.Noise(3, rng), net.Noise(3, rng), net.Column([]float64{0, 0.1, 0.5}), net.Column([]float64{0.3, 0.95, 0.6}))
			b.Options = new(Options)
			check(t, net, b)
		})
	}
}

const nudge = 1e-6

// alongPath is the covariant derivative of a tangent that depends on x and t, as both move with the path.
func alongPath(net *Field, b Batch, tangent func(x, t Rows) Rows) Rows {
	at := func(by float64) Rows {
		return transportBack(net, b.X, b.V.Scale(by), func(x Rows) Rows { return tangent(x, b.T.Plus(b.T.Column(by))) })
	}
	return at(nudge).Mix(0.5/nudge, at(-nudge), -0.5/nudge)
}

func TestFourierFeaturesHaveTheirDerivatives(t *testing.T) {
	onEveryKind(t, RMF, func(t *testing.T, net *Field, b Batch) {
		_, du := net.Along(b.X, b.R, b.T, b.V)
		golden.Near(t, "D u", du.Data, alongPath(net, b, func(x, t Rows) Rows { return net.At(x, b.R, t) }).Data, 1e-6)
		b.V = b.V.Scale(0)
		_, du = net.InTime(b.X, b.R, b.T, 0, 1)
		golden.Near(t, "∂u/∂t", du.Data, alongPath(net, b, func(x, t Rows) Rows { return net.At(x, b.R, t) }).Data, 1e-6)
	})
}

func TestWoosTargetDifferentiatesLog(t *testing.T) {
	onEveryKind(t, WooRMF, func(t *testing.T, net *Field, b Batch) {
		end := net.Jump(b.X, b.R, b.T)
		u, du := net.Along(b.X, b.R, b.T, b.V)
		target := alongPath(net, b, func(x, _ Rows) Rows { return net.Log(x, end) }).Scale(-1).Minus(du.Times(b.Gap))
		golden.Near(t, "the gradient by u", wooLoss(net, b).ByU.Data, u.Mix(2, target, -2).Data, 1e-6)
	})
}

// Each of these losses is w·‖u − target‖², where w and the target are constants to the gradient.
func TestGradientsMatchFiniteDifferences(t *testing.T) {
	for _, method := range []Method{WooRMF, RDM, RMFOT} {
		onEveryKind(t, method, func(t *testing.T, net *Field, b Batch) {
			if method.Times == Equal {
				b.R = b.T
			}
			terms := method.Evaluate(net, b, method.Times == Equal)
			target, w := net.At(b.X, b.R, b.T).Mix(1, terms.ByU, -0.5), terms.Loss.Map(func(l float64) float64 { return 1 / math.Sqrt(l+0.01) })
			net.Backward(network.First, 1, terms.Times(w).ByU, Rows{})
			weights, gradient, moved := make([]float64, net.shape.Size()), make([]float64, net.shape.Size()), make([]float64, net.shape.Size())
			net.engine.Get(network.Weights, weights)
			net.engine.Get(network.FirstGradient, gradient)
			direction := net.shape.Initial(stream.New(2, "direction").Rand)
			loss := func(by float64) float64 {
				net.engine.Set(network.Weights, floats.AddScaledTo(moved, weights, by, direction))
				return floats.Sum(net.Regress(net.Value(b.X, b.R, b.T), target).Times(w).Loss.Data)
			}
			golden.Near(t, "the slope", []float64{floats.Dot(gradient, direction)}, []float64{(loss(nudge) - loss(-nudge)) / (2 * nudge)}, 1e-6)
		})
	}
}

// The flow that RDM learns is the velocity of its own path.
func TestDiffusionMovesAtItsSpeed(t *testing.T) {
	onEveryKind(t, RDM, func(t *testing.T, net *Field, b Batch) {
		const step = 0.01 // the kernel is tabulated, so its path is smooth only at this scale
		at := func(by float64) Rows {
			x, _ := diffusionPath(net.Space, b.Data, b.Noise, b.T.Plus(b.T.Column(by)))
			return net.Log(b.X, x)
		}
		golden.Near(t, "dx/dt", b.V.Times(b.T.Map(diffusionSpeed)).Data, at(step).Mix(0.5/step, at(-step), -0.5/step).Data, 0.04)
	})
}
