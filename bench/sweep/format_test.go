package sweep

import (
	"testing"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/golden"
	"github.com/rmfbench/rmfbench/methods"
	"github.com/rmfbench/rmfbench/methods/network/engines"
)

// The files must never be rewritten, and must give these samples in every release.
func TestFrozenModelsStillSample(t *testing.T) {
	for _, c := range []struct {
		file   string
		method methods.Method
		want   []float64
	}{
		{"format-1", methods.RMF, []float64{-0.3777838, -0.6902055, 0.6171675, 0.4719264, -0.5940368, 0.6514643}},        // with a mixture prior
		{"format-2-rmf-ot", methods.RMFOT, []float64{0.9006149, -0.1223797, 0.4170323, 0.6314932, 0.5990831, 0.4922558}}, // with damped Fourier features
		{"format-2-kde", methods.KDE, []float64{0.7698133, 0.1531158, 0.6196314, 0.8198610, 0.2062100, 0.5341398}},
	} {
		trained, err := methods.ReadTrained("testdata/"+c.file+".safetensors", c.method, geometry.NewSphere(3))
		if err != nil {
			t.Fatal(err)
		}
		model, err := trained.Open(engines.All()[0], nil)
		if err != nil {
			t.Fatal(err)
		}
		samples := make([]float64, 6)
		if err := model.Sample(t.Context(), samples, nil, 2, 0); err != nil {
			t.Fatal(err)
		}
		model.Close()
		golden.Near(t, c.file, samples, c.want, 1e-5)
	}
}
