package figures

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot"

	"github.com/rmfbench/rmfbench/geometry"
)

// Lengths on the unit sphere.
const (
	widestRegion = 1.5 // about 90°
	// The coastlines are good to some tens of kilometres, which a narrower map would show.
	narrowestCoast = 1000 / earthRadius
	earthRadius    = 6371.0 // km
)

// lambert is Lambert's azimuthal equal-area projection, by the unit vectors of its
// centre and of right and up there. It has no seam but the point opposite the centre.
type lambert struct{ centre, right, up []float64 }

func (s sphere) lambertAt(p xy) lambert {
	return lambert{unitVector(p), unitVector(xy{p.x + s.east*90, 0}), unitVector(xy{p.x, p.y + 90})}
}

func (l lambert) place(v []float64) xy {
	stretch := math.Sqrt(2 / max(1+geometry.Dot(l.centre, v), 1e-12))
	return xy{stretch * geometry.Dot(l.right, v), stretch * geometry.Dot(l.up, v)}
}

func (l lambert) locate(at xy) []float64 {
	square := at.x*at.x + at.y*at.y
	v := make([]float64, 3)
	for i := range v {
		v[i] = (1-square/2)*l.centre[i] + math.Sqrt(max(1-square/4, 0))*(at.x*l.right[i]+at.y*l.up[i])
	}
	return v
}

func (l lambert) project(p xy) xy { return l.place(unitVector(p)) }

// regionView maps the region of some points, if they have one.
func (s sphere) regionView(rows [][]float64) (v view, ok bool) {
	if len(rows) < 2 {
		return v, false
	}
	median := make([]float64, 3)
	for i := range median {
		median[i] = slices.Sorted(slices.Values(each(rows, func(p []float64) float64 { return s.of(p)[i] })))[len(rows)/2]
	}
	// The frame about the median gives the centre, at which north is to be up.
	var l lambert
	v = view{columns: 4, aspect: 1, place: func(p []float64) xy { return l.place(s.of(p)) }}
	centre := lonLat(median)
	for pass := range 2 {
		l = s.lambertAt(centre)
		if v.x, v.y = square(rows, v.place); v.x.length() > widestRegion {
			return v, false
		} else if pass == 0 {
			centre = lonLat(l.locate(xy{(v.x.min + v.x.max) / 2, (v.y.min + v.y.max) / 2}))
		}
		if (90-math.Abs(centre.y))*degree < v.x.length()/4 {
			centre = xy{0, math.Copysign(90, centre.y)}
		}
	}
	v.locate, v.curved, v.x.label, v.y.label = l.locate, true, s.lon, s.lat
	v.edge = rectangle(xy{v.x.min, v.y.min}, xy{v.x.max, v.y.max})
	v.caption = []string{"A region is shown in Lambert's azimuthal projection, which keeps areas."}
	southWest, northEast := v.bounds(l)
	s.addGraticule(&v, l, southWest, northEast)
	if s.Sky() {
		v.caption = append(v.caption, skyCaption)
	}
	if s.earth {
		if v.addScale(); v.x.length() >= narrowestCoast {
			v.land, v.caption = land(southWest, northEast, l.project), append(v.caption, coastCredit)
		}
	}
	return v, true
}

// bounds returns longitudes and latitudes that enclose the view.
func (v view) bounds(l lambert) (southWest, northEast xy) {
	var lon, lat span
	for _, p := range project(v.edge, v.x.length()/50, func(at xy) xy { return lonLat(l.locate(at)) }) {
		lon.add(wrap(p.x, lonLat(l.centre).x, 360))
		lat.add(p.y)
	}
	for _, pole := range []float64{-90, 90} {
		if at := l.project(xy{0, pole}); v.inside(at, 0) && pole*l.centre[2] > 0 {
			lat.add(pole)
			lon = span{-180, 180, true}
		}
	}
	return xy{lon.low, lat.low}, xy{lon.high, lat.high}
}

// addGraticule draws meridians and parallels, with ticks where they meet the axes.
func (s sphere) addGraticule(v *view, l lambert, southWest, northEast xy) {
	const pieces = 120
	wide, tall := northEast.x-southWest.x, northEast.y-southWest.y
	step := min(niceStep(wide/360*s.turn/6)/s.turn*360, 30)
	for i := math.Ceil(southWest.x / step); i*step < northEast.x; i++ {
		meridian := project([]xy{{i * step, southWest.y - tall/50}, {i * step, northEast.y + tall/50}}, tall/pieces, func(p xy) xy {
			return l.project(xy{p.x, min(max(p.y, -90), 90)})
		})
		v.marks = append(v.marks, line{meridian, graticulePen})
		if at, ok := v.crossing(meridian, func(p xy) float64 { return p.y - v.y.min }); ok {
			v.x.ticks = append(v.x.ticks, plot.Tick{Value: at.x, Label: angleLabel(i*step/360*s.turn, s.middle/360*s.turn, s.turn)})
		}
	}
	step = niceStep(tall / 6)
	for i := math.Ceil(southWest.y / step); i*step < northEast.y; i++ {
		parallel := project([]xy{{southWest.x - wide/50, i * step}, {northEast.x + wide/50, i * step}}, wide/pieces, l.project)
		v.marks = append(v.marks, line{parallel, graticulePen})
		name := tick(i * step).Label
		if at, ok := v.crossing(parallel, func(p xy) float64 { return p.x - v.x.min }); ok {
			v.y.ticks = append(v.y.ticks, plot.Tick{Value: at.y, Label: name})
		} else if at := l.project(xy{lonLat(l.right).x, i * step}); wide == 360 && v.inside(at, -0.15) && math.Abs(i*step) < 90 {
			v.marks = append(v.marks, label{at, name + "°"}) // a circle round a pole
		}
	}
	slices.SortFunc(v.x.ticks, func(a, b plot.Tick) int { return cmp.Compare(a.Value, b.Value) })
}

// crossing finds where a path first crosses a side of the view, along which a function is 0.
func (v view) crossing(path []xy, side func(xy) float64) (xy, bool) {
	for i, to := range path[1:] {
		if a, b := side(path[i]), side(to); (a < 0) != (b < 0) {
			if at := path[i].towards(to, a/(a-b)); v.inside(at, 1e-6) {
				return at, true
			}
		}
	}
	return xy{}, false
}

// addScale draws a bar of a round length in the lower left corner.
func (v *view) addScale() {
	side := v.x.length()
	km := niceStep(side * earthRadius / 8)
	name := tick(km).Label + " km"
	if km < 1 {
		name = tick(1000*km).Label + " m"
	}
	from := xy{v.x.min + 0.07*side, v.y.min + 0.04*side}
	to := xy{from.x + km/earthRadius, from.y}
	v.marks = append(v.marks, line{[]xy{from, to}, pen{color: ink, width: 1}}, label{from, name})
}
