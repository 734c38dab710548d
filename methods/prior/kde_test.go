package prior

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/kernel/pairs"
	"github.com/rmfbench/rmfbench/internal/parallel"
	"github.com/rmfbench/rmfbench/internal/stream"
)

// foreign hides a manifold's kind and curvature, and flat hides its kind alone.
type (
	foreign struct{ geometry.Manifold }
	flat    struct{ geometry.ConstantCurvature }
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fitKDE passes the parameters through JSON, as a model's file does.
func fitKDE(t *testing.T, m geometry.Manifold, train, val []float64) *KDE {
	var p KDEParameters
	if err := json.Unmarshal(must(json.Marshal(must(FitKDE(parallel.New(t.Context(), nil), m, train, val, pairs.Fastest)))), &p); err != nil {
		t.Fatal(err)
	}
	return must(NewKDE(m, p, pairs.Fastest))
}

func logDensities(t *testing.T, p geometry.Prior, m geometry.Manifold, points []float64) []float64 {
	densities := make([]float64, len(points)/m.Ambient())
	LogDensities(t.Context(), p, densities, points)
	return densities
}

func drawnFrom(p geometry.Prior, m geometry.Manifold, count int, seed int64) []float64 {
	rng := stream.New(seed, "drawn").Rand
	return drawn(m, count, func(dst []float64, _ int) { p.Sample(dst, rng) })
}

// Draw half of the points from the estimate p and half from the prior q. If Sample has
// the density p and that integrates to 1, then 2p/(p + q) has the mean 1.
func TestKDEIsTheDensityOfItsSamples(t *testing.T) {
	s2, cylinder := geometry.NewSphere(3), geometry.Product(geometry.NewTorus(1), geometry.NewEuclidean(1))
	for hidden, m := range map[geometry.Manifold]geometry.Manifold{
		foreign{s2}: s2, flat{geometry.NewTorus(2)}: geometry.NewTorus(2), foreign{cylinder}: cylinder,
		s2: s2, geometry.NewTorus(2): geometry.NewTorus(2), geometry.SO3{}: geometry.SO3{}, geometry.NewHyperbolic(3): geometry.NewHyperbolic(3),
		geometry.NewSphere(12): geometry.NewSphere(12), geometry.Product(geometry.SO3{}, cylinder): geometry.Product(geometry.SO3{}, cylinder),
	} {
		const count = 10_000
		// Few points of the prior make the kernels wide, where the manifold's shape matters.
		k := fitKDE(t, hidden, drawnFrom(m, m, 6, 1), drawnFrom(m, m, 3, 2))
		points := slices.Concat(drawnFrom(k, m, count, 3), drawnFrom(m, m, count, 4))
		ratios := floats.SubTo(make([]float64, 2*count), logDensities(t, m, m, points), logDensities(t, k, m, points))
		for i, logRatio := range ratios {
			ratios[i] = 2 / (1 + math.Exp(logRatio))
		}
		mean, sd := stat.MeanStdDev(ratios, nil)
		if !(math.Abs(mean-1) <= 4*sd/math.Sqrt(2*count) && sd > 0.05) {
			t.Errorf("%T %s: the mean ratio is %v, with a deviation of %v", hidden, m.Name(), mean, sd)
		}
	}
}

func TestKDEIntegratesToOneAndFits(t *testing.T) {
	for _, m := range []geometry.Manifold{geometry.NewSphere(3), geometry.NewTorus(2), geometry.SO3{}} {
		const count = 20_000
		from := truth(m)
		k := fitKDE(t, m, drawnFrom(from, m, 300, 1), drawnFrom(from, m, 200, 2))
		// The truth is a proposal under which the estimate's ratio varies little.
		points := drawnFrom(from, m, count, 3)
		ratios := floats.SubTo(make([]float64, count), logDensities(t, k, m, points), logDensities(t, from, m, points))
		mass, lost := math.Exp(floats.LogSumExp(ratios))/count, -stat.Mean(ratios, nil)
		if !(math.Abs(mass-1) <= 0.02 && lost < 0.6) {
			t.Errorf("%s: the mass is %v, and the fit %v nats worse than the truth", m.Name(), mass, lost)
		}
		if got, want := k.LogPrior(points[:m.Ambient()]), ratios[0]+from.LogPrior(points[:m.Ambient()]); !(math.Abs(got-want) <= 1e-12) {
			t.Errorf("%s: alone a point has %v, and among others %v", m.Name(), got, want)
		}
	}
}

// Scaling flat data by s must move the log density by d·log s and no more, down to a
// metre on the Earth and in so many dimensions that a kernel underflows.
func TestKDEHasNoScale(t *testing.T) {
	for _, m := range []geometry.Manifold{geometry.NewEuclidean(2), geometry.NewEuclidean(300)} {
		nll := func(scale float64) float64 {
			points := drawnFrom(m, m, 500, 1)
			floats.Scale(scale, points)
			floats.AddConst(1, points)
			n := 100 * m.Ambient()
			return -stat.Mean(logDensities(t, fitKDE(t, m, points[2*n:], points[:n]), m, points[n:2*n]), nil) - float64(m.Dim())*math.Log(scale)
		}
		entropy := float64(m.Dim()) / 2 * math.Log(2*math.Pi*math.E)
		if large, small := nll(0.01), nll(1e-7); !(math.Abs(large-small) <= 0.2 && large < 1.25*entropy) {
			t.Errorf("%d dimensions: the NLLs are %v and %v, and the entropy is %v", m.Dim(), large, small, entropy)
		}
	}
}

func TestKDESurvivesOnePointAndRefusesDamage(t *testing.T) {
	m, w := geometry.NewSphere(3), parallel.New(t.Context(), nil)
	points := slices.Repeat([]float64{0, 0, 1}, 8)
	if density := fitKDE(t, m, points, points[:3]).LogPrior(points[:3]); !(density > 10 && density < 30) {
		t.Errorf("the log density there is %v", density)
	}
	for i, damage := range []func(*KDEParameters){
		func(p *KDEParameters) { p.Centres = p.Centres[:100] },
		func(p *KDEParameters) { p.Weights = p.Weights[1:] },
		func(p *KDEParameters) { p.Weights[0] = 2 },
		func(p *KDEParameters) { p.Bands[0].Widths[0] = 0 },
		func(p *KDEParameters) { *p = KDEParameters{} },
	} {
		p := must(FitKDE(w, m, points, points, pairs.Fastest))
		damage(&p)
		if _, err := NewKDE(m, p, pairs.Fastest); err == nil {
			t.Errorf("damage %d went unseen", i)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := FitKDE(parallel.New(ctx, nil), m, points, points, pairs.Fastest); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled fit gave %v", err)
	}
}

func TestKDEOnFire(t *testing.T) {
	dir := os.Getenv("BENCH_DATA")
	if dir == "" {
		t.Skip("needs the published datasets: set BENCH_DATA to their folder")
	}
	t.Setenv("BENCH_MIRROR", "off")
	d := must(datasets.BuiltIn().Open(t.Context(), "fire", nil, datasets.Options{Dir: dir}))
	split := must(d.Deal(datasets.DefaultSplitSeed, nil))
	k := fitKDE(t, d.Manifold, split.Train.Points, split.Val.Points)
	if nll := -stat.Mean(logDensities(t, k, d.Manifold, split.Test.Points), nil); !(nll < -3) {
		t.Errorf("the NLL is %v", nll)
	}
}
