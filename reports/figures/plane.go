package figures

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/geometry"
)

// A coordinate is one number of a point, in the user's units, and the axis that measures it.
type coordinate struct {
	axis
	read  func(point []float64) float64
	write func(point []float64, value float64) // nil unless the manifold is flat along it
}

// coordinates lists the factor's own, with axes that fit some points.
func (f factor) coordinates(rows [][]float64) (all []coordinate) {
	if _, sphere := f.manifold.(geometry.Sphere); sphere && f.Ambient == 2 {
		read := func(p []float64) float64 { return math.Atan2(f.of(p)[1], f.of(p)[0]) }
		write := func(p []float64, angle float64) { f.of(p)[1], f.of(p)[0] = math.Sincos(angle) }
		return []coordinate{f.angle("Angle", rows, read, write)}
	}
	for i, name := range f.Names[:min(len(f.Names), 32)] {
		c := coordinate{read: func(p []float64) float64 { return f.of(p)[i] }}
		switch m := f.manifold.(type) {
		case geometry.Torus:
			all = append(all, f.angle(name, rows, c.read, func(p []float64, angle float64) { m.Wrap(f.of(p)[i:i+1], []float64{angle}) }))
			continue
		case geometry.Hyperbolic:
			c.read = func(p []float64) float64 {
				ball := make([]float64, m.Dim())
				m.ToBall(ball, f.of(p))
				return ball[i]
			}
		case geometry.Euclidean:
			c.write = func(p []float64, value float64) { f.of(p)[i] = value }
		}
		low, high := extent(each(rows, c.read))
		c.axis = linearAxis(name, low, high)
		all = append(all, c)
	}
	return all
}

func each(rows [][]float64, read func([]float64) float64) []float64 {
	values := make([]float64, len(rows))
	for i, row := range rows {
		values[i] = read(row)
	}
	return values
}

var greek = map[string]string{
	"alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "epsilon": "ε", "zeta": "ζ",
	"theta": "θ", "phi": "φ", "chi": "χ", "psi": "ψ", "omega": "ω", "angle": "Angle ",
}

// angle gives an angle in radians the user's units. Its axis is a full turn, unless
// the points keep to a small arc.
func (f factor) angle(name string, rows [][]float64, radians func([]float64) float64, write func([]float64, float64)) coordinate {
	if stem := strings.TrimRight(name, "0123456789"); greek[stem] != "" {
		name = strings.TrimSpace(greek[stem] + name[len(stem):])
	}
	turn, unit := cmp.Or(f.Period, 360), "°"
	if f.Coords == "radians" {
		turn, unit = 2*math.Pi, "rad"
	} else if turn != 360 {
		unit = "period " + tick(turn).Label
	}
	middle := 0.0
	if f.Unsigned || f.Names[0] == "alpha" { // nucleic acids' angles are drawn from 0° to 360°
		middle = turn / 2
	}
	about := func(centre float64) func([]float64) float64 {
		return func(p []float64) float64 { return wrap(radians(p)/(2*math.Pi)*turn, centre, turn) }
	}
	label := fmt.Sprintf("%s (%s)", name, unit)
	c := coordinate{linearAxis(label, middle-turn/2, middle+turn/2), about(middle), func(p []float64, value float64) { write(p, value/turn*2*math.Pi) }}
	if math.Mod(turn, 4) == 0 {
		c.axis = steppedAxis(label, c.min, c.max, turn/4)
	}
	for _, centre := range []float64{middle, middle + turn/2} { // the arc may cross the seam
		if low, high := extent(each(rows, about(centre))); high-low < turn/8 && math.Abs(low+high-2*centre) <= turn/2 && len(rows) > 1 && !f.backbone() {
			c.axis, c.read = linearAxis(label, low, high), about(centre)
			for i, t := range c.ticks {
				c.ticks[i].Label = angleLabel(t.Value, middle, turn)
			}
		}
	}
	return c
}

// wrap brings an angle within half a turn of centre.
func wrap(angle, centre, turn float64) float64 { return centre + math.Remainder(angle-centre, turn) }

// angleLabel writes an angle within half a turn of middle. The seam is 0 and not 360, or 180 and not −180.
func angleLabel(angle, middle, turn float64) string {
	angle = math.Round(wrap(angle, middle, turn)*1e10) / 1e10
	if angle == turn || angle == -turn/2 {
		angle = turn/2 - middle
	}
	return tick(angle).Label
}

// backbone reports whether the factor is φ and ψ of one residue after another.
func (f factor) backbone() bool {
	for i, name := range f.Names {
		if !strings.HasPrefix(strings.ToLower(name), []string{"phi", "psi"}[i%2]) {
			return false
		}
	}
	return len(f.Names)%2 == 0
}

// pairViews shows the first coordinates in pairs, and a lone one as a histogram.
func (f factor) pairViews(all []coordinate, pairs int) (views []view) {
	if len(all) == 1 {
		return []view{histogramView(all[0], f.Ambient)}
	}
	shown := min(len(all), 2*pairs)
	for first := 0; first < shown; first += 2 {
		i := min(first, shown-2)
		v := planeView(all[i], all[i+1], f.Ambient)
		if len(all) > 2 {
			v.locate, v.caption = nil, []string{"Coordinates are shown in pairs."}
		}
		if f.backbone() {
			v.caption = []string{"Each residue's angles are shown as a Ramachandran plot."}
		}
		if shown < len(f.Names) {
			v.caption = append(v.caption, fmt.Sprintf("The first %d of %d coordinates are drawn.", shown, len(f.Names)))
		}
		views = append(views, v)
	}
	return views
}

// locator makes the point that has the values of a place in some coordinates, if they can be written.
func locator(ambient int, along ...coordinate) func(xy) []float64 {
	if slices.ContainsFunc(along, func(c coordinate) bool { return c.write == nil }) {
		return nil
	}
	return func(at xy) []float64 {
		point := make([]float64, ambient)
		for i, c := range along {
			c.write(point, []float64{at.x, at.y}[i])
		}
		return point
	}
}

func planeView(x, y coordinate, ambient int) view {
	return view{
		panel: panel{x: x.axis, y: y.axis}, columns: 4, aspect: 1,
		place: func(p []float64) xy { return xy{x.read(p), y.read(p)} }, locate: locator(ambient, x, y),
	}
}

func histogramView(x coordinate, ambient int) view {
	const bins = 36
	width := (x.max - x.min) / bins
	v := view{
		panel: panel{x: x.axis}, caption: []string{"A single coordinate is shown as a histogram."}, columns: 2, aspect: 0.5,
		place: func(p []float64) xy { return xy{x: x.read(p)} }, locate: locator(ambient, x),
	}
	v.add = func(p *panel, c cloud) {
		var shares [bins]float64
		for _, at := range v.visible(c.rows) {
			shares[min(int((at.x-x.min)/width), bins-1)] += 1 / float64(len(c.rows))
		}
		ring := []xy{{x.max, 0}, {x.min, 0}}
		for i, share := range shares {
			ring = append(ring, xy{x.min + float64(i)*width, share}, xy{x.min + float64(i+1)*width, share})
		}
		p.marks = append(p.marks, shape{[][]xy{ring}, translucent(c.color, 0.4), pen{color: c.color, width: 0.6}})
		p.y = linearAxis("Share of points", 0, max(p.y.max, 0.01, 1.05*slices.Max(shares[:])))
	}
	return v
}

// discView is the Poincaré disc, or the part of it that some points keep to.
func (f factor) discView(rows [][]float64) view {
	ball := f.coordinates(rows)
	v := planeView(ball[0], ball[1], f.Ambient)
	x, y := square(rows, v.place)
	if x.max-x.min > 0.7 {
		x.min, x.max, y.min, y.max = -1.03, 1.03, -1.03, 1.03
	}
	v.x, v.y, v.edge = linearAxis(v.x.label, x.min, x.max), linearAxis(v.y.label, y.min, y.max), circle(1)
	v.caption, v.curved = []string{"The hyperbolic plane is shown as the Poincaré disc, with circles at distances 1, 2 and 3 from the origin."}, true
	for _, distance := range []float64{1, 2, 3} {
		v.marks = append(v.marks, line{circle(math.Tanh(distance / 2)), graticulePen})
	}
	v.locate = func(at xy) []float64 {
		const rim = 0.995 // 6 from the origin; farther places take the value there
		point, shrink := make([]float64, 3), min(1, rim/math.Hypot(at.x, at.y))
		geometry.NewHyperbolic(3).FromBall(point, []float64{shrink * at.x, shrink * at.y})
		return point
	}
	return v
}

func circle(radius float64) []xy {
	return project([]xy{{0, 0}, {360, 0}}, 1, func(p xy) xy { return xy{radius * math.Cos(p.x*degree), radius * math.Sin(p.x*degree)} })
}
