package score

import (
	"math"
	"slices"
	"testing"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/stream"
)

// saved is points as a file of float32 keeps them.
func saved(points []float64) (rounded []float64) {
	for _, v := range points {
		rounded = append(rounded, float64(float32(v)))
	}
	return rounded
}

func TestCopiesOfTrainingPointsAreCounted(t *testing.T) {
	for _, m := range []geometry.Manifold{geometry.NewTorus(1), geometry.NewSphere(3), geometry.NewTorus(40), geometry.SO3{}} {
		j, fresh := judgeOf(m, clusters(m, 1500, 0.3, 1)), clusters(m, 400, 0.3, 2)
		copied := saved(resample(j.split.Train.Points, m.Ambient(), 400, stream.New(1, "copies")))
		for share, points := range map[float64][]float64{0: fresh, 0.5: slices.Concat(fresh, copied), 1: copied} {
			got := must(j.EvaluateSamples(t.Context(), points, onTest, nil)).Metrics
			near(t, nameOf(m)+" copies", got["copies"], share, 0.03)
			near(t, nameOf(m)+" copies_floor", got["copies_floor"], 0, 0.03)
			near(t, nameOf(m)+" memorisation", got["memorisation"], (1+share)/2, 0.08)
		}
	}
}

func TestPointsAMetreApartAreNoCopies(t *testing.T) {
	m := geometry.NewSphere(3)
	got := must(judgeOf(m, clusters(m, 300, 5*metre, 1)).EvaluateSamples(t.Context(), clusters(m, 300, 5*metre, 2), onTest, nil)).Metrics
	near(t, "copies", got["copies"], 0, 0.01)
}

// onLattice draws angles that are rounded so coarsely that about half have twins.
func onLattice(n int, seed int64) []float64 {
	points := clusters(geometry.NewTorus(2), n, 0.3, seed)
	for i, v := range points {
		points[i] = math.Floor(v*30) / 30
	}
	return points
}

func TestCopiesOfHeldOutPointsAreRefused(t *testing.T) {
	torus, sphere := geometry.NewTorus(2), geometry.NewSphere(40)
	twinned, plain := judgeOf(torus, onLattice(1500, 1)), judgeOf(sphere, clusters(sphere, 100, 1, 1))
	for name, c := range map[string]struct {
		j       *Judge
		points  []float64
		refused bool
	}{
		"the test set":                {plain, saved(plain.split.Test.Points), true},
		"the test set among others":   {plain, slices.Concat(plain.split.Test.Points, clusters(sphere, 500, 1, 2)), true},
		"a test set with twins":       {twinned, twinned.split.Test.Points, true},
		"a training set with twins":   {twinned, twinned.split.Train.Points, false},
		"new points on the same grid": {twinned, onLattice(5000, 2), false},
	} {
		if _, err := c.j.EvaluateSamples(t.Context(), c.points, onTest, nil); fault.IsInput(err) != c.refused || !c.refused && err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := plain.EvaluateSamples(t.Context(), plain.split.Val.Points, onVal, nil); !fault.IsInput(err) {
		t.Errorf("the validation set: %v", err)
	}
}
