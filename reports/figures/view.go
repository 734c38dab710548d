package figures

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/rmfbench/rmfbench/store"
)

// A cloud is some points of a manifold, in one colour.
type cloud struct {
	rows  [][]float64
	color color.NRGBA
}

// dots flattens the cloud. The more points, the smaller and paler each is.
func (c cloud) dots(flatten func(row []float64) xy) dots {
	crowd := math.Sqrt(float64(max(len(c.rows), 100)) / 100)
	d := dots{color: translucent(c.color, max(0.8/math.Sqrt(crowd), 0.35)), size: vg.Length(max(2.6/math.Sqrt(crowd), 1.3))}
	for _, row := range c.rows {
		d.points = append(d.points, flatten(row))
	}
	return d
}

// A view shows clouds on one manifold, in one panel or in several.
type view struct {
	caption string // a sentence; views with the same caption can share a grid
	columns int
	aspect  float64
	legend  []key // nil if the clouds keep their own colours
	panels  func(clouds ...cloud) []panel
}

// OnEarth reports whether a dataset is drawn on the world map.
func OnEarth(d store.Data) bool { return d.Manifold == "sphere" && d.Coords == "latlon" }

// viewOf picks the view that fits a dataset. A manifold without one of its own is
// shown by its coordinates, with axes that span the given rows.
func viewOf(d store.Data, rows [][]float64) view {
	switch {
	case d.Manifold == "sphere" && d.Ambient == 3:
		return mapView(OnEarth(d))
	case d.Manifold == "sphere" && d.Ambient == 2:
		return histogramView(halfTurns("Angle"), func(p []float64) float64 { return math.Atan2(p[1], p[0]) / degree })
	case d.Manifold == "torus" && d.Ambient == 1:
		return histogramView(halfTurns("Angle"), signedDegrees(0))
	case d.Manifold == "torus":
		return torusView(d)
	case d.Manifold == "so3":
		return rotationView()
	}
	return coordinateView(d, rows)
}

func mapView(earth bool) view {
	corner := xy{1.005 * equalEarth(xy{180, 0}).x, 1.01 * equalEarth(xy{0, 90}).y}
	v := view{caption: "The sphere is unrolled by the Equal Earth projection, which keeps areas.", columns: 2, aspect: corner.y / corner.x}
	if earth {
		v.caption = "Maps use the Equal Earth projection, which keeps areas; coastlines are from Natural Earth."
	}
	v.panels = func(clouds ...cloud) []panel {
		p := panel{x: axis{min: -corner.x, max: corner.x}, y: axis{min: -corner.y, max: corner.y}, marks: worldMap(earth)}
		for _, c := range clouds {
			p.marks = append(p.marks, c.dots(func(p []float64) xy {
				return equalEarth(xy{math.Atan2(p[1], p[0]) / degree, math.Atan2(p[2], math.Hypot(p[0], p[1])) / degree})
			}))
		}
		return []panel{p}
	}
	return v
}

// A plane is a pair of axes and the coordinates that they measure.
type plane struct {
	x, y          axis
	across, aloft func(row []float64) float64
}

func planeView(caption string, planes ...plane) view {
	v := view{caption: caption, columns: 4, aspect: 1}
	if len(planes) == 3 {
		v.columns = 3
	}
	v.panels = func(clouds ...cloud) (panels []panel) {
		for _, plane := range planes {
			p := panel{x: plane.x, y: plane.y}
			for _, c := range clouds {
				p.marks = append(p.marks, c.dots(func(row []float64) xy { return xy{plane.across(row), plane.aloft(row)} }))
			}
			panels = append(panels, p)
		}
		return panels
	}
	return v
}

func halfTurns(name string) axis { return steppedAxis(name+" (°)", -180, 180, 90) }

func signedDegrees(i int) func([]float64) float64 {
	return func(p []float64) float64 { return math.Remainder(p[i]/degree, 360) }
}

// torusView is the Ramachandran plot for two angles. More are shown in pairs,
// from 0° to 360° as is usual for nucleic acids.
func torusView(d store.Data) view {
	if d.Ambient == 2 {
		return planeView("Two angles are shown as a Ramachandran plot.", plane{halfTurns("φ"), halfTurns("ψ"), signedDegrees(0), signedDegrees(1)})
	}
	angle := func(i int) (axis, func([]float64) float64) {
		return steppedAxis(fmt.Sprintf("Angle %d (°)", i+1), 0, 360, 90), func(p []float64) float64 { return math.Remainder(p[i]/degree-180, 360) + 180 }
	}
	shown := min(d.Ambient, 8)
	var planes []plane
	for first := 0; first < shown; first += 2 {
		var p plane
		i := min(first, shown-2)
		p.x, p.across = angle(i)
		p.y, p.aloft = angle(i + 1)
		planes = append(planes, p)
	}
	if shown < d.Ambient {
		return planeView(fmt.Sprintf("The first %d of %d angles are shown, in pairs.", shown, d.Ambient), planes...)
	}
	return planeView(fmt.Sprintf("%d angles are shown in pairs.", shown), planes...)
}

func coordinateView(d store.Data, rows [][]float64) view {
	var reach span
	for _, row := range rows {
		reach.add(row[:min(len(row), 2)]...)
	}
	room := max(0.05*(reach.high-reach.low), 1e-3*math.Abs(reach.high), 1e-6)
	coordinate := func(i int) (axis, func([]float64) float64) {
		return linearAxis(fmt.Sprintf("Coordinate %d", i+1), reach.low-room, reach.high+room), func(p []float64) float64 { return p[i] }
	}
	if d.Ambient < 2 {
		return histogramView(coordinate(0))
	}
	var p plane
	p.x, p.across = coordinate(0)
	p.y, p.aloft = coordinate(1)
	return planeView("Points are projected on their first two coordinates.", p)
}

func histogramView(x axis, value func(row []float64) float64) view {
	const bins = 36
	width := (x.max - x.min) / bins
	return view{caption: "A single coordinate is shown as a histogram.", columns: 2, aspect: 0.5, panels: func(clouds ...cloud) []panel {
		p, tallest := panel{x: x}, 0.01
		for _, c := range clouds {
			var shares [bins]float64
			for _, row := range c.rows {
				shares[min(max(int((value(row)-x.min)/width), 0), bins-1)] += 1 / float64(len(c.rows))
			}
			ring := []xy{{x.max, 0}, {x.min, 0}}
			for i, share := range shares {
				ring = append(ring, xy{x.min + float64(i)*width, share}, xy{x.min + float64(i+1)*width, share})
			}
			p.marks = append(p.marks, shape{[][]xy{ring}, translucent(c.color, 0.4), pen{color: c.color, width: 0.6}})
			tallest = max(tallest, slices.Max(shares[:]))
		}
		p.y = linearAxis("Share of points", 0, 1.05*tallest)
		return []panel{p}
	}}
}

// rotationView shows a rotation by where it takes the three axes: its columns.
func rotationView() view {
	colors := []color.NRGBA{vermilion, green, blue}
	v := view{
		caption: "A rotation is drawn as the three points to which it takes the x, y and z axes; those on the far side of the sphere are paler.",
		columns: 4, aspect: 1,
	}
	for i, c := range colors {
		v.legend = append(v.legend, key{"Rotated " + "xyz"[i:i+1] + " axis", pen{color: c, shape: seriesShape(0)}})
	}
	v.panels = func(clouds ...cloud) []panel {
		var far, near mingled
		for _, c := range clouds {
			for i, color := range colors {
				c.color = color
				side := func(sign float64) dots {
					return c.dots(func(r []float64) xy { return facing([3]float64{r[i], r[3+i], r[6+i]}, sign) })
				}
				back := side(-1)
				back.color.A /= 4
				far, near = append(far, back), append(near, side(1))
			}
		}
		frame := axis{min: -1.03, max: 1.03}
		return []panel{{x: frame, y: frame, marks: append(globe(), far, near)}}
	}
	return v
}
