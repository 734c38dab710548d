package datasets

import (
	"math"

	"github.com/rmfbench/rmfbench/geometry"
)

const (
	degree = math.Pi / 180
	// turnInRadians is a full turn, with room for rounding.
	turnInRadians = 2*math.Pi + 0.01

	angleNames = "angle torsion dihedral theta θ phi φ psi ψ omega ω alpha beta gamma delta epsilon zeta chi χ"
)

var latLon = coords{
	name: "latlon", manifold: "sphere", ambient: 3,
	roles: []string{
		"latitude lat decimallatitude",
		"longitude lon long lng decimallongitude",
	},
	hemispheres: []string{"NS", "EW"},
	ifRadians:   []float64{turnInRadians / 4, turnInRadians},
	decode: func(dst, row []float64) *misfit {
		lat, lon := row[0], row[1]
		if math.Abs(lat) > 90 {
			return misfitf(0, "latitude %g is past 90°; check that latitude comes before longitude", lat)
		}
		if math.Abs(lon) > 360 {
			return misfitf(1, "longitude %g is past a full turn", lon)
		}
		sinLat, cosLat := math.Sincos(lat * degree)
		sinLon, cosLon := math.Sincos(lon * degree)
		dst[0], dst[1], dst[2] = cosLat*cosLon, cosLat*sinLon, sinLat
		return nil
	},
	encode: func(row, x []float64) {
		row[0] = inDegrees(math.Atan2(x[2], math.Hypot(x[0], x[1])))
		row[1] = inDegrees(math.Atan2(x[1], x[0]))
	},
}

var unitVector = coords{
	name: "unit-vector", manifold: "sphere", native: true,
	stem: "x", family: "x y z nx ny nz ux uy uz vx vy vz",
	decode: func(dst, row []float64) *misfit {
		length, bad := unitLength(row, "vector")
		for i, v := range row {
			dst[i] = v / length
		}
		return bad
	},
	encode: same,
}

// degrees are written from −180 to 180, as torsion angles usually are.
var degrees = coords{
	name: "degrees", manifold: "torus",
	stem: "angle", family: angleNames,
	ifRadians: []float64{turnInRadians},
	decode: func(dst, row []float64) *misfit {
		for i, angle := range row {
			if math.Abs(angle) > 360 {
				return misfitf(i, "%g° is past a full turn; wrap the angles", angle)
			}
			if math.Abs(angle) == 360 {
				angle = 0
			}
			dst[i] = angle * degree
		}
		geometry.Torus{}.Wrap(dst, dst)
		return nil
	},
	encode: func(row, x []float64) {
		for i, angle := range x {
			if angle > math.Pi {
				angle -= 2 * math.Pi
			}
			row[i] = inDegrees(angle)
		}
	},
}

var radians = coords{
	name: "radians", manifold: "torus", native: true,
	stem: "angle", family: angleNames,
	decode: func(dst, row []float64) *misfit {
		for i, angle := range row {
			if math.Abs(angle) > turnInRadians {
				return misfitf(i, "%g radians is past a full turn; wrap the angles, or use the coords \"degrees\" if they are degrees", angle)
			}
		}
		geometry.Torus{}.Wrap(dst, row)
		return nil
	},
	encode: same,
}

// inDegrees keeps twelve decimals, so that 31.1° is written as it was read and
// not as 31.099999999999998.
func inDegrees(angle float64) float64 { return math.Round(angle/degree*1e12) / 1e12 }
