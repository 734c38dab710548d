package examples

import (
	"math"
	"testing"

	"github.com/rmfbench/rmfbench/bench/score"
	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/stream"
	"github.com/rmfbench/rmfbench/methods"
	"github.com/rmfbench/rmfbench/methods/network/engines"
	"github.com/rmfbench/rmfbench/methods/train"
)

// twoClusters draws points around two places that both manifolds contain.
func twoClusters(m geometry.Manifold) *datasets.Dataset {
	d, rng := &datasets.Dataset{Name: "clusters", Manifold: m}, stream.New(0, "clusters")
	for i := range 1000 {
		p, x := [][]float64{{1, 0, 0}, {-0.6, 0.8, 0}}[i%2], make([]float64, 3)
		for j := range p {
			p[j] += 0.1 * rng.NormFloat64()
		}
		m.Nearest(x, p)
		d.Points = append(d.Points, x...)
	}
	return d
}

// expectLearning trains a small network, whose one-step samples must close three
// quarters of the gap between noise and a perfect sampler.
func expectLearning(t *testing.T, method methods.Method, m geometry.Manifold) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	d, settings, one := twoClusters(m), experiments.Defaults(), func() int { return 1 }
	split := d.Split(42)
	settings.Network.Layers, settings.Network.Width, settings.Train.Steps, settings.Train.Batch = 4, 32, 1000, 128
	job := train.Job{
		Method: method, Options: settings.Options, Settings: settings.Train, Network: settings.Network,
		Manifold: m, Points: split.Train.Points, Backend: engines.All()[0],
	}
	trainer, err := train.New(t.Context(), job)
	check(err)
	defer trainer.Close()
	for range job.Settings.Steps {
		_, err := trainer.Step(t.Context())
		check(err)
	}
	model, err := methods.NewModel(method, m, job.Architecture(), trainer.Weights(), job.Backend, one)
	check(err)
	defer model.Close()
	judge := score.New(d, split)
	result, err := judge.Model(t.Context(), model, score.Request{NFE: []int{1}, Threads: one})
	check(err)
	references, err := judge.References(t.Context(), one)
	check(err)
	mmd, floor, noise := result.Metrics["mmd"], references["mmd_floor"], references["mmd_noise"]
	t.Logf("mmd %.3f, floor %.3f, noise %.3f", mmd, floor, noise)
	if !(mmd > 0 && mmd <= floor+(noise-floor)/4) {
		t.Error("the model has not learned")
	}
}

func TestShortcutLearns(t *testing.T) { expectLearning(t, Shortcut, geometry.NewSphere(3)) }

func TestCylinderLearns(t *testing.T) { expectLearning(t, methods.RMF, Cylinder{}) }

func TestCylinderGeodesics(t *testing.T) {
	var m Cylinder
	x, y := []float64{1, 0, -1}, []float64{math.Cos(3), -math.Sin(3), 3}
	v, end, arrival, back := make([]float64, 3), make([]float64, 3), make([]float64, 3), make([]float64, 3)
	m.Log(v, x, y)
	m.Carry(end, arrival, x, v, v)
	m.Log(back, y, x)
	for i, want := range []float64{0, -3, 4} {
		if !(max(math.Abs(v[i]-want), math.Abs(end[i]-y[i]), math.Abs(arrival[i]+back[i]), math.Abs(m.Distance(x, y)-5)) <= 1e-12) {
			t.Fatalf("the geodesic leaves along %v and arrives at %v along %v", v, end, arrival)
		}
	}
}
