package laws_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/geometry/laws"
)

var (
	circle, sphere = geometry.NewSphere(2), geometry.NewSphere(3)
	line, plane    = geometry.NewEuclidean(1), geometry.NewHyperbolic(3)
)

func TestBuiltInManifoldsKeepTheLaws(t *testing.T) {
	if err := laws.CheckRegistry(geometry.BuiltIn()); err != nil {
		t.Error(err)
	}
}

func TestProductsKeepTheLaws(t *testing.T) {
	for _, factors := range [][]geometry.Manifold{
		{geometry.SO3{}, geometry.NewEuclidean(3)},
		{sphere, sphere, sphere},
		{geometry.NewTorus(3), geometry.NewEuclidean(2)},
		{circle, line},
		{plane, geometry.NewTorus(1)},
		{line, plane, geometry.NewTorus(2), geometry.SO3{}, geometry.NewSphere(5)},
		{own{sphere}, line},
	} {
		if err := laws.Check(geometry.Product(factors...)); err != nil {
			t.Error(err)
		}
	}
}

// own is a user's manifold, which claims nothing beyond Manifold.
type own struct{ geometry.Manifold }

func (own) Name() string { return "own" }

func registered(m geometry.Manifold) geometry.Registry {
	return geometry.Registry{func(int) geometry.Manifold { return m }}
}

func TestOwnManifoldNeedsNoCurvature(t *testing.T) {
	m := own{geometry.Product(sphere, sphere)}
	if err := laws.CheckRegistry(registered(m)); err != nil {
		t.Error(err)
	}
	if geometry.HasJacobi(m) || geometry.HasJacobi(geometry.Product(line, m)) || !geometry.HasJacobi(geometry.Product(line, plane)) {
		t.Error("HasJacobi does not go by the factors' curvature")
	}
}

type (
	panics       struct{ own }
	misnamed     struct{ own }
	claimsFlat   struct{ own }
	halfMass     struct{ own }
	wideNoise    struct{ own }
	stillFrame   struct{ own }
	lazyEncoding struct{ own }
)

func (panics) Exp(_, _, _ []float64)            { panic("not written yet") }
func (misnamed) Name() string                   { return "a,b" }
func (claimsFlat) SectionalCurvature() float64  { return 0 }
func (m halfMass) LogPrior(x []float64) float64 { return m.own.LogPrior(x) - math.Ln2 }

func (wideNoise) Sample(dst []float64, rng *rand.Rand) {
	for i := range dst {
		dst[i] = 1.5 * rng.NormFloat64()
	}
}

func (m stillFrame) LiftDerivative(dst, x, _, _, draw []float64) { m.Lift(dst, x, draw) }
func (lazyEncoding) Encode(dst, _, x, _ []float64)               { copy(dst, x) }

func TestFaultsAreFound(t *testing.T) {
	for want, m := range map[string]geometry.Manifold{
		"not written yet":           panics{own{geometry.Product(sphere, sphere)}},
		"not rebuilt from its name": misnamed{own{line}},
		"Jacobi fields":             claimsFlat{own{plane}},
		"mass 1":                    halfMass{own{sphere}},
		"Sample follows LogPrior":   wideNoise{own{geometry.NewEuclidean(5)}},
		"Lift has its derivative":   stillFrame{own{plane}},
		"Encode has its derivative": lazyEncoding{own{sphere}},
	} {
		if err := laws.CheckRegistry(registered(m)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%T: got %v, want %q", m, err, want)
		}
	}
}
