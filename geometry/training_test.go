package geometry_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/methods"
	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/network/engines"
	"github.com/rmfbench/rmfbench/methods/train"
)

// A circle is not joined to its neighbour in a product, as a Torus is.
type circle struct{ geometry.Torus }

// interleaved is the torus of two angles, with its features in the order of a product's.
type interleaved struct{ geometry.Torus }

func (t interleaved) Encode(dst, rates, x, dx []float64) {
	t.Torus.Encode(dst, rates, x, dx)
	if dst[1], dst[2] = dst[2], dst[1]; rates != nil {
		rates[1], rates[2] = rates[2], rates[1]
	}
}

// The weights after a few steps agree only if the gradients do.
func TestTwoCirclesTrainAsTheTorus(t *testing.T) {
	torus, one := interleaved{geometry.NewTorus(2)}, circle{geometry.NewTorus(1)}
	points := make([]float64, 200)
	torus.Sample(points, rand.New(rand.NewPCG(1, 1)))
	backend, err := engines.Find("")
	if err != nil {
		t.Fatal(err)
	}
	lossesAndWeights := func(method methods.Method, m geometry.Manifold) (numbers []float64) {
		trainer, err := train.New(t.Context(), train.Job{
			Method: method, Manifold: m, Points: points, Backend: backend, Network: network.Settings{Kind: network.Plain, Layers: 3, Width: 16},
			Settings: train.Settings{Steps: 5, Batch: 32, LR: 0.01, Equal: 0.5, Times: "pair", Precision: "float32"},
		})
		if err != nil {
			t.Fatal(err)
		}
		defer trainer.Close()
		for range 5 {
			report, err := trainer.Step(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			numbers = append(numbers, report.Loss)
		}
		return append(numbers, trainer.Trained().Weights...)
	}
	for _, method := range []methods.Method{methods.RFM, methods.RMF, methods.RMFMT, methods.GPSD, methods.GESD, methods.GLSD, methods.EMF} {
		want, got := lossesAndWeights(method, torus), lossesAndWeights(method, geometry.Product(one, one))
		if gap := floats.Distance(got, want, math.Inf(1)); !(gap <= 1e-6 && want[0] > 0) { // float32's rounding
			t.Errorf("%s: they differ by %v, and the first loss is %v", method.Key, gap, want[0])
		}
	}
}
