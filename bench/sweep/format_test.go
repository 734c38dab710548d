package sweep

import (
	"testing"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/golden"
	"github.com/rmfbench/rmfbench/methods"
	"github.com/rmfbench/rmfbench/methods/network/engines"
)

// The file is a model of format 1: rmf on quakes-week, with a fitted prior. It must
// never be rewritten, and must give these samples in every release.
func TestAModelOfFormat1StillSamples(t *testing.T) {
	trained, err := methods.ReadTrained("testdata/format-1.safetensors", methods.RMF, geometry.NewSphere(3))
	if err != nil {
		t.Fatal(err)
	}
	model, err := trained.Open(engines.All()[0], nil)
	if err != nil {
		t.Fatal(err)
	}
	defer model.Close()
	samples := make([]float64, 6)
	if err := model.Sample(t.Context(), samples, nil, 2, 0); err != nil {
		t.Fatal(err)
	}
	golden.Near(t, "the samples", samples, []float64{-0.3777838, -0.6902055, 0.6171675, 0.4719264, -0.5940368, 0.6514643}, 1e-5)
}
