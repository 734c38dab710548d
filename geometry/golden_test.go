package geometry

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"testing"
)

func TestGoldenValues(t *testing.T) {
	var golden struct {
		Cases []struct {
			Manifold    string
			X, Y, V     [][]float64
			Exp         [][]float64 `json:"exp_x_v"`
			Log         [][]float64 `json:"log_x_y"`
			Transported [][]float64 `json:"v_transported_to_y"`
			Distance    []float64
		}
		Edges []struct {
			Rotation []float64
			Vector   []float64 `json:"rotation_vector"`
		} `json:"so3_log_from_identity"`
	}
	text, err := os.ReadFile("../testdata/golden/geometry.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text, &golden); err != nil || len(golden.Cases) == 0 || len(golden.Edges) == 0 {
		t.Fatal("no golden values:", err)
	}
	const bound = 1e-9
	for _, c := range golden.Cases {
		m, err := New(c.Manifold, len(c.X[0]))
		if err != nil {
			t.Fatal(err)
		}
		d := draw{Manifold: m}
		for i, x := range c.X {
			log := d.of(m.Log, x, c.Y[i])
			_, transported := d.carry(x, log, c.V[i])
			near(t, c.Manifold+" Exp", d.of(m.Exp, x, c.V[i]), c.Exp[i], bound)
			near(t, c.Manifold+" Log", log, c.Log[i], bound)
			near(t, c.Manifold+" transport", transported, c.Transported[i], bound)
			nearValue(t, c.Manifold+" distance", m.Distance(x, c.Y[i]), c.Distance[i], bound)
		}
	}
	for _, edge := range golden.Edges {
		log := draw{Manifold: SO3{}}.of(SO3{}.Log, []float64{1, 0, 0, 0, 1, 0, 0, 0, 1}, edge.Rotation)
		near(t, "a rotation vector", []float64{log[7], log[2], log[3]}, edge.Vector, bound*norm(edge.Vector))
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
