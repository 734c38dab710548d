package geometry

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// A draw is two random points, two tangents at the first, and ambient vectors.
type draw struct {
	Manifold
	t                    *testing.T
	x, y, v, w, raw, any []float64
}

func (d draw) vector() []float64 { return make([]float64, d.Ambient()) }

func (d draw) of(op func(dst, a, b []float64), a, b []float64) []float64 {
	dst := d.vector()
	op(dst, a, b)
	return dst
}

func (d draw) carry(x, v, w []float64) (y, carried []float64) {
	y, carried = d.vector(), d.vector()
	d.Carry(y, carried, x, v, w)
	return y, carried
}

func (d draw) inner(a, b []float64) float64 { return d.Metric() * Dot(a, b) }

func mixed(p float64, a []float64, q float64, b []float64) []float64 {
	dst := make([]float64, len(a))
	combine(dst, p, a, q, b)
	return dst
}

func scaled(p float64, a []float64) []float64 { return mixed(p, a, 0, a) }

func near(t *testing.T, what string, got, want []float64, bound float64) {
	t.Helper()
	if diff := floats.Distance(got, want, 2); !(diff <= bound) {
		t.Fatalf("%s is off by %g\n got %v\nwant %v", what, diff, got, want)
	}
}

func nearValue(t *testing.T, what string, got, want, bound float64) {
	t.Helper()
	near(t, what, []float64{got}, []float64{want}, bound)
}

// forAll checks a law on every registered manifold, in several dimensions.
func forAll(t *testing.T, law func(draw)) {
	for _, name := range Names()[:4] {
		for _, ambient := range []int{1, 2, 3, 7, 9, 64} {
			m, err := New(name, ambient)
			if err != nil {
				continue
			}
			t.Run(fmt.Sprint(name, ambient), func(t *testing.T) {
				rng := rand.New(rand.NewPCG(1, uint64(ambient)))
				for range 50 {
					d := draw{Manifold: m, t: t}
					d.x, d.y, d.raw, d.any = d.vector(), d.vector(), d.vector(), d.vector()
					m.Sample(d.x, rng)
					m.Sample(d.y, rng)
					NewEuclidean(ambient).Sample(d.raw, rng)
					NewEuclidean(ambient).Sample(d.any, rng)
					d.v, d.w = d.of(m.Project, d.x, d.raw), d.of(m.Project, d.x, d.any)
					law(d)
				}
			})
		}
	}
}

const (
	rounding = 1e-12
	// A central difference of this step is good to about step² and 1e-16/step.
	step, differenced = 1e-5, 1e-6
)

func TestExpUndoesLog(t *testing.T) {
	forAll(t, func(d draw) {
		log := d.of(d.Log, d.x, d.y)
		near(d.t, "Exp(Log)", d.of(d.Exp, d.x, log), d.y, rounding)
		near(d.t, "Log's tangent part", d.of(d.Project, d.x, log), log, rounding)
		nearValue(d.t, "|Log|", math.Sqrt(d.inner(log, log)), d.Distance(d.x, d.y), rounding)
		nearValue(d.t, "the reverse distance", d.Distance(d.y, d.x), d.Distance(d.x, d.y), rounding)
	})
}

func TestClosePointsKeepTheirDistance(t *testing.T) {
	forAll(t, func(d draw) {
		tiny := scaled(1e-9/math.Sqrt(d.inner(d.v, d.v)), d.v)
		y := d.of(d.Exp, d.x, tiny)
		nearValue(d.t, "a distance of 1e-9", d.Distance(d.x, y), 1e-9, 1e-14)
		near(d.t, "a Log of 1e-9", d.of(d.Log, d.x, y), tiny, 1e-14)
		nearValue(d.t, "the distance to itself", d.Distance(d.x, d.x), 0, 0)
		near(d.t, "Log to itself", d.of(d.Log, d.x, d.x), d.vector(), 0)
		near(d.t, "Exp of zero", d.of(d.Exp, d.x, d.vector()), d.x, 1e-15)
	})
}

func TestLogAtTheCutLocus(t *testing.T) {
	forAll(t, func(d draw) {
		if _, round := d.Manifold.(Round); !round {
			return
		}
		unit := scaled(1/math.Sqrt(d.inner(d.v, d.v)), d.v)
		opposites := [][]float64{d.of(d.Exp, d.x, scaled(math.Pi, unit))}
		if d.Name() == "sphere" {
			opposites = append(opposites, scaled(-1, d.x))
		}
		for _, y := range opposites {
			log := d.of(d.Log, d.x, y)
			nearValue(d.t, "|Log|", math.Sqrt(d.inner(log, log)), math.Pi, rounding)
			near(d.t, "Log's tangent part", d.of(d.Project, d.x, log), log, rounding)
			near(d.t, "Exp(Log)", d.of(d.Exp, d.x, log), y, rounding)
		}
		// Rounding of 1e-16 across a gap of 1e-7 turns the direction by 1e-9.
		almost := scaled(math.Pi-1e-7, unit)
		near(d.t, "Log just short of it", d.of(d.Log, d.x, d.of(d.Exp, d.x, almost)), almost, 1e-7)
	})
}

func TestCarryIsAnIsometryThatFollowsTheGeodesic(t *testing.T) {
	forAll(t, func(d draw) {
		y, v := d.carry(d.x, d.v, d.v)
		_, w := d.carry(d.x, d.v, d.w)
		near(d.t, "the end", y, d.of(d.Exp, d.x, d.v), rounding)
		near(d.t, "the tangent part", d.of(d.Project, y, w), w, rounding)
		nearValue(d.t, "the inner product", d.inner(v, w), d.inner(d.v, d.w), rounding)
		nearValue(d.t, "the length", d.inner(w, w), d.inner(d.w, d.w), rounding)
		near(d.t, "the velocity", d.rate(y, func(e float64) []float64 { return d.of(d.Exp, d.x, scaled(1+e, d.v)) }), v, differenced)
		_, back := d.carry(y, scaled(-1, v), w)
		near(d.t, "the way back", back, d.w, 1e-11)
	})
}

// rate is the velocity at y of a curve through it.
func (d draw) rate(y []float64, curve func(float64) []float64) []float64 {
	return mixed(0.5/step, d.of(d.Log, y, curve(step)), -0.5/step, d.of(d.Log, y, curve(-step)))
}

func TestBasisIsOrthonormal(t *testing.T) {
	forAll(t, func(d draw) {
		n, basis := d.Ambient(), make([]float64, d.Dim()*d.Ambient())
		d.Basis(basis, d.x)
		rebuilt := d.vector()
		for i := range d.Dim() {
			axis := basis[i*n : (i+1)*n]
			nearValue(d.t, "an axis's length", d.inner(axis, axis), 1, rounding)
			floats.AddScaled(rebuilt, d.inner(axis, d.v), axis)
		}
		near(d.t, "a tangent rebuilt from its components", rebuilt, d.v, rounding)
	})
}

func TestLiftHasItsDerivativeAndAdjoint(t *testing.T) {
	forAll(t, func(d draw) {
		lifted := d.of(d.Lift, d.x, d.raw)
		near(d.t, "the tangent part", d.of(d.Project, d.x, lifted), lifted, rounding)
		nearValue(d.t, "the adjoint", Dot(d.of(d.LiftAdjoint, d.x, d.w), d.raw), d.inner(d.w, lifted), rounding)
		moved := func(e float64) []float64 {
			return d.of(d.Lift, d.of(d.Exp, d.x, scaled(e, d.w)), mixed(1, d.raw, e, d.y))
		}
		got := d.vector()
		d.LiftDerivative(got, d.x, d.raw, d.w, d.y)
		near(d.t, "the derivative", got, d.of(d.Project, d.x, mixed(0.5/step, moved(step), -0.5/step, moved(-step))), differenced)
	})
}

func TestNearestUndoesFlatten(t *testing.T) {
	forAll(t, func(d draw) {
		flat, back, nearest := d.vector(), d.vector(), d.vector()
		d.Flatten(flat, d.x)
		d.Nearest(back, flat)
		near(d.t, "the point", back, d.x, rounding)
		d.Nearest(nearest, d.raw)
		near(d.t, "a point reached on the manifold", d.of(d.Exp, d.x, d.of(d.Log, d.x, nearest)), nearest, 1e-11)
	})
}

func TestCoverKeepsDistances(t *testing.T) {
	forAll(t, func(d draw) {
		round, ok := d.Manifold.(Round)
		if !ok {
			return
		}
		n, radius, antipodal := round.Cover()
		p, q := make([]float64, n), make([]float64, n)
		round.Unit(p, d.x)
		round.Unit(q, d.y)
		angle := NewSphere(n).Distance(p, q)
		if antipodal {
			angle = min(angle, math.Pi-angle)
		}
		nearValue(d.t, "the distance", radius*angle, d.Distance(d.x, d.y), rounding)
	})
}

func TestJacobiIsTheDerivativeOfExp(t *testing.T) {
	forAll(t, func(d draw) {
		for _, size := range []float64{0, 1e-6, 0.09, 0.21, 1, 4} { // both sides of the series' range, and past π
			w := scaled(size/math.Sqrt(d.inner(d.v, d.v)), d.v)
			arrived := func(w []float64, op func(Jacobi, []float64, []float64)) []float64 {
				at := d.vector()
				op(NewJacobi(d.Manifold, w), at, d.w)
				_, carried := d.carry(d.x, w, at)
				return carried
			}
			y := d.of(d.Exp, d.x, w)
			near(d.t, "OfVelocity", arrived(w, Jacobi.OfVelocity),
				d.rate(y, func(e float64) []float64 { return d.of(d.Exp, d.x, mixed(1, w, e, d.w)) }), differenced)
			near(d.t, "OfPoint", arrived(w, Jacobi.OfPoint), d.rate(y, func(e float64) []float64 {
				x, carried := d.carry(d.x, scaled(e, d.w), w)
				return d.of(d.Exp, x, carried)
			}), differenced)

			e, change, gradient := d.of(d.Log, d.x, d.y), d.of(d.Project, d.x, d.y), d.vector()
			_, fixed := d.carry(d.x, w, e)
			product := func(by float64) float64 { return d.inner(fixed, arrived(mixed(1, w, by, change), Jacobi.OfVelocity)) }
			NewJacobi(d.Manifold, w).Bend(gradient, d.w, e)
			nearValue(d.t, "Bend", d.inner(gradient, change), (product(step)-product(-step))/(2*step), differenced)
		}
	})
}
