package figures

import (
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/store"
)

// A cloud is some points of a manifold, in one colour.
type cloud struct {
	rows  [][]float64
	color color.NRGBA
}

// dots draws the points at some places. The more points, the smaller and paler each is.
func (c cloud) dots(places []xy) dots {
	crowd := math.Pow(float64(max(len(c.rows), 100))/100, 0.25)
	return dots{places, translucent(c.color, max(0.8/crowd, 0.35)), vg.Length(max(2.6/crowd, 1.3))}
}

// A view shows a manifold, or a part of it, in one panel.
type view struct {
	panel            // the axes, and the marks that lie under any points
	caption []string // sentences
	columns int      // in a row of the default width
	aspect  float64
	legend  []key
	land    [][]xy
	edge    []xy // of the manifold, anticlockwise, if it does not fill the panel

	place func(point []float64) xy
	// locate is the inverse of place. It is nil if a place stands for many points.
	locate func(at xy) []float64
	// add draws a cloud, if that is not a dot at the place of each point.
	add func(p *panel, c cloud)
}

// inside reports whether a place is in view, once that has grown by a share of its sides.
func (v view) inside(at xy, growth float64) bool {
	holds := func(a axis, value float64) bool {
		return a.min-growth*a.length() <= value && value <= a.max+growth*a.length()
	}
	return holds(v.x, at.x) && holds(v.y, at.y)
}

// visible returns the places of the points that are in view.
func (v view) visible(rows [][]float64) (places []xy) {
	for _, row := range rows {
		if at := v.place(row); v.inside(at, 0) {
			places = append(places, at)
		}
	}
	return places
}

// draw shows clouds over some shading or, if that is nil, over the land.
func (v view) draw(shading []plot.Plotter, clouds ...cloud) panel {
	p, coast := v.panel, shape{rings: v.land, outline: pen{color: translucent(ink, 0.5), width: 0.3}}
	if shading == nil {
		coast.fill = rgb(0xf0f0f0)
	} else if v.edge != nil {
		outside := rectangle(xy{v.x.min - v.x.length(), v.y.max + v.y.length()}, xy{v.x.max + v.x.length(), v.y.min - v.y.length()})
		shading = append(shading, shape{rings: [][]xy{outside, v.edge}, fill: white})
	}
	p.marks = slices.Concat(shading, []plot.Plotter{coast}, v.marks, []plot.Plotter{line{v.edge, edgePen}})
	for _, c := range clouds {
		if v.add != nil {
			v.add(&p, c)
		} else {
			p.marks = append(p.marks, c.dots(v.visible(c.rows)))
		}
	}
	return p
}

// A factor is one of a dataset's, with the user's names and units.
type factor struct {
	datasets.Factor
	manifold geometry.Manifold
	start    int // in a point
}

func (f factor) of(point []float64) []float64 { return point[f.start:][:f.Ambient] }

// formatOf returns a dataset's format and factors. A manifold that the registry lacks is one
// factor of bare coordinates.
func formatOf(registry geometry.Registry, d store.Data) (format datasets.Format, factors []factor, err error) {
	m, err := registry.New(d.Manifold, d.Ambient)
	if err != nil {
		format, err = datasets.NewFormat(geometry.NewEuclidean(d.Ambient), datasets.Ambient)
		return format, []factor{{Factor: format.Factors[0]}}, err
	}
	if format, err = datasets.ParseFormat(m, d.Format, d.Coords); err != nil {
		return format, nil, err
	}
	spaces, start := geometry.Factors(m), 0
	for _, f := range format.Factors {
		// One torus may be written as several factors, each in its own units.
		i := slices.IndexFunc(spaces, func(space geometry.Factor) bool { return start < space.To })
		factors, start = append(factors, factor{f, spaces[i].Manifold, start}), start+f.Ambient
	}
	return format, factors, nil
}

// viewsOf returns the views of each factor, framed to fit some points.
func viewsOf(factors []factor, rows [][]float64) (views []view) {
	const most = 16
	if len(factors) == 2 {
		if a, b := factors[0].coordinates(rows), factors[1].coordinates(rows); len(a) == 1 && len(b) == 1 {
			return []view{planeView(a[0], b[0], factors[0].Ambient+factors[1].Ambient)}
		}
	}
	for _, f := range factors {
		for _, v := range f.views(rows) {
			if len(factors) > 1 {
				if v.locate = nil; v.x.label == "" {
					v.x.label = strings.Join(f.Names, ", ")
				}
			}
			views = append(views, v)
		}
	}
	if len(views) > most {
		views = views[:most]
		views[most-1].caption = append(views[most-1].caption, "Later factors are not drawn.")
	}
	return views
}

func (f factor) views(rows [][]float64) []view {
	pairs := 4
	switch f.manifold.(type) {
	case geometry.SO3:
		return []view{f.rotationView()}
	case geometry.Sphere:
		if pairs = 1; f.Ambient == 3 {
			return []view{f.mapView(rows)}
		}
	case geometry.Hyperbolic:
		if f.Ambient == 3 {
			return []view{f.discView(rows)}
		}
	case geometry.Torus:
		if f.backbone() {
			pairs = 16
		}
	}
	return f.pairViews(f.coordinates(rows), pairs)
}

// extent is a range that shows some values with room around them. It leaves out the few
// that lie so far from the rest that those would shrink to a dot.
func extent(values []float64) (low, high float64) {
	values = slices.DeleteFunc(slices.Sorted(slices.Values(values)), func(v float64) bool { return !drawable(v) })
	n := len(values)
	if n == 0 {
		return -1, 1
	}
	tail := max(n/50, min(n/20, 1))
	if first, last := values[tail], values[n-1-tail]; first < last {
		reach := 2 * (last - first)
		values = slices.DeleteFunc(values, func(v float64) bool { return v < first-reach || v > last+reach })
	}
	low, high = values[0], values[len(values)-1]
	// A fresh point falls outside the range of n others more often the fewer they are.
	room := max((high-low)*min(0.03+1/math.Sqrt(float64(n)), 0.3), 1e-7*math.Abs(high), 1e-12)
	return low - room, high + room
}

// square returns axes of equal length that show the places of some points.
func square(rows [][]float64, place func([]float64) xy) (x, y axis) {
	var across, up []float64
	for _, row := range rows {
		at := place(row)
		across, up = append(across, at.x), append(up, at.y)
	}
	left, right := extent(across)
	bottom, top := extent(up)
	side := max(right-left, top-bottom, 1e-7) // under a metre on Earth
	return axis{min: (left + right - side) / 2, max: (left + right + side) / 2}, axis{min: (bottom + top - side) / 2, max: (bottom + top + side) / 2}
}
