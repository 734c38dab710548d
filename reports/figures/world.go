package figures

import (
	"math"
	"strings"

	"gonum.org/v1/plot"
)

const degree = math.Pi / 180

// lonLat is the longitude and latitude of a unit vector, in degrees, and unitVector its inverse.
func lonLat(v []float64) xy {
	return xy{math.Atan2(v[1], v[0]) / degree, math.Atan2(v[2], math.Hypot(v[0], v[1])) / degree}
}

func unitVector(p xy) []float64 {
	sinLon, cosLon := math.Sincos(p.x * degree)
	sinLat, cosLat := math.Sincos(p.y * degree)
	return []float64{cosLat * cosLon, cosLat * sinLon, sinLat}
}

// A sphere is a factor on S², with the conventions of its maps.
type sphere struct {
	factor
	earth    bool
	east     float64 // 1 if east is to the right, and −1 on the sky, which is seen from inside
	lon, lat string  // the axes' labels
	turn     float64 // of longitude, in the user's units,
	middle   float64 // and the middle of the user's range, in degrees
}

// mapView is a map of the region that some points keep to, or else of the whole sphere.
func (f factor) mapView(rows [][]float64) view {
	s := sphere{factor: f, earth: f.Coords == "latlon" && !f.Sky(), east: 1, lon: "Longitude", lat: "Latitude", turn: 360}
	if f.Coords == "latlon" {
		s.lat, s.lon = f.Names[0], f.Names[1]
	} else if strings.HasPrefix(f.Coords, "radec") {
		s.lon, s.lat = f.Names[0], f.Names[1]
	}
	unit := " (°)"
	if f.Coords == "radec-hours" {
		s.turn, unit = 24, " (h)"
	}
	s.lon, s.lat = s.lon+unit, s.lat+" (°)"
	if f.Sky() {
		s.east = -1
	}
	if f.Sky() || f.Unsigned {
		s.middle = 180
	}
	if v, ok := s.regionView(rows); ok {
		return v
	}
	return s.worldView()
}

func (s sphere) worldView() view {
	centre := 0.0
	if s.Sky() {
		centre = 180
	}
	corner := xy{1.005 * equalEarth(xy{180, 0}).x, 1.01 * equalEarth(xy{0, 90}).y}
	southWest, northEast := xy{-180, -90}, xy{180, 90}
	v := view{
		panel:   panel{x: axis{min: -corner.x, max: corner.x}, y: axis{min: -corner.y, max: corner.y}, marks: graticule(-180, 180, equalEarth), curved: true},
		caption: []string{"The whole sphere is shown in the Equal Earth projection, which keeps areas."},
		columns: 2, aspect: corner.y / corner.x, edge: project(rectangle(southWest, northEast), 3, equalEarth),
		place: func(point []float64) xy {
			p := lonLat(s.of(point))
			return equalEarth(xy{s.east * wrap(p.x-centre, 0, 360), p.y})
		},
		locate: func(at xy) []float64 {
			p := fromEqualEarth(at)
			return unitVector(xy{centre + s.east*p.x, p.y})
		},
	}
	if s.earth {
		v.land, v.caption = land(southWest, northEast, equalEarth), append(v.caption, coastCredit)
	}
	if s.Sky() {
		v.x.label, v.y.label, v.caption = s.lon, s.lat, append(v.caption, skyCaption)
		for offset := -180.0; offset <= 180; offset += 90 { // the poles are lines, on which the meridians end
			v.x.ticks = append(v.x.ticks, plot.Tick{Value: equalEarth(xy{offset, -90}).x, Label: tick((centre - offset) / 360 * s.turn).Label})
			v.y.ticks = append(v.y.ticks, plot.Tick{Value: equalEarth(xy{0, offset / 3}).y, Label: tick(offset / 3).Label})
		}
	}
	return v
}

const (
	coastCredit = "Coastlines are from Natural Earth."
	skyCaption  = "Right ascension grows to the left."
)

// equalEarth is the equal-area projection of Šavrič, Patterson and Jenny (2019),
// so that the density of dots on the map is their density on the sphere.
// It takes a longitude and a latitude in degrees.
func equalEarth(p xy) xy {
	const a1, a2, a3, a4 = 1.340264, -0.081106, 0.000893, 0.003796
	m := math.Sqrt(3) / 2
	t := math.Asin(m * math.Sin(p.y*degree))
	t2 := t * t
	t6 := t2 * t2 * t2
	return xy{
		x: p.x * degree * math.Cos(t) / (m * (a1 + 3*a2*t2 + t6*(7*a3+9*a4*t2))),
		y: t * (a1 + a2*t2 + t6*(a3+a4*t2)),
	}
}

// fromEqualEarth finds the latitude by bisection. Along a parallel the projection is linear.
func fromEqualEarth(at xy) xy {
	lat := 0.0
	for step := 45.0; step > 1e-7; step /= 2 {
		lat += math.Copysign(step, at.y-equalEarth(xy{0, lat}).y)
	}
	return xy{at.x / equalEarth(xy{1, lat}).x, lat}
}

// project maps a path, cutting the edges that exceed longest so that they bend with the map.
func project(path []xy, longest float64, projection func(xy) xy) []xy {
	out := []xy{projection(path[0])}
	for i, to := range path[1:] {
		from := path[i]
		pieces := math.Ceil(math.Hypot(to.x-from.x, to.y-from.y) / longest)
		for k := 1.0; k <= pieces; k++ {
			out = append(out, projection(from.towards(to, k/pieces)))
		}
	}
	return out
}

// graticule draws the meridians and parallels, 30° apart, between two longitudes.
func graticule(west, east float64, projection func(xy) xy) []plot.Plotter {
	var lines []plot.Plotter
	for lon := west + 30; lon < east; lon += 30 {
		lines = append(lines, line{project([]xy{{lon, -90}, {lon, 90}}, 3, projection), graticulePen})
	}
	for lat := -60.0; lat <= 60; lat += 30 {
		lines = append(lines, line{project([]xy{{west, lat}, {east, lat}}, 3, projection), graticulePen})
	}
	return lines
}
