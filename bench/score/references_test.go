package score

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/stream"
)

// resample draws n of the points with replacement.
func resample(points []float64, ambient, n int, rng *stream.Stream) (drawn []float64) {
	for range n {
		drawn = append(drawn, row(points, rng.IntN(len(points)/ambient), ambient)...)
	}
	return drawn
}

// agrees compares a reference with the plain mean over sets, allowing 1% beside
// four of that mean's own standard errors.
func agrees(t *testing.T, what string, target *target, got values, sets int, draw func() []float64) {
	t.Helper()
	var seen [len(got)][]float64
	for range sets {
		for k, v := range target.mmd(background, draw()) {
			seen[k] = append(seen[k], v.value)
		}
	}
	for k := range target.count {
		mean, sd := stat.MeanStdDev(seen[k], nil)
		near(t, what+" "+kernelMetrics[k].Name, got[k], mean, 0.01*mean+4*sd/math.Sqrt(float64(sets)))
	}
}

func floorOf(t *target, train []float64, most int) values {
	return t.drawnFrom(background, t.sourceOf(background, train, most))
}

// The training set is cut to twice the test set's size, as on the largest data.
func TestFloorOfAThinnedTrainingSet(t *testing.T) {
	for _, m := range []geometry.Manifold{geometry.NewSphere(3), geometry.NewTorus(12)} {
		train, target := clusters(m, 16000, 0.7, 1), newTarget(m, clusters(m, 1000, 0.7, 2))
		whole, thinned := floorOf(target, train, len(train)), floorOf(target, train, 2000)
		for k := range target.count {
			near(t, nameOf(m)+" "+kernelMetrics[k].Name, thinned[k], whole[k], 0.06*whole[k])
		}
	}
}

func TestReferencesMatchPlainSampling(t *testing.T) {
	for _, c := range []struct {
		m       geometry.Manifold
		n, sets int
		spread  float64
	}{
		{geometry.NewSphere(3), 2, 20000, 0.5},
		{geometry.NewSphere(3), 600, 800, 0.1}, // more than one small set
		{geometry.NewSphere(3), 100, 1000, 30}, // nearly uniform, so the noise is near the floor
		{geometry.NewSphere(32), 50, 100, 1},
		{geometry.NewTorus(3), 40, 2000, 1},
		{geometry.SO3{}, 100, 500, 3},
		{geometry.NewEuclidean(2), 10, 2000, 1},
	} {
		ambient, rng := c.m.Ambient(), stream.New(1, "plain")
		train, target := clusters(c.m, 8*c.n, c.spread, 1), newTarget(c.m, clusters(c.m, c.n, c.spread, 2))
		agrees(t, nameOf(c.m)+" floor", target, floorOf(target, train, len(train)), c.sets,
			func() []float64 { return resample(train, ambient, c.n, rng) })
		agrees(t, nameOf(c.m)+" noise", target, target.noise(background), c.sets/2,
			func() []float64 { return prior(c.m, c.n, rng) })
	}
}

func TestFloorOfOneRepeatedPointIsZero(t *testing.T) {
	m := geometry.NewSphere(3)
	points := slices.Repeat(clusters(m, 1, 1, 1), 20)
	target := newTarget(m, points)
	if got := floorOf(target, points, len(points)); !(slices.Max(got[:]) <= 1e-7) {
		t.Errorf("floor = %v", got)
	}
}

func TestUniformMean(t *testing.T) {
	const n = 20000
	for _, m := range manifolds {
		s := newTarget(m, nil)
		want, known := s.uniformMean()
		if known != slices.Contains([]string{"sphere", "torus", "so3"}, m.Name()) {
			t.Fatalf("%s: known = %v", nameOf(m), known)
		}
		got := s.between(background, s.Pack(clusters(m, 1, 1, 1)), s.Pack(prior(m, n, stream.New(1, "uniform"))))
		for k := 0; known && k < s.count; k++ {
			// A kernel is at most 1, so its variance is at most its mean.
			near(t, nameOf(m)+" "+kernelMetrics[k].Name, got[k], want[k], 4*math.Sqrt(want[k]/n)+1e-9)
		}
	}
}
