// Package laws checks that a manifold's operations agree with one another. Call it
// from a test of your own manifold:
//
//	if err := laws.CheckRegistry(registry); err != nil {
//		t.Fatal(err)
//	}
package laws

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/rmfbench/rmfbench/geometry"
)

// CheckRegistry checks every registered manifold, at the sizes that it has nearest
// to several from 1 to 64, and that the registry rebuilds it alone and in a product.
func CheckRegistry(registry geometry.Registry) error {
	var faults []error
	for _, build := range registry {
		checked := map[int]bool{}
		for _, size := range []int{1, 2, 3, 4, 7, 64} {
			if m := build(size); !checked[m.Ambient()] {
				checked[m.Ambient()] = true
				faults = append(faults, Check(m), rebuilds(registry, m), rebuilds(registry, geometry.Product(m, m)))
			}
		}
	}
	return errors.Join(faults...)
}

func rebuilds(registry geometry.Registry, m geometry.Manifold) error {
	if _, err := registry.New(m.Name(), m.Ambient()); err != nil {
		return fmt.Errorf("%s is not rebuilt from its name: %w", m.Name(), err)
	}
	return nil
}

// Check tries each law on seeded random points of m, and reports those that fail or
// panic. The laws of Round, Periodic and ConstantCurvature apply where m claims them.
func Check(m geometry.Manifold) error {
	var faults []error
	for _, law := range []struct {
		name  string
		draws int
		check func(draw)
	}{
		{"Exp undoes Log", 50, expUndoesLog},
		{"close points keep their distance", 50, closePoints},
		{"Transport is an isometry along the geodesic", 50, transport},
		{"Transport is parallel", 50, parallel},
		{"Basis is orthonormal", 10, basis},
		{"Encode has its derivative", 50, encode},
		{"Lift has its derivative and adjoint", 50, lift},
		{"Nearest undoes Flatten", 50, nearest},
		{"Retract returns to the manifold", 50, retract},
		{"Sample follows LogPrior", 1, sampleFollowsDensity},
		{"the prior has mass 1", 1, unitMass},
		{"the cover keeps distances", 50, cover},
		{"Log works at the cut locus", 50, cutLocus},
		{"Wrap undoes whole turns", 50, wholeTurns},
		{"Jacobi fields are the derivatives of Exp", 10, jacobi},
		{"DistanceHessian is the derivative of Log", 20, hessian},
	} {
		if fault := try(m, law.draws, law.check); fault != nil {
			faults = append(faults, fmt.Errorf("%s of %d coordinates breaks the law %q: %v", m.Name(), m.Ambient(), law.name, fault))
		}
	}
	return errors.Join(faults...)
}

// try returns the first panic, which is also how a law fails.
func try(m geometry.Manifold, draws int, law func(draw)) (fault any) {
	defer func() { fault = recover() }()
	rng := rand.New(rand.NewPCG(1, uint64(m.Ambient())))
	for range draws {
		d := draw{Manifold: m, rng: rng}
		d.x, d.y, d.raw = d.point(), d.point(), d.gaussian()
		d.v, d.w = d.direction(), scaled(0.5+rng.Float64(), d.direction())
		d.size = max(1, floats.Norm(d.x, math.Inf(1))) * max(1, floats.Norm(d.y, math.Inf(1)))
		law(d)
	}
	return nil
}

// A draw is two points, two tangents at the first, of which v has length 1, and an ambient vector.
type draw struct {
	geometry.Manifold
	rng             *rand.Rand
	x, y, v, w, raw []float64
	size            float64 // of the points' coordinates, with which rounding errors grow
}

const (
	rounding = 1e-12
	// A central difference of this step is good to about step² and 1e-16/step.
	step, differenced = 1e-5, 1e-6
)

// blank is a destination in which any coordinate that is left unwritten shows.
func blank(n int) []float64 { return slices.Repeat([]float64{math.NaN()}, n) }

func (d draw) point() []float64 {
	x := blank(d.Ambient())
	d.Sample(x, d.rng)
	return x
}

func (d draw) gaussian() []float64 {
	raw := blank(d.Ambient())
	geometry.Euclidean{}.Sample(raw, d.rng)
	return raw
}

// direction is a tangent at x of length 1, all being equally likely.
func (d draw) direction() []float64 {
	v := make([]float64, d.Ambient())
	for _, axis := range d.axes() {
		floats.AddScaled(v, d.rng.NormFloat64(), axis)
	}
	return scaled(1/d.length(v), v)
}

func (d draw) axes() [][]float64 {
	axes := blank(d.Dim() * d.Ambient())
	d.Basis(axes, d.x)
	return slices.Collect(slices.Chunk(axes, d.Ambient()))
}

func (d draw) length(v []float64) float64 { return math.Sqrt(d.Inner(d.x, v, v)) }

func (d draw) of(op func(dst, a, b []float64), a, b []float64) []float64 {
	dst := blank(d.Ambient())
	op(dst, a, b)
	return dst
}

func (d draw) apply(op func(dst, a []float64), a []float64) []float64 {
	dst := blank(d.Ambient())
	op(dst, a)
	return dst
}

// along is the point that x reaches along w in that time.
func (d draw) along(time float64) []float64 { return d.of(d.Exp, d.x, scaled(time, d.w)) }

func (d draw) transport(x, v, w []float64) (y, transported []float64) {
	y, transported = blank(d.Ambient()), blank(d.Ambient())
	d.Transport(y, transported, x, v, w)
	return y, transported
}

// slope is the derivative of f at 0.
func slope(f func(float64) []float64) []float64 { return mixed(0.5/step, f(step), -0.5/step, f(-step)) }

// velocity is that of a curve through y at time 0. Unlike slope, it minds no wrapped angle.
func (d draw) velocity(y []float64, curve func(float64) []float64) []float64 {
	return slope(func(e float64) []float64 { return d.of(d.Log, y, curve(e)) })
}

func mixed(p float64, a []float64, q float64, b []float64) []float64 {
	return floats.AddScaledTo(make([]float64, len(a)), scaled(p, a), q, b)
}

func scaled(p float64, a []float64) []float64 { return floats.ScaleTo(make([]float64, len(a)), p, a) }

func (d draw) near(what string, got, want []float64, bound float64) {
	within(what, got, want, bound*d.size)
}

func (d draw) nearValue(what string, got, want, bound float64) {
	d.near(what, []float64{got}, []float64{want}, bound)
}

func within(what string, got, want []float64, bound float64) {
	if diff := floats.Distance(got, want, 2); !(diff <= bound) {
		panic(fmt.Sprintf("%s is off by %g\n got %v\nwant %v", what, diff, got, want))
	}
}
