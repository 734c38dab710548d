package prior

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/stream"
)

// truth is three stretched components, with shares of 0.1, 0.3 and 0.5.
func truth(space geometry.Manifold) *Mixture {
	rng, n := stream.New(5, "truth").Rand, space.Ambient()
	var parameters Parameters
	for _, share := range []float64{0.1, 0.3, 0.5} {
		c := Component{Share: share, Mean: make([]float64, n), Axes: make([]float64, space.Dim()*n)}
		space.Sample(c.Mean, rng)
		space.Basis(c.Axes, c.Mean)
		floats.Scale(0.2, c.Axes)
		floats.AddScaled(c.Axes[:n], 2, c.Axes[n:2*n])
		parameters = append(parameters, c)
	}
	return New(space, parameters)
}

func drawn(space geometry.Manifold, count int, sample func(dst []float64, i int)) []float64 {
	points := make([]float64, count*space.Ambient())
	for i := range count {
		sample(points[i*space.Ambient():(i+1)*space.Ambient()], i)
	}
	return points
}

func meanOver(space geometry.Manifold, points []float64, f func([]float64) float64) float64 {
	sum, n := 0.0, space.Ambient()
	for i := 0; i < len(points); i += n {
		sum += f(points[i : i+n])
	}
	return sum * float64(n) / float64(len(points))
}

func onManifolds(t *testing.T, check func(t *testing.T, space geometry.Manifold, m *Mixture, rng *stream.Stream)) {
	for _, space := range []geometry.Manifold{
		geometry.NewSphere(3), geometry.NewTorus(2), geometry.SO3{}, geometry.NewEuclidean(2),
		geometry.NewHyperbolic(3), geometry.Product(geometry.NewEuclidean(1), geometry.NewSphere(3)),
	} {
		t.Run(space.Name(), func(t *testing.T) { check(t, space, truth(space), stream.New(1, "test")) })
	}
}

// If Sample has the density p, the mean of prior/p over its samples is 1.
func TestSamplesHaveTheStatedDensity(t *testing.T) {
	onManifolds(t, func(t *testing.T, space geometry.Manifold, m *Mixture, rng *stream.Stream) {
		samples := drawn(space, 100_000, func(dst []float64, _ int) { m.Sample(dst, rng.Rand) })
		// The ratio is at most 10, so its mean has a standard error under 0.01.
		if mean := meanOver(space, samples, func(x []float64) float64 { return math.Exp(space.LogPrior(x) - m.LogPrior(x)) }); !(math.Abs(mean-1) <= 0.03) {
			t.Errorf("the mean ratio is %v", mean)
		}
	})
}

func TestFitRecoversAMixtureAndPairsWithoutBias(t *testing.T) {
	onManifolds(t, func(t *testing.T, space geometry.Manifold, m *Mixture, rng *stream.Stream) {
		const count = 20_000
		sample := func(from *Mixture) []float64 {
			return drawn(space, count, func(dst []float64, _ int) { from.Sample(dst, rng.Rand) })
		}
		fitted, fresh := Fit(t.Context(), space, sample(m), 8, rng.Rand), sample(m)
		if lost := meanOver(space, fresh, m.LogPrior) - meanOver(space, fresh, fitted.LogPrior); !(lost <= 0.05) {
			t.Errorf("the fit is %v nats worse than the truth", lost)
		}

		gap := 0.0
		partners := drawn(space, count, func(dst []float64, i int) {
			fitted.Partner(dst, i, rng.Rand)
			gap += space.Distance(dst, fitted.point(i)) / count
		})
		// A log density spreads by under 2 nats, so the difference has a standard error under 0.02.
		if bias := meanOver(space, partners, fitted.LogPrior) - meanOver(space, sample(fitted.Mixture), fitted.LogPrior); !(math.Abs(bias) <= 0.06) {
			t.Errorf("partners and samples differ by %v nats", bias)
		}
		if !(gap < 0.8) { // independent draws lie more than 1.1 apart
			t.Errorf("partners lie %v from their points", gap)
		}
	})
}

func TestFitSurvivesCopiesOfOnePoint(t *testing.T) {
	onManifolds(t, func(t *testing.T, space geometry.Manifold, m *Mixture, rng *stream.Stream) {
		points := drawn(space, 40, func(dst []float64, _ int) { copy(dst, m.Parameters[0].Mean) })
		if density := Fit(t.Context(), space, points, 100, rng.Rand).LogPrior(m.Parameters[0].Mean); !(density > 5 && density < 100) {
			t.Errorf("the log density there is %v", density)
		}
	})
}
