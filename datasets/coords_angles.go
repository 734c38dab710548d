package datasets

import (
	"math"
	"strings"

	"github.com/rmfbench/rmfbench/geometry"
)

const (
	degree = math.Pi / 180
	// turnInRadians is a full turn, with room for rounding.
	turnInRadians = 2*math.Pi + 0.01

	angleNames = "angle torsion dihedral theta θ phi φ psi ψ omega ω alpha beta gamma delta epsilon zeta chi χ"
)

var latLon = coords{
	name: "latlon", what: "latitude and longitude", manifold: "sphere", ambient: 3, turn: 360, bounded: 1,
	roles: []string{
		"latitude lat decimallatitude",
		"longitude lon long lng decimallongitude",
	},
	hemispheres: []string{"NS", "EW"},
	decode: func(dst, row []float64) *misfit {
		lat, lon := row[0], row[1]
		if math.Abs(lat) > 90 {
			return misfitf(0, "latitude %g is past 90°; check that latitude comes before longitude", lat)
		}
		if math.Abs(lon) > 360 {
			return misfitf(1, "longitude %g is past a full turn", lon)
		}
		fromLatLon(dst, lat, lon)
		return nil
	},
	encode: func(row, x []float64) { row[0], row[1] = toLatLon(x) },
}

func fromLatLon(dst []float64, lat, lon float64) {
	sinLat, cosLat := math.Sincos(lat * degree)
	sinLon, cosLon := math.Sincos(lon * degree)
	dst[0], dst[1], dst[2] = cosLat*cosLon, cosLat*sinLon, sinLat
}

func toLatLon(x []float64) (lat, lon float64) {
	return inDegrees(math.Atan2(x[2], math.Hypot(x[0], x[1]))), inDegrees(math.Atan2(x[1], x[0]))
}

var (
	raDecDegrees = raDec("degrees", 360, "")
	raDecHours   = raDec("hours", 24, `; if it is in degrees, write coords = "radec-degrees"`)
)

// raDec is right ascension, of which turn is a full turn, then declination in degrees.
func raDec(unit string, turn float64, advice string) coords {
	return coords{
		name: "radec-" + unit, what: "right ascension and declination", manifold: "sphere", ambient: 3, turn: turn, bounded: 2,
		roles: []string{"ra rightascension raj2000 raicrs radeg", "dec de decl declination dej2000 decj2000 deicrs decdeg dedeg"},
		decode: func(dst, row []float64) *misfit {
			ra, dec := row[0], row[1]
			if math.Abs(dec) > 90 {
				return misfitf(1, "declination %g is past 90°; check that right ascension comes first", dec)
			}
			if math.Abs(ra) > turn {
				return misfitf(0, "right ascension %g is past a full turn%s", ra, advice)
			}
			fromLatLon(dst, dec, ra*360/turn)
			return nil
		},
		encode: func(row, x []float64) {
			dec, ra := toLatLon(x)
			row[0], row[1] = unsigned(ra*turn/360, turn), dec
		},
	}
}

func (c *coords) isSky() bool { return strings.HasPrefix(c.name, "radec") }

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
	stem: "angle", family: angleNames, turn: 360,
	decode: func(dst, row []float64) *misfit {
		for i, angle := range row {
			if math.Abs(angle) == 360 {
				angle = 0
			}
			dst[i] = angle * degree
		}
		geometry.Torus{}.Wrap(dst, dst)
		return withinTurn(row, 360)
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
				return misfitf(i, "%g radians is past a full turn; wrap the angles, or if they are degrees write coords = \"degrees\"", angle)
			}
		}
		geometry.Torus{}.Wrap(dst, row)
		return nil
	},
	encode: same,
}

func withinTurn(angles []float64, turn float64) *misfit {
	for i, angle := range angles {
		if math.Abs(angle) > turn {
			return misfitf(i, "%g is past a full turn of %.6g; wrap the angles, or set period", angle, turn)
		}
	}
	return nil
}

// withPeriod is c, which is in degrees, in the unit of which period is a full turn.
func (c coords) withPeriod(period float64) *coords {
	const rounding = 1.003 // allows 6.3 radians, and day 366
	decode, encode := c.decode, c.encode
	c.turn, c.period = period, period
	c.decode = func(dst, row []float64) *misfit {
		scaled := make([]float64, len(row))
		for i, v := range row {
			if scaled[i] = math.Mod(v, period) * 360 / period; math.Abs(v) > rounding*period {
				return withinTurn(row, period)
			}
		}
		return decode(dst, scaled)
	}
	c.encode = func(row, x []float64) {
		encode(row, x)
		for i, v := range row {
			row[i] = tidy(v/360*period, period)
		}
	}
	return &c
}

// unsigned brings an angle within half a turn of 0 into [0, turn).
func unsigned(angle, turn float64) float64 {
	if angle < 0 {
		angle += turn
	}
	return math.Mod(tidy(angle, turn), turn)
}

func inDegrees(angle float64) float64 { return tidy(angle/degree, 360) }

// tidy keeps the decimals that fifteen digits of size have, so that 31.1° is
// written as it was read and not as 31.099999999999998.
func tidy(v, size float64) float64 {
	scale := math.Pow10(14 - int(max(math.Floor(math.Log10(size)), -290)))
	return math.Round(v*scale) / scale
}
