package geometry

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

func TestProductListsItsFactors(t *testing.T) {
	m := Product(NewTorus(1), Product(NewTorus(2), SO3{}), NewHyperbolic(3), NewTorus(1))
	want := []Factor{{NewTorus(3), 0, 3}, {SO3{}, 3, 12}, {NewHyperbolic(3), 12, 15}, {NewTorus(1), 15, 16}}
	if got := Factors(m); !reflect.DeepEqual(got, want) {
		t.Errorf("the factors are %v, want %v", got, want)
	}
	if got := fmt.Sprintln(m.Name(), m.Ambient(), m.Dim(), m.Features()); got != "torus:3,so3:9,hyperbolic:3,torus:1 16 9 19\n" {
		t.Error("the name and sizes are", got)
	}
	if rebuilt, err := BuiltIn().New(m.Name(), m.Ambient()); !reflect.DeepEqual(rebuilt, m) {
		t.Error("its name rebuilds", rebuilt, err)
	}
}

func TestProductOfTwoCirclesIsTheTorus(t *testing.T) {
	torus := NewTorus(2)
	if m := Product(NewTorus(1), NewTorus(1)); m != torus {
		t.Errorf("the product of two angles is %v", m)
	}
	// As unit vectors they stay a product, which must be isometric to the torus.
	circles, rng := Product(NewSphere(2), NewSphere(2)), rand.New(rand.NewPCG(4, 4))
	point := func(x []float64) []float64 {
		return []float64{math.Cos(x[0]), math.Sin(x[0]), math.Cos(x[1]), math.Sin(x[1])}
	}
	tangent := func(x, v []float64) []float64 {
		p := point(x)
		return []float64{-p[1] * v[0], p[0] * v[0], -p[3] * v[1], p[2] * v[1]}
	}
	for range 100 {
		x, y, w := make([]float64, 2), make([]float64, 2), []float64{rng.NormFloat64(), rng.NormFloat64()}
		torus.Sample(x, rng)
		torus.Sample(y, rng)
		p, log := point(x), of(torus.Log, x, y)
		near(t, "Log", of(circles.Log, p, point(y)), tangent(x, log), rounding)
		near(t, "Exp", of(circles.Exp, p, tangent(x, w)), point(of(torus.Exp, x, w)), rounding)
		near(t, "transport", transported(circles, p, tangent(x, log), tangent(x, w)), tangent(y, w), rounding)
		nearValue(t, "the distance", circles.Distance(p, point(y)), torus.Distance(x, y), rounding)
		nearValue(t, "the prior", circles.LogPrior(p), torus.LogPrior(x), rounding)
	}
}

func TestRegistryExplainsWhatItRefuses(t *testing.T) {
	registry := append(BuiltIn(), func(n int) Manifold { return NewTorus(n) })
	for name, want := range map[string]string{
		"cube":                 "choose from [sphere",
		"so3":                  "try 9",
		"torus":                "two manifolds are registered",
		"sphere:3,cube:1":      `unknown manifold "cube"`,
		"sphere:3,euclidean":   "needs a name and a number",
		"sphere:3,":            "needs a name and a number",
		"sphere:1,sphere:3":    "try 2",
		"sphere:5,sphere:-1":   "try 2",
		"sphere:3,euclidean:2": "try 5",
	} {
		if _, err := registry.New(name, 4); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", name, err, want)
		}
	}
}

func TestTrainingOperationsAllocateNothing(t *testing.T) {
	m := Product(NewSphere(3), NewTorus(2), SO3{}, NewEuclidean(2), NewHyperbolic(4))
	vector := func() []float64 { return make([]float64, m.Ambient()) }
	x, y, v, a, b, rng := vector(), vector(), vector(), vector(), vector(), rand.New(rand.NewPCG(5, 5))
	features, rates, basis := make([]float64, m.Features()), make([]float64, m.Features()), make([]float64, m.Dim()*m.Ambient())
	if n := testing.AllocsPerRun(10, func() {
		m.Sample(x, rng)
		m.Sample(y, rng)
		m.Log(v, x, y)
		m.Exp(a, x, v)
		m.Transport(a, b, x, v, v)
		m.Project(a, x, y)
		m.Basis(basis, x)
		m.Encode(features, rates, x, v)
		m.Lift(a, x, y)
		m.LiftDerivative(a, x, y, v, y)
		m.LiftAdjoint(a, x, v)
		j := JacobiAt(m, x, v)
		j.OfVelocity(a, v)
		j.OfPoint(a, v)
		j.OfVelocityGradient(a, v, v)
		j.DistanceHessian(a, v)
		a[0] = j.LogVolume() + m.Inner(x, v, v) + m.Distance(x, y) + m.LogPrior(x)
		Retract(m, y, x, a)
	}); n != 0 {
		t.Errorf("%g allocations", n)
	}
}
