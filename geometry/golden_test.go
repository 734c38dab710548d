package geometry

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"gonum.org/v1/gonum/floats"
)

type goldenCase struct {
	Manifold    string
	X, Y, V     [][]float64
	Exp         [][]float64 `json:"exp_x_v"`
	Log         [][]float64 `json:"log_x_y"`
	Transported [][]float64 `json:"v_transported_to_y"`
	Ball        [][]float64 `json:"ball_x"`
	Distance    []float64
}

type goldenFile struct {
	Cases, Far []goldenCase
	Edges      []struct {
		Rotation []float64
		Vector   []float64 `json:"rotation_vector"`
	} `json:"so3_log_from_identity"`
}

func readGolden(t *testing.T, name string) (golden goldenFile) {
	text, err := os.ReadFile("../testdata/golden/" + name)
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text, &golden); err != nil || len(golden.Cases) == 0 || len(golden.Edges)+len(golden.Far) == 0 {
		t.Fatal("no golden values:", err)
	}
	return golden
}

func of(op func(dst, a, b []float64), a, b []float64) []float64 {
	dst := make([]float64, len(a))
	op(dst, a, b)
	return dst
}

func transported(m Manifold, x, v, w []float64) []float64 {
	y, dst := make([]float64, len(x)), make([]float64, len(x))
	m.Transport(y, dst, x, v, w)
	return dst
}

func near(t *testing.T, what string, got, want []float64, bound float64) {
	t.Helper()
	if diff := floats.Distance(got, want, 2); !(diff <= bound) {
		t.Errorf("%s is off by %g\n got %v\nwant %v", what, diff, got, want)
	}
}

func nearValue(t *testing.T, what string, got, want, bound float64) {
	t.Helper()
	near(t, what, []float64{got}, []float64{want}, bound)
}

const goldenBound, rounding = 1e-9, 1e-12

func TestGoldenValues(t *testing.T) {
	for _, c := range append(readGolden(t, "geometry.json").Cases, readGolden(t, "hyperbolic.json").Cases...) {
		m, err := BuiltIn().New(c.Manifold, len(c.X[0]))
		if err != nil {
			t.Fatal(err)
		}
		for i, x := range c.X {
			log := of(m.Log, x, c.Y[i])
			near(t, c.Manifold+" Exp", of(m.Exp, x, c.V[i]), c.Exp[i], goldenBound)
			near(t, c.Manifold+" Log", log, c.Log[i], goldenBound)
			near(t, c.Manifold+" transport", transported(m, x, log, c.V[i]), c.Transported[i], goldenBound)
			nearValue(t, c.Manifold+" distance", m.Distance(x, c.Y[i]), c.Distance[i], goldenBound)
		}
	}
}

func TestRotationVectorsNearNoTurnAndAHalfTurn(t *testing.T) {
	for _, edge := range readGolden(t, "geometry.json").Edges {
		log := of(SO3{}.Log, []float64{1, 0, 0, 0, 1, 0, 0, 0, 1}, edge.Rotation)
		near(t, "a rotation vector", []float64{log[7], log[2], log[3]}, edge.Vector, goldenBound*norm(edge.Vector))
	}
}

func TestLogOfAnExactAntipode(t *testing.T) {
	for _, x := range [][]float64{{0, 1}, {-1, 0, 0}, {0.6, 0, -0.8}} {
		m, y := NewSphere(len(x)), floats.ScaleTo(make([]float64, len(x)), -1, x)
		log := of(m.Log, x, y)
		nearValue(t, "|Log|", norm(log), math.Pi, rounding)
		near(t, "Exp(Log)", of(m.Exp, x, log), y, rounding)
	}
}

func TestDistanceHessianIsCappedBeforeTheAntipode(t *testing.T) {
	for _, angle := range []float64{widestAngle, math.Pi, 4} {
		got := make([]float64, 3)
		JacobiAt(NewSphere(3), []float64{1, 0, 0}, []float64{0, angle, 0}).DistanceHessian(got, []float64{0, 1, 1})
		near(t, "the Hessian", got, []float64{0, 1, -21.045757654}, 1e-8)
	}
}

func TestPriors(t *testing.T) {
	nearValue(t, "the log area of S²", -NewSphere(3).LogPrior(nil), 2.531024, 1e-6)
	nearValue(t, "the log length of the circle", NewSphere(2).LogPrior(nil), NewTorus(1).LogPrior(nil), rounding)

	const draws = 100_000
	for _, c := range []struct {
		Manifold
		meanDistance float64
	}{{SO3{}, 2.207416}, {NewSphere(3), math.Pi / 2}, {NewTorus(1), math.Pi / 2}} {
		rng, sum := rand.New(rand.NewPCG(2, 2)), 0.0
		from, x := make([]float64, c.Ambient()), make([]float64, c.Ambient())
		c.Sample(from, rng)
		for range draws {
			c.Sample(x, rng)
			sum += c.Distance(from, x)
		}
		// Distances have a spread below 1, so this is four standard errors.
		nearValue(t, c.Name()+"'s mean distance", sum/draws, c.meanDistance, 4/math.Sqrt(draws))
	}
}

func TestWrapStaysBelowAFullTurn(t *testing.T) {
	for _, angle := range []float64{-1e-20, -1e-16, fullTurn, -fullTurn, 7 * fullTurn, math.Nextafter(fullTurn, 0)} {
		if got := wrap(angle); !(got >= 0 && got < fullTurn) {
			t.Errorf("wrap(%g) = %g", angle, got)
		}
	}
	if !math.IsNaN(wrap(math.NaN())) {
		t.Error("wrap hides NaN")
	}
}
