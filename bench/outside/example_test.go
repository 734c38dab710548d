//go:build integration && unix

package outside

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/metric"
)

// The example learns a cloud around one point, and its density integrates to one.
func TestPyTorchExampleLearns(t *testing.T) {
	dir, err := filepath.Abs("../../examples/outside")
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range []geometry.Manifold{geometry.NewSphere(3), geometry.NewTorus(2), geometry.SO3{}} {
		t.Run(m.Name(), func(t *testing.T) {
			t.Parallel()
			const count = 2000
			rng, n := rand.New(rand.NewPCG(1, 2)), m.Ambient()
			centre, v, noise, data := make([]float64, n), make([]float64, n), make([]float64, count*n), make([]float64, count*n)
			m.Sample(centre, rng)
			for i := 0; i < len(data); i += n {
				m.Sample(noise[i:i+n], rng)
				m.Log(v, centre, noise[i:i+n])
				floats.Scale(0.5, v)
				m.Exp(data[i:i+n], centre, v)
			}
			result, err := run(t.Context(), Program{Command: []string{"python3", "meanflow.py"}, Densities: true, Dir: dir}, Request{
				Dataset: &datasets.Dataset{Manifold: m}, Split: datasets.Split{Train: datasets.Part{Points: data}},
				Params: map[string]any{"layers": 4, "width": 32, "steps": 250, "batch": 256, "lr": 0.02},
				Count:  count, NFEs: []int{4}, Points: map[metric.Split][]float64{metric.Test: noise, metric.Val: data[:100*n]}, Folder: t.TempDir(),
			})
			if err != nil {
				t.Fatal(err)
			}
			radius := func(points []float64) (mean float64) {
				for x := range slices.Chunk(points, n) {
					mean += m.Distance(centre, x) / count
				}
				return mean
			}
			for _, nfe := range []int{1, 4} { // noise lies twice as far out
				if ratio := radius(result.Samples[nfe]) / radius(data); !(math.Abs(ratio-1) <= 0.15) {
					t.Errorf("at %d NFE the samples lie %.2f times as far out as the data", nfe, ratio)
				}
			}
			var ratios []float64
			for _, logDensity := range result.LogDensities[metric.Test] {
				ratios = append(ratios, math.Exp(logDensity-m.LogPrior(centre)))
			}
			if mass, sd := stat.MeanStdDev(ratios, nil); !(math.Abs(mass-1) <= 4*sd/math.Sqrt(count)) {
				t.Errorf("the density integrates to %.3f", mass)
			}
			// Halving every distance gains about log 2 in each dimension.
			if gain := stat.Mean(result.LogDensities[metric.Val], nil) - m.LogPrior(centre); !(gain >= 0.3*float64(m.Dim())) {
				t.Errorf("the data is only %.2f nats more likely than under the prior", gain)
			}
		})
	}
}
