package figures

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"encoding/json"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// landTopology is Natural Earth's land outline as TopoJSON; see land-110m.LICENSE.
//
//go:embed land-110m.json.gz
var landTopology []byte

// coasts are the rings of the embedded topology, in degrees.
var coasts = sync.OnceValue(func() (rings [][]vg.Point) {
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
		rings = append(rings, unwrap(ring))
	}
	return rings
})

// unwrap lets a ring's longitudes run past ±180°, so that it has no jump. One that
// circles the globe is Antarctica, and is closed through the South Pole.
func unwrap(ring []xy) []vg.Point {
	unwrapped := make([]vg.Point, len(ring))
	lon := ring[0].x
	for i, p := range ring {
		lon = wrap(p.x, lon, 360)
		unwrapped[i] = vg.Point{X: vg.Length(lon), Y: vg.Length(p.y)}
	}
	if math.Abs(lon-ring[0].x) > 180 {
		unwrapped = append(unwrapped, vg.Point{X: vg.Length(lon), Y: -90}, vg.Point{X: unwrapped[0].X, Y: -90})
	}
	return unwrapped
}

// land projects the land between two corners, which are longitudes and latitudes.
func land(southWest, northEast xy, projection func(xy) xy) (rings [][]xy) {
	const sliver = 0.01 // drops the rings that only touch the edge
	for _, ring := range coasts() {
		for _, turn := range []float64{-360, 0, 360} {
			window := draw.Canvas{Rectangle: vg.Rectangle{
				Min: vg.Point{X: vg.Length(turn + southWest.x + sliver), Y: vg.Length(southWest.y)},
				Max: vg.Point{X: vg.Length(turn + northEast.x - sliver), Y: vg.Length(northEast.y)},
			}}
			var piece []xy
			for _, p := range window.ClipPolygonXY(ring) {
				piece = append(piece, xy{float64(p.X) - turn, float64(p.Y)})
			}
			if len(piece) > 2 {
				rings = append(rings, project(append(piece, piece[0]), 3, projection))
			}
		}
	}
	return rings
}
