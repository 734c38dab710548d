package score

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/golden"
	"github.com/rmfbench/rmfbench/internal/stream"
	"github.com/rmfbench/rmfbench/methods"
	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/network/engines"
	"github.com/rmfbench/rmfbench/methods/train"
)

func load(t testing.TB, m geometry.Manifold, shape network.Architecture, weights []float64) *methods.Model {
	model := must(methods.Trained{Method: methods.RMF, Manifold: m, Shape: shape, Weights: weights}.Open(must(engines.Find("")), nil))
	t.Cleanup(model.Close)
	return model
}

func trained(t testing.TB, m geometry.Manifold, points []float64, shape network.Settings, steps, batch int) *methods.Model {
	job := train.Job{
		Method: methods.RMF, Network: shape, Manifold: m, Points: points, Backend: must(engines.Find("")),
		Settings: train.Settings{Steps: steps, Batch: batch, LR: 5e-3, Warmup: 100, Clip: 1, Equal: 0.5, Times: "pair", Precision: "float32"},
	}
	trainer := must(train.New(t.Context(), job))
	defer trainer.Close()
	for range steps {
		must(trainer.Step(t.Context()))
	}
	return load(t, m, job.Architecture(), trainer.Trained().Weights)
}

// solve returns each point's negative log density.
func solve(t testing.TB, m geometry.Manifold, model Model, points []float64) []float64 {
	t.Helper()
	densities, err := LogDensity(t.Context(), m, model, points)
	if err != nil {
		t.Fatalf("%s: %v", nameOf(m), err)
	}
	floats.Scale(-1, densities)
	return densities
}

func TestGoldenNLL(t *testing.T) {
	for _, c := range golden.Cases(t) {
		if c.NLL == nil {
			continue
		}
		shape := methods.RMF.Architecture(c.Space, c.Settings, 0)
		model := load(t, c.Space, shape, c.Weights.Flat(shape))
		for _, m := range []geometry.Manifold{c.Space, foreign{c.Space}} {
			near(t, c.Name+" worst error", floats.Distance(solve(t, m, model, c.Data), c.NLL, math.Inf(1)), 0, 1e-3)
		}
	}
}

var cylinder = geometry.Product(geometry.NewTorus(1), line)

// lattice covers a manifold with points of equal weight under its prior: a Kronecker
// sequence in the unit cube, under a map that takes the uniform distribution to that.
func lattice(m geometry.Manifold, n int) (points []float64) {
	for i := range n {
		u := (float64(i) + 0.5) / float64(n)
		turn := func(step float64) float64 { return 2 * math.Pi * math.Mod(float64(i)*step, 1) }
		switch m := m.(type) {
		case geometry.Torus:
			points = append(points, 2*math.Pi*u, turn(math.Phi))
		case geometry.Sphere:
			ring := 2 * math.Sqrt(u*(1-u))
			points = append(points, ring*math.Cos(turn(math.Phi)), ring*math.Sin(turn(math.Phi)), 2*u-1)
		case geometry.SO3:
			var x [9]float64
			a, b, p, q := turn(0.7548776662), turn(0.5698402910), math.Sqrt(u), math.Sqrt(1-u)
			m.FromQuaternion(x[:], p*math.Cos(a), p*math.Sin(a), q*math.Cos(b), q*math.Sin(b))
			points = append(points, x[:]...)
		case geometry.Hyperbolic:
			var x [3]float64
			r := math.Sqrt(-2 * math.Log(u))
			m.Nearest(x[:], []float64{0, r * math.Cos(turn(math.Phi)), r * math.Sin(turn(math.Phi))})
			points = append(points, x[:]...)
		default: // the cylinder
			points = append(points, turn(math.Phi), distuv.UnitNormal.Quantile(u))
		}
	}
	return points
}

func TestTrainedDensityIntegratesToOne(t *testing.T) {
	for m, n := range map[geometry.Manifold]int{
		geometry.NewSphere(3): 1000, geometry.NewTorus(2): 1000, geometry.SO3{}: 4000, geometry.NewHyperbolic(3): 4000, cylinder: 2000,
	} {
		points := clusters(m, 2000, 0.7, 1)
		model := trained(t, m, points, network.Settings{Kind: network.Plain, Layers: 3, Width: 32}, 400, 128)
		// gains are the logs of the model's density over the prior's.
		gains := func(points []float64) []float64 {
			logs := solve(t, m, model, points)
			for i, nll := range logs {
				logs[i] = -nll - m.LogPrior(row(points, i, m.Ambient()))
			}
			return logs
		}
		near(t, nameOf(m)+" mass", math.Exp(floats.LogSumExp(gains(lattice(m, n))))/float64(n), 1, 0.005) // the lattice's own error
		if gain := stat.Mean(gains(points[:200*m.Ambient()]), nil); !(gain > 0.2) {
			t.Errorf("%s: a density only %v nats above the prior's tests nothing", nameOf(m), gain)
		}
	}
}

func TestProbesEstimateTheNLLWithoutBias(t *testing.T) {
	for _, m := range []geometry.Manifold{geometry.NewTorus(10), geometry.Product(geometry.SO3{}, geometry.NewHyperbolic(4), geometry.NewSphere(4))} {
		points := clusters(m, 2000, 1, 1)
		model := trained(t, m, points, network.Settings{Kind: network.Plain, Layers: 3, Width: 32}, 300, 128)
		points = points[:400*m.Ambient()]
		errors := must(logDensity(t.Context(), m, model, points, stream.New(0, "probes")))
		floats.Add(errors, solve(t, m, model, points))
		bias, sd := stat.MeanStdDev(errors, nil)
		if !(sd > 0.01 && math.Abs(bias) <= 4*sd/20) {
			t.Errorf("%s: the estimates are off by %v ± %v", nameOf(m), bias, sd)
		}
	}
}

// linear is the flow u = rate·x on the line, plus noise. The NLL of x is
// (x·e^rate)²/2 + log √(2π) − rate.
type linear struct {
	drift
	rate, noise float64
	calls       int
}

var line = geometry.NewEuclidean(1)

func (l *linear) Flow(_ context.Context, velocity, divergence, x, _, _ []float64) error {
	l.calls++
	rng := stream.New(int64(l.calls), "noise")
	for i := range x {
		velocity[i], divergence[i] = l.rate*x[i]+l.noise*rng.NormFloat64(), l.rate+l.noise*rng.NormFloat64()
	}
	return nil
}

func TestNLLToleratesANoisyField(t *testing.T) {
	x := []float64{-0.5, 0, 0.2}
	for _, noise := range []float64{0, 1e-4} {
		flow := &linear{drift: drift{m: line}, rate: 1.5, noise: noise}
		for i, got := range solve(t, line, flow, x) {
			near(t, "nll", got, math.Pow(x[i]*math.Exp(1.5), 2)/2+math.Log(2*math.Pi)/2-1.5, 1e-4+5*noise)
		}
		if flow.calls > 100 {
			t.Errorf("noise %v took %d evaluations", noise, flow.calls)
		}
	}
}

func TestNLLGivesUpOnBrokenFlows(t *testing.T) {
	points := slices.Repeat([]float64{1}, 10)
	part := datasets.Part{Points: points}
	j := New(&datasets.Dataset{Manifold: line}, datasets.Split{Train: part, Val: part, Test: part})
	for rate, mostCalls := range map[float64]int{-1e6: stages * mostTries, math.Inf(1): 100} {
		flow := &linear{drift: drift{m: line}, rate: rate}
		hasNames(t, must(j.Evaluate(t.Context(), flow, testNLL, 0, nil)).Metrics, "nll_unsolved")
		if flow.calls > mostCalls {
			t.Errorf("rate %v took %d evaluations", rate, flow.calls)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := LogDensity(ctx, line, &linear{rate: 1}, points); !errors.Is(err, context.Canceled) {
		t.Error("a cancelled solver went on")
	}
}
