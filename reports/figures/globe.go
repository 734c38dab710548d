package figures

import (
	"math"

	"gonum.org/v1/plot"
)

// The globe is seen from afar, from this longitude and latitude, with z up.
const eyeLongitude, eyeLatitude = 35 * degree, 25 * degree

var (
	sinEyeLon, cosEyeLon = math.Sincos(eyeLongitude)
	sinEyeLat, cosEyeLat = math.Sincos(eyeLatitude)
)

// facing projects a unit vector on the near (side 1) or far (side −1) half of
// the globe. One on the other half becomes NaN, and so is not drawn.
func facing(v [3]float64, side float64) xy {
	towards := cosEyeLon*v[0] + sinEyeLon*v[1]
	if side*(cosEyeLat*towards+sinEyeLat*v[2]) < 0 {
		return xy{math.NaN(), math.NaN()}
	}
	return xy{cosEyeLon*v[1] - sinEyeLon*v[0], cosEyeLat*v[2] - sinEyeLat*towards}
}

// globe is the outline of the unit sphere and the grid on its near half.
func globe() []plot.Plotter {
	// Cutting the sphere opposite the eye leaves the visible part of every line in one piece.
	marks := graticule(-150, 210, func(p xy) xy {
		sinLon, cosLon := math.Sincos(p.x * degree)
		sinLat, cosLat := math.Sincos(p.y * degree)
		return facing([3]float64{cosLat * cosLon, cosLat * sinLon, sinLat}, 1)
	})
	edge := project([]xy{{0, 0}, {360, 0}}, func(p xy) xy { return xy{math.Cos(p.x * degree), math.Sin(p.x * degree)} })
	return append(marks, shape{rings: [][]xy{edge}, outline: pen{color: grey, width: 0.5}})
}
