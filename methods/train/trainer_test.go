package train

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/golden"
	"github.com/rmfbench/rmfbench/internal/output"
	"github.com/rmfbench/rmfbench/internal/stream"
	"github.com/rmfbench/rmfbench/methods"
	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/network/engines"
)

// networks lists the methods that have one, with options that suit a short training.
var networks = func() (list []methods.Method) {
	registry := append(methods.BuiltIn(), methods.RCT{Weight: "constant"}, methods.RMFDistill{CMT: 0.2, Bootstrap: 0.2, Lambda: 1})
	for _, key := range methods.BuiltIn().Keys() {
		if d, _ := registry.Find(key); d.Method().Fit == nil {
			list = append(list, d.Method())
		}
	}
	return list
}()

// twoPoints is a small job whose data are two points, each a class of its own.
func twoPoints(method methods.Method, m geometry.Manifold) Job {
	job := Job{
		Method: method, Manifold: m, Backend: engines.All()[0], Labels: []int{0, 1}, Classes: 2,
		Network: network.Settings{Kind: network.Plain, Layers: 4, Width: 32, Frequency: 32},
		Settings: Settings{
			Steps: 600, Batch: 128, LR: 1e-2, Warmup: 20, Clip: 1, Average: 0.95, Equal: 0.5, Times: "pair", Precision: "float32",
		},
		Options: methods.Options{
			Guidance: methods.GuidanceOptions{Conditional: true, Drop: 0.1, Scale: 1},
		},
	}
	rng, n := stream.New(3, "points").Rand, m.Ambient()
	job.Points = make([]float64, 2*n)
	m.Sample(job.Points[:n], rng)
	m.Sample(job.Points[n:], rng)
	job.Teacher = job.Architecture().Initial(rng)
	return job
}

func start(t *testing.T, job Job) *Trainer {
	trainer, err := New(t.Context(), job)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(trainer.Close)
	return trainer
}

func advance(t *testing.T, trainer *Trainer, steps int) *Trainer {
	for range steps {
		if _, err := trainer.Step(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	return trainer
}

func TestMethodsLearnOnEveryManifold(t *testing.T) {
	for _, m := range []geometry.Manifold{geometry.NewSphere(3), geometry.NewTorus(2), geometry.SO3{}} {
		var teacher []float64
		for _, method := range networks {
			if method.Key == "g-esd" || method.Key == "g-psd" {
				continue // they need thousands of steps; the golden values check their gradients
			}
			job, nfe := twoPoints(method, m), max(1, method.ValidationNFE)
			job.Teacher = teacher
			trained := advance(t, start(t, job), job.Steps()).Trained()
			if method.Key == "rfm" {
				teacher = trained.Weights
			}
			model, err := trained.Open(job.Backend, nil)
			if err != nil {
				t.Fatal(err)
			}
			const count = 400
			n, labels, distances := m.Ambient(), make([]int, count), make([]float64, count)
			for i := range labels {
				labels[i] = i % 2
			}
			samples := make([]float64, count*n)
			if err := model.Sample(t.Context(), samples, labels, nfe, 0); err != nil {
				t.Fatal(err)
			}
			model.Close()
			for i, label := range labels {
				distances[i] = m.Distance(samples[i*n:(i+1)*n], job.Points[label*n:(label+1)*n])
			}
			slices.Sort(distances)
			// For noise the median is 1.57 on the sphere, and more on the others.
			if median := distances[count/2]; !(median < 0.4) {
				t.Errorf("%s on %s: samples lie %.2f from their class's point", method.Key, m.Name(), median)
			}
		}
	}
}

func throughFile(t *testing.T, c network.Checkpoint) network.Checkpoint {
	path := filepath.Join(t.TempDir(), "checkpoint.safetensors")
	err := output.File(path, c.Write)
	if err == nil {
		c, err = network.ReadCheckpoint(path)
	}
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestResumingChangesNothing(t *testing.T) {
	for _, method := range networks {
		job := twoPoints(method, geometry.NewSphere(3))
		job.Options.Prior = methods.PriorOptions{Kind: "mixture", Components: 2}
		if method.Key == "rmf-ot" {
			job.Options.Prior, job.Settings.Optimizer, job.Network.Fourier = methods.PriorOptions{Pairing: "transport"}, network.Muon, 4
		}
		job.Settings.Steps = 20
		whole := advance(t, start(t, job), job.Steps())
		for _, pause := range []int{1, 4, 13} { // 4 is where rmf-distill's first stage ends
			first := advance(t, start(t, job), pause)
			stopped, stop := context.WithCancel(t.Context())
			stop()
			if _, err := first.Step(stopped); !errors.Is(err, context.Canceled) {
				t.Fatalf("a cancelled step gave %v", err)
			}
			second := start(t, job)
			second.Restore(throughFile(t, first.Checkpoint()).Parts, pause)
			if !slices.Equal(advance(t, second, job.Steps()-pause).Trained().Weights, whole.Trained().Weights) {
				t.Errorf("%s ends elsewhere after a pause at step %d", method.Key, pause)
			}
		}
	}
}

func TestLoggingTheCosineChangesNothing(t *testing.T) {
	job := twoPoints(methods.IRMF, geometry.NewSphere(3))
	quiet := advance(t, start(t, job), 30)
	job.Settings.LogCosine = true
	logging := advance(t, start(t, job), 29)
	if report, err := logging.Step(t.Context()); err != nil || !report.HasCosine || !(math.Abs(report.Cosine) <= 1) {
		t.Fatalf("got %+v, %v", report, err)
	}
	if !slices.Equal(quiet.Trained().Weights, logging.Trained().Weights) {
		t.Error("the weights differ")
	}
}

func TestDivergenceIsReported(t *testing.T) {
	job := twoPoints(methods.RMF, geometry.NewSphere(3))
	job.Settings.LR, job.Settings.WeightDecay = 1e6, 0.01
	trainer := start(t, job)
	for range 200 {
		if _, err := trainer.Step(t.Context()); errors.Is(err, ErrDiverged) {
			return
		}
	}
	t.Error("no step diverged")
}

func TestAStepAllocatesNothing(t *testing.T) {
	for _, method := range networks {
		job := twoPoints(method, geometry.SO3{})
		trainer := advance(t, start(t, job), 5)
		if n := testing.AllocsPerRun(5, func() { advance(t, trainer, 1) }); n != 0 {
			t.Errorf("a step of %s allocates %v times", method.Key, n)
		}
	}
}

func TestRateWarmsUpThenFalls(t *testing.T) {
	s, settings := stage{steps: 200}, &Settings{LR: 1, FinalLR: 0.1, Warmup: 100}
	var got []float64
	for _, step := range []int{0, 19, 20, 110, 200} { // the warm-up is cut to a tenth
		got = append(got, s.rate(settings, step))
	}
	golden.Near(t, "the rate", got, []float64{0.05, 1, 1, 0.55, 0.1}, 1e-12)
}

func TestAverageWeighsOnlyTrainedIterates(t *testing.T) {
	got := []float64{averaging(0.5, 1), averaging(0.5, 2), averaging(0.995, 1e5), averaging(0, 7)}
	golden.Near(t, "the old average's share", got, []float64{0, 1.0 / 3, 0.995, 0}, 1e-12)
}

func TestTimeDraws(t *testing.T) {
	// The logit-normal means are integrals of σ over the order statistics of two normals.
	for name, want := range map[string][]float64{"pair": {1.0 / 3, 2.0 / 3}, "paper": {0.25, 0.5}, "logit-normal": {0.301, 0.535}} {
		const draws = 40_000
		rng, mean := stream.New(0, name).Rand, make([]float64, 2)
		for range draws {
			r, at := timeDraws[name](rng)
			if !(0 <= r && r <= at && at < 1) {
				t.Fatalf("%s drew %v, %v", name, r, at)
			}
			mean[0], mean[1] = mean[0]+r/draws, mean[1]+at/draws
		}
		golden.Near(t, name, mean, want, 0.006) // four standard errors
	}
}

func TestEveryMethodStepsOnAProduct(t *testing.T) {
	m := geometry.Product(geometry.NewHyperbolic(3), geometry.SO3{}, geometry.NewTorus(2), geometry.NewEuclidean(1))
	for _, method := range networks {
		job := twoPoints(method, m)
		job.Settings.Steps, job.Settings.Batch, job.Settings.LR = 10, 16, 1e-3
		job.Options.Prior = methods.PriorOptions{Kind: "mixture", Components: 2, Pairing: "transport"}
		if err := method.Check(m, job.Options); (err != nil) != (method.Key == "rdm") {
			t.Errorf("%s: %v", method.Key, err)
		} else if err == nil {
			advance(t, start(t, job), job.Steps())
		}
	}
}
