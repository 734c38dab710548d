package figures

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"encoding/json"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// landTopology is Natural Earth's land outline as TopoJSON; see land-110m.LICENSE.
//
//go:embed land-110m.json.gz
var landTopology []byte

const degree = math.Pi / 180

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

// project maps a path in degrees, cutting long edges so that they bend with the map.
func project(path []xy, projection func(xy) xy) []xy {
	const longest = 3 // degrees
	out := []xy{projection(path[0])}
	for i, to := range path[1:] {
		from := path[i]
		pieces := math.Ceil(math.Hypot(to.x-from.x, to.y-from.y) / longest)
		for k := 1.0; k <= pieces; k++ {
			out = append(out, projection(xy{from.x + (to.x-from.x)*k/pieces, from.y + (to.y-from.y)*k/pieces}))
		}
	}
	return out
}

// graticule draws the meridians and parallels, 30° apart, between two longitudes.
func graticule(west, east float64, projection func(xy) xy) []plot.Plotter {
	var lines []plot.Plotter
	for lon := west + 30; lon < east; lon += 30 {
		lines = append(lines, line{project([]xy{{lon, -90}, {lon, 90}}, projection), gridPen})
	}
	for lat := -60.0; lat <= 60; lat += 30 {
		lines = append(lines, line{project([]xy{{west, lat}, {east, lat}}, projection), gridPen})
	}
	return lines
}

// worldMap is the backdrop of a whole sphere, with or without the Earth's land.
func worldMap(earth bool) []plot.Plotter {
	marks := graticule(-180, 180, equalEarth)
	if earth {
		marks = append(marks, shape{land(), rgb(0xf0f0f0), pen{color: rgb(0xa0a0a0), width: 0.3}})
	}
	edge := project([]xy{{-180, -90}, {180, -90}, {180, 90}, {-180, 90}, {-180, -90}}, equalEarth)
	return append(marks, shape{rings: [][]xy{edge}, outline: pen{color: grey, width: 0.5}})
}

var land = sync.OnceValue(func() (rings [][]xy) {
	for _, ring := range decodeLand() {
		for _, piece := range cutAtAntimeridian(ring) {
			rings = append(rings, project(piece, equalEarth))
		}
	}
	return rings
})

// decodeLand returns the rings of the embedded topology, in degrees.
func decodeLand() (rings [][]xy) {
	var topology struct {
		Objects struct {
			Land struct{ Geometries []struct{ Arcs [][][]int } }
		}
		Arcs      [][][2]float64
		Transform struct{ Scale, Translate [2]float64 }
	}
	text, err := gzip.NewReader(bytes.NewReader(landTopology))
	if err == nil {
		err = json.NewDecoder(text).Decode(&topology)
	}
	if err != nil {
		panic(err)
	}
	scale, origin := topology.Transform.Scale, topology.Transform.Translate
	for _, arcs := range slices.Concat(topology.Objects.Land.Geometries[0].Arcs...) {
		var ring []xy
		for _, index := range arcs {
			// An arc is stored as differences, and ^index is the same arc backwards.
			start, at := len(ring), xy{origin[0], origin[1]}
			for _, step := range topology.Arcs[max(index, ^index)] {
				at = xy{at.x + step[0]*scale[0], at.y + step[1]*scale[1]}
				ring = append(ring, at)
			}
			if index < 0 {
				slices.Reverse(ring[start:])
			}
		}
		rings = append(rings, ring)
	}
	return rings
}

// cutAtAntimeridian turns a ring on the sphere into closed rings within ±180°.
// One that circles the globe is Antarctica, and is closed through the South Pole.
func cutAtAntimeridian(ring []xy) (pieces [][]xy) {
	unwrapped := make([]vg.Point, len(ring))
	lon := ring[0].x
	for i, p := range ring {
		lon += math.Remainder(p.x-lon, 360)
		unwrapped[i] = vg.Point{X: vg.Length(lon), Y: vg.Length(p.y)}
	}
	if math.Abs(lon-ring[0].x) > 180 {
		unwrapped = append(unwrapped, vg.Point{X: vg.Length(lon), Y: -90}, vg.Point{X: unwrapped[0].X, Y: -90})
	}
	for _, turn := range []vg.Length{-360, 0, 360} {
		const edge = 179.99 // drops the slivers of rings that only touch the antimeridian
		window := draw.Canvas{Rectangle: vg.Rectangle{Min: vg.Point{X: turn - edge}, Max: vg.Point{X: turn + edge}}}
		var piece []xy
		for _, p := range window.ClipPolygonX(unwrapped) {
			piece = append(piece, xy{float64(p.X - turn), float64(p.Y)})
		}
		if len(piece) > 2 {
			pieces = append(pieces, append(piece, piece[0]))
		}
	}
	return pieces
}
