package score

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/internal/stream"
)

const metre = 1 / 6.371e6 // on the Earth

func town(t testing.TB) *Judge {
	own := map[string]datasets.Source{"town": {File: "testdata/town.csv", Coords: "latlon"}}
	d := must(datasets.BuiltIn().Open(t.Context(), "town", own, datasets.Options{}))
	return New(d, must(d.Deal(datasets.DefaultSplitSeed, nil)))
}

// scaledDefinition is both metrics in float64, written as docs/metrics.md states them.
func scaledDefinition(m geometry.Manifold, train, samples, test []float64) (mmd, accuracy float64) {
	var squares []float64
	rows := slices.Collect(slices.Chunk(features(m, train), m.Features()))
	for i, x := range rows {
		for _, y := range rows[:i] {
			if c := floats.Distance(x, y, 2); c > 1e-12 {
				squares = append(squares, c*c)
			}
		}
	}
	slices.Sort(squares)
	pooled := slices.Collect(slices.Chunk(slices.Concat(samples, test), m.Ambient()))
	encoded, n := features(m, slices.Concat(samples, test)), len(pooled)/2
	for i, x := range pooled {
		nearest, own, all := math.Inf(1), 0.0, 0.0
		for k, y := range pooled {
			d, sign := m.Distance(x, y), float64(1-2*(i/n^k/n))
			c := floats.Distance(row(encoded, i, m.Features()), row(encoded, k, m.Features()), 2)
			for _, share := range []int{2, 20, 200} {
				mmd += sign * math.Exp(-c*c/squares[len(squares)/share]) / float64(3*n*n)
			}
			if k != i && d < nearest-1e-14 {
				nearest, own, all = d, 0, 0
			}
			if k != i && d <= nearest+1e-14 {
				own, all = own+(1+sign)/2, all+1
			}
		}
		accuracy += own / all / float64(2*n)
	}
	return math.Sqrt(mmd), accuracy
}

func matchesDefinition(t *testing.T, name string, j *Judge) {
	t.Helper()
	j.sizes.quantilePairs = protocol.quantilePairs
	h := j.held[metric.Test]()
	for _, samples := range [][]float64{j.split.Val.Points, blurred(j.data.Manifold, j.split.Val.Points, spreadOf(j)/2)} {
		mmd, accuracy := h.scaled.measure(background, samples)
		wantMMD, wantAccuracy := scaledDefinition(j.data.Manifold, j.split.Train.Points, samples, j.split.Test.Points)
		near(t, name+" mmd_scaled", mmd.value, wantMMD, 0.001*wantMMD)
		near(t, name+" nn_accuracy", accuracy.value, wantAccuracy, 0.001*wantAccuracy)
	}
}

func TestScaledMetricsMatchTheirDefinition(t *testing.T) {
	matchesDefinition(t, "town", town(t))
	matchesDefinition(t, "twins", judgeOf(geometry.NewTorus(2), onLattice(1000, 1)))
	matchesDefinition(t, "Earth", judgeOf(geometry.NewSphere(3), clusters(geometry.NewSphere(3), 1500, 1, 1)))
	for _, m := range append([]geometry.Manifold{geometry.NewTorus(20), geometry.NewTorus(200), foreign{geometry.SO3{}}}, manifolds...) {
		matchesDefinition(t, nameOf(m), judgeOf(m, clusters(m, 400, 0.5, 1)))
		matchesDefinition(t, nameOf(m)+", metres apart", judgeOf(m, clusters(m, 400, 5*metre, 1)))
	}
}

// spreadOf is the root of the mean squared distance of the training points from their centre.
func spreadOf(j *Judge) float64 {
	m, centre, sum := j.data.Manifold, j.trainingCentre(), 0.0
	for x := range slices.Chunk(j.split.Train.Points, m.Ambient()) {
		sum += math.Pow(m.Distance(centre, x), 2)
	}
	return math.Sqrt(sum / float64(j.data.Count(j.split.Train)))
}

// blurred moves each point at random, by about this far.
func blurred(m geometry.Manifold, points []float64, by float64) []float64 {
	ambient, rng := m.Ambient(), stream.New(1, "blur")
	moved, raw, v := make([]float64, len(points)), make([]float64, ambient), make([]float64, ambient)
	for i := range len(points) / ambient {
		for k := range raw {
			raw[k] = by * rng.NormFloat64() / math.Sqrt(float64(m.Dim()))
		}
		m.Project(v, row(points, i, ambient), raw)
		m.Exp(row(moved, i, ambient), row(points, i, ambient), v)
	}
	return moved
}

// seesPoorModels asks that each scores, on one of the two metrics, clearly above the floor.
func seesPoorModels(t *testing.T, name string, j *Judge) {
	t.Helper()
	m, train, h := j.data.Manifold, j.split.Train.Points, j.held[metric.Test]()
	rng, n := stream.New(1, "poor"), min(h.scaled.sets(), 8)*h.scaled.size()
	measure := func(points []float64) (float64, float64) {
		mmd, accuracy := h.scaled.measure(background, points)
		return mmd.value, accuracy.value
	}
	// draw takes points in turn, so that no set repeats one.
	draw := func(from []float64) []float64 {
		return slices.Repeat(from, ceilDiv(n*m.Ambient(), len(from)))[:n*m.Ambient()]
	}
	// Half the modes are those nearer to the first point than the median.
	rows := slices.Collect(slices.Chunk(j.first(train, 2*n), m.Ambient()))
	slices.SortStableFunc(rows, func(a, b []float64) int {
		return cmp.Compare(m.Distance(train[:len(a)], a), m.Distance(train[:len(a)], b))
	})
	half := j.gather(slices.Concat(rows...), rng.Perm(len(rows)/2))

	floorMMD, floorAccuracy := measure(draw(train))
	for poor, points := range map[string][]float64{
		"the centre": draw(j.trainingCentre()), "noise": prior(m, n, rng), "half the modes": draw(half),
		"twice the spread": blurred(m, draw(train), math.Sqrt(3)*spreadOf(j)),
	} {
		mmd, accuracy := measure(points)
		t.Logf("%s, %s: %.2f and %.2f times the floor", name, poor, mmd/floorMMD, accuracy/floorAccuracy)
		if !(mmd >= 1.5*floorMMD || accuracy >= 1.5*floorAccuracy) {
			t.Errorf("%s: %s scores %v and %v, and the floors are %v and %v", name, poor, mmd, accuracy, floorMMD, floorAccuracy)
		}
	}
}

func TestPoorModelsAreSeenAtAnyScale(t *testing.T) {
	angles := geometry.NewTorus(20)
	seesPoorModels(t, "town", town(t))
	seesPoorModels(t, "20 angles", judgeOf(angles, clusters(angles, 2000, 2, 1)))

	references := must(town(t).ReferencesOn(t.Context(), metric.Test, nil))
	if !metric.MMD.Blind(references) || metric.MMDScaled.Blind(references) || metric.NNAccuracy.Blind(references) {
		t.Errorf("on the town only mmd is blind, but the references are %v", references)
	}
}

func TestFreshDrawsScoreTheFloor(t *testing.T) {
	// 2,200 test points are more than a set holds.
	for m, n := range map[geometry.Manifold]int{geometry.NewSphere(3): 22_000, geometry.NewTorus(20): 3000} {
		j := judgeOf(m, clusters(m, n, 0.5, 1))
		h, got := j.held[metric.Test](), map[string]float64{}
		j.scaledReferences(background, h, func(m metric.Metric, of metric.Reference, value float64) { got[m.Of(of).String()] = value })
		mmd, accuracy := h.scaled.measure(background, clusters(m, h.scaled.sets()*h.scaled.size(), 0.5, 2))
		near(t, nameOf(m)+" mmd_scaled", mmd.value, got["mmd_scaled_floor"], 0.15*got["mmd_scaled_floor"]) // 3 standard errors
		near(t, nameOf(m)+" nn_accuracy", accuracy.value, got["nn_accuracy_floor"], 0.02)
		near(t, nameOf(m)+" nn_accuracy_floor", got["nn_accuracy_floor"], 0.5, 0.04)
	}
}

// With a kernel of the geodesic distance, the model scores 0 here while noise scores far above the floor.
func TestABlurredModelIsSeenOnWidelySpreadAngles(t *testing.T) {
	m, rng := geometry.NewTorus(16), stream.New(1, "wide")
	// draw has a narrow mode on one side of each circle, and a lesser one opposite.
	draw := func(n int, width float64) []float64 {
		points := make([]float64, n*m.Ambient())
		for i := range points {
			if points[i] = 1 + width*rng.NormFloat64(); rng.Float64() < 0.15 {
				points[i] += math.Pi
			}
		}
		m.Wrap(points, points)
		return points
	}
	j := judgeOf(m, draw(5000, 0.1))
	got := must(j.EvaluateSamples(t.Context(), draw(2000, 0.5), onTest, nil)).Metrics
	if metric.MMDScaled.Blind(got) || !(got["mmd_scaled"] > 1.25*got["mmd_scaled_floor"]) {
		t.Errorf("modes five times too wide are not seen: %v", got)
	}
}
