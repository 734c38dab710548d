package train

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/golden"
	"github.com/rmfbench/rmfbench/methods"
)

// A 4×32 network on S² has 3·32 + 2·32² + 32·3 weights, so a row's forward pass is F = 4,480
// operations. A derivative adds F, a backward pass 2F, and one through the derivative too 4F.
func TestFLOPsMatchACountByHand(t *testing.T) {
	const forward, equal, apart = 4480, 64, 64
	for _, c := range []struct {
		method       methods.Method
		equal, apart float64 // passes for a row
	}{
		{methods.RMF, 1 + 2, 1 + 1 + 2},
		{methods.RMFMT, 1 + 2, 1 + 1 + 2 + 2},
		{methods.GLSD, 1 + 2, 1 + 1 + 1 + 4},
		{methods.RMFDistill{Lambda: 1}.Method(), 1 + 1 + 2, 1 + 1 + 1 + 2},
	} {
		job := twoPoints(c.method, geometry.NewSphere(3))
		report, err := start(t, job).Step(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		want := forward * (equal*c.equal + apart*c.apart)
		golden.Near(t, c.method.Key, []float64{report.FLOPs, job.StepFLOPs()}, []float64{want, want}, 1e-12)
	}
}

func TestAPanicInASamplerReachesTheCaller(t *testing.T) {
	job := twoPoints(methods.RMF, geometry.NewSphere(3))
	job.Method.Sampler = func(*methods.Field, methods.Rows, int, *rand.Rand) methods.Rows { panic("a bug") }
	model, err := start(t, job).Trained().Open(job.Backend, func() int { return 4 })
	if err != nil {
		t.Fatal(err)
	}
	defer model.Close()
	defer func() {
		if cause := recover(); !strings.Contains(fmt.Sprint(cause), "a bug") {
			t.Errorf("recovered %v", cause)
		}
	}()
	_ = model.Sample(t.Context(), make([]float64, 3*50_000), nil, 1, 0)
}
