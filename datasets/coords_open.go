package datasets

import (
	"math"

	"github.com/rmfbench/rmfbench/geometry"
)

var euclidean = coords{
	name: "euclidean", manifold: "euclidean", native: true,
	stem: "x", family: "x y z tx ty tz px py pz",
	decode: func(dst, row []float64) *misfit {
		const largest = 1e18 // past it are fill values, such as netCDF's 9.97e36
		for i, v := range row {
			if dst[i] = v; math.Abs(v) > largest {
				return misfitf(i, "%g is past the limit of %g; choose larger units", v, largest)
			}
		}
		return nil
	},
	encode: same,
}

// poincare is the ball model of the hyperbolic space of curvature −1.
var poincare = coords{
	name: "poincare", manifold: "hyperbolic", extra: 1,
	stem: "x", family: "x y z",
	decode: func(dst, row []float64) *misfit {
		if square := geometry.Dot(row, row); !(square < 1) {
			return misfitf(wholeRow, "this point is %.6g from the centre, and the Poincaré ball has radius 1; check that these are the right columns", math.Sqrt(square))
		}
		geometry.Hyperbolic{}.FromBall(dst, row)
		return nil
	},
	encode: geometry.Hyperbolic{}.ToBall,
}
