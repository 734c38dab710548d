package laws

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/rmfbench/rmfbench/geometry"
)

func expUndoesLog(d draw) {
	log := d.of(d.Log, d.x, d.y)
	d.near("Exp(Log)", d.of(d.Exp, d.x, log), d.y, rounding)
	d.near("Log's tangent part", d.of(d.Project, d.x, log), log, rounding)
	d.nearValue("|Log|", d.length(log), d.Distance(d.x, d.y), rounding)
	d.nearValue("the reverse distance", d.Distance(d.y, d.x), d.Distance(d.x, d.y), rounding)
}

func closePoints(d draw) {
	tiny, zero := scaled(1e-9, d.v), make([]float64, d.Ambient())
	y := d.of(d.Exp, d.x, tiny)
	d.nearValue("a distance of 1e-9", d.Distance(d.x, y), 1e-9, 1e-14)
	d.near("a Log of 1e-9", d.of(d.Log, d.x, y), tiny, 1e-14)
	d.nearValue("the distance to itself", d.Distance(d.x, d.x), 0, 0)
	d.near("Log to itself", d.of(d.Log, d.x, d.x), zero, 0)
	d.near("Exp of zero", d.of(d.Exp, d.x, zero), d.x, 1e-15)
}

func transport(d draw) {
	v := d.of(d.Log, d.x, d.y)
	y, arrival := d.transport(d.x, v, v)
	_, w := d.transport(d.x, v, d.w)
	d.near("the end", y, d.y, rounding)
	d.near("the tangent part", d.of(d.Project, y, w), w, rounding)
	d.nearValue("the inner product", d.Inner(y, arrival, w), d.Inner(d.x, v, d.w), rounding)
	d.nearValue("the length", d.Inner(y, w, w), d.Inner(d.x, d.w, d.w), rounding)
	d.near("the velocity", d.velocity(y, func(e float64) []float64 { return d.of(d.Exp, d.x, scaled(1+e, v)) }), arrival, differenced)
	_, back := d.transport(y, scaled(-1, arrival), w)
	d.near("the way back", back, d.w, 1e-11)
}

func parallel(d draw) {
	change := slope(func(e float64) []float64 {
		_, w := d.transport(d.x, scaled(1+e, d.v), d.w)
		return w
	})
	d.near("the covariant derivative", d.of(d.Project, d.of(d.Exp, d.x, d.v), change), make([]float64, d.Ambient()), differenced)
}

func basis(d draw) {
	v := d.of(d.Project, d.x, d.raw)
	rebuilt := make([]float64, d.Ambient())
	for _, axis := range d.axes() {
		d.nearValue("an axis's length", d.length(axis), 1, rounding)
		floats.AddScaled(rebuilt, d.Inner(d.x, axis, v), axis)
	}
	d.near("a tangent rebuilt from its components", rebuilt, v, rounding*max(1, d.length(v)))
}

func encode(d draw) {
	features := func(e float64) []float64 {
		dst := blank(d.Features())
		d.Encode(dst, nil, d.along(e), nil)
		return dst
	}
	values, rates := blank(d.Features()), blank(d.Features())
	d.Encode(values, rates, d.x, d.w)
	d.near("the features", values, features(0), rounding)
	d.near("their derivative", rates, slope(features), differenced)
}

func lift(d draw) {
	lifted, rawRate, derivative := d.of(d.Lift, d.x, d.raw), d.gaussian(), blank(d.Ambient())
	d.near("the tangent part", d.of(d.Project, d.x, lifted), lifted, rounding)
	d.nearValue("the adjoint", geometry.Dot(d.of(d.LiftAdjoint, d.x, d.w), d.raw), d.Inner(d.x, d.w, lifted), rounding)
	d.LiftDerivative(derivative, d.x, d.raw, d.w, rawRate)
	change := slope(func(e float64) []float64 { return d.of(d.Lift, d.along(e), mixed(1, d.raw, e, rawRate)) })
	d.near("the derivative", derivative, d.of(d.Project, d.x, change), differenced)
}

func nearest(d draw) {
	place := d.apply(d.Flatten, d.x)
	d.near("the point", d.apply(d.Nearest, place), d.x, rounding)
	y := d.apply(d.Nearest, mixed(1, place, 1/floats.Norm(d.raw, 2), d.raw))
	d.near("a point reached on the manifold", d.of(d.Exp, d.x, d.of(d.Log, d.x, y)), y, 1e-11)
}

func retract(d draw) {
	retracted := func(v []float64) []float64 {
		y := mixed(1, d.x, 1, v)
		geometry.Retract(d.Manifold, y, d.x, blank(d.Ambient()))
		return y
	}
	d.near("a point of the manifold", retracted(mixed(1, d.along(0.5), -1, d.x)), d.along(0.5), rounding)
	y := retracted(scaled(0.1, d.w))
	d.near("a point reached on the manifold", d.of(d.Exp, d.x, d.of(d.Log, d.x, y)), y, rounding)
	d.near("a step's velocity", d.velocity(d.x, func(e float64) []float64 { return retracted(scaled(e, d.w)) }), d.w, differenced)
}

func cover(d draw) {
	round, ok := d.Manifold.(geometry.Round)
	if !ok {
		return
	}
	n, radius, antipodal := round.Cover()
	p, q := blank(n), blank(n)
	round.Unit(p, d.x)
	round.Unit(q, d.y)
	angle := geometry.NewSphere(n).Distance(p, q)
	if antipodal {
		angle = min(angle, math.Pi-angle)
	}
	d.nearValue("the distance", radius*angle, d.Distance(d.x, d.y), rounding)
}

func cutLocus(d draw) {
	round, ok := d.Manifold.(geometry.Round)
	if !ok {
		return
	}
	_, radius, antipodal := round.Cover()
	reach := math.Pi * radius
	if antipodal {
		reach /= 2
	}
	y := d.of(d.Exp, d.x, scaled(reach, d.v))
	log := d.of(d.Log, d.x, y)
	d.nearValue("|Log|", d.length(log), reach, rounding)
	d.near("Log's tangent part", d.of(d.Project, d.x, log), log, rounding)
	d.near("Exp(Log)", d.of(d.Exp, d.x, log), y, rounding)
	// Rounding of 1e-16 across a gap of 1e-7 turns the direction by 1e-9.
	almost := scaled(reach-1e-7, d.v)
	d.near("Log just short of it", d.of(d.Log, d.x, d.of(d.Exp, d.x, almost)), almost, 1e-7)
}

func wholeTurns(d draw) {
	periodic, ok := d.Manifold.(geometry.Periodic)
	if !ok {
		return
	}
	turned := scaled(1, d.x)
	for i := range turned {
		turned[i] += 2 * math.Pi * math.Round(d.raw[i])
	}
	d.near("the point", d.apply(periodic.Wrap, turned), d.x, rounding)
}
