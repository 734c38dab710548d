package laws

import (
	"gonum.org/v1/gonum/mat"

	"github.com/rmfbench/rmfbench/geometry"
)

func jacobi(d draw) {
	if !geometry.HasJacobi(d.Manifold) {
		return
	}
	at := func(w []float64) geometry.Jacobi { return geometry.JacobiAt(d.Manifold, d.x, w) }
	arrived := func(w, z []float64) []float64 {
		_, transported := d.transport(d.x, w, z)
		return transported
	}
	for _, length := range []float64{0, 1e-6, 0.09, 0.21, 1, 4} { // both sides of the series' range, and past π
		w := scaled(length, d.v)
		y := d.of(d.Exp, d.x, w)
		d.near("OfVelocity", arrived(w, d.apply(at(w).OfVelocity, d.w)),
			d.velocity(y, func(e float64) []float64 { return d.of(d.Exp, d.x, mixed(1, w, e, d.w)) }), differenced)
		d.near("OfPoint", arrived(w, d.apply(at(w).OfPoint, d.w)), d.velocity(y, func(e float64) []float64 {
			x, transported := d.transport(d.x, scaled(e, d.w), w)
			return d.of(d.Exp, x, transported)
		}), differenced)

		// The fixed vector follows the moving end by parallel transport.
		e, change := d.direction(), d.direction()
		product := func(by float64) []float64 {
			moved := mixed(1, w, by, change)
			end, fixed := d.transport(y, d.of(d.Log, y, d.of(d.Exp, d.x, moved)), arrived(w, e))
			return []float64{d.Inner(end, fixed, arrived(moved, d.apply(at(moved).OfVelocity, d.w)))}
		}
		d.nearValue("OfVelocityGradient", d.Inner(d.x, d.of(at(w).OfVelocityGradient, d.w, e), change), slope(product)[0], differenced)

		axes, matrix := d.axes(), mat.NewDense(d.Dim(), d.Dim(), nil)
		for i := range axes {
			image := d.apply(at(w).OfVelocity, axes[i])
			for j := range axes {
				matrix.Set(i, j, d.Inner(d.x, image, axes[j]))
			}
		}
		logDeterminant, _ := mat.LogDet(matrix)
		d.nearValue("LogVolume", at(w).LogVolume(), logDeterminant, 1e-11)
	}
}

func hessian(d draw) {
	if !geometry.HasJacobi(d.Manifold) {
		return
	}
	for _, share := range []float64{0, 1e-6, 0.05, 0.9} { // of the way to y, so short of the cut locus
		w := scaled(share, d.of(d.Log, d.x, d.y))
		y := d.of(d.Exp, d.x, w)
		change := slope(func(e float64) []float64 { return d.of(d.Log, d.along(-e), y) })
		d.near("the derivative", d.apply(geometry.JacobiAt(d.Manifold, d.x, w).DistanceHessian, d.w), d.of(d.Project, d.x, change), differenced)
	}
}
