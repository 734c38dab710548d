package figures

import (
	"image/color"
	"math"
)

// The globe is seen from afar, from this longitude and latitude, with z up.
const eyeLongitude, eyeLatitude = 35 * degree, 25 * degree

var (
	sinEyeLon, cosEyeLon = math.Sincos(eyeLongitude)
	sinEyeLat, cosEyeLat = math.Sincos(eyeLatitude)
)

// facing projects a unit vector on the near (side 1) or far (side −1) half of
// the globe. One on the other half becomes NaN, and so is not drawn.
func facing(v []float64, side float64) xy {
	towards := cosEyeLon*v[0] + sinEyeLon*v[1]
	if side*(cosEyeLat*towards+sinEyeLat*v[2]) < 0 {
		return xy{math.NaN(), math.NaN()}
	}
	return xy{cosEyeLon*v[1] - sinEyeLon*v[0], cosEyeLat*v[2] - sinEyeLat*towards}
}

// rotationView shows a rotation by where it takes the three axes: its columns.
func (f factor) rotationView() view {
	colors := []color.NRGBA{vermilion, green, blue}
	frame := axis{min: -1.03, max: 1.03}
	v := view{
		// Cutting the sphere opposite the eye leaves the visible part of every line in one piece.
		panel:   panel{x: frame, y: frame, marks: graticule(-150, 210, func(p xy) xy { return facing(unitVector(p), 1) })},
		caption: []string{"A rotation is drawn as the three points to which it takes the x, y and z axes; those on the far side of the sphere are paler."},
		columns: 4, aspect: 1, edge: circle(1),
		place: func([]float64) xy { return xy{} }, // every rotation is in view
	}
	for i, c := range colors {
		v.legend = append(v.legend, key{"Rotated " + "xyz"[i:i+1] + " axis", pen{color: c, shape: dot}})
	}
	v.add = func(p *panel, c cloud) {
		for _, side := range []float64{-1, 1} {
			var axes mingled
			for i, color := range colors {
				var places []xy
				for _, row := range c.rows {
					r := f.of(row)
					places = append(places, facing([]float64{r[i], r[3+i], r[6+i]}, side))
				}
				c.color = color
				if axes = append(axes, c.dots(places)); side < 0 {
					axes[i].color.A /= 4
				}
			}
			p.marks = append(p.marks, axes)
		}
	}
	return v
}
