package figures

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// xy is a point in a panel's data coordinates.
type xy struct{ x, y float64 }

// towards goes a share of the way to another point.
func (p xy) towards(to xy, share float64) xy {
	return xy{p.x + share*(to.x-p.x), p.y + share*(to.y-p.y)}
}

// rectangle is a closed ring, which runs anticlockwise from a lower left corner.
func rectangle(corner, opposite xy) []xy {
	return []xy{corner, {opposite.x, corner.y}, opposite, {corner.x, opposite.y}, corner}
}

// bleed is the canvas that marks are clipped to: a little more than the panel, so that a line along its edge shows.
func bleed(c draw.Canvas) *draw.Canvas { return new(draw.Crop(c, -0.4, 0.4, -0.4, 0.4)) }

// place maps points to the canvas, leaving out those that cannot be drawn. It
// rounds to a twentieth of a point, which nobody sees and keeps files short.
func place(c draw.Canvas, p *plot.Plot, points []xy) []vg.Point {
	x, y := p.Transforms(&c)
	round := func(l vg.Length) vg.Length { return vg.Length(math.Round(20*float64(l)) / 20) }
	placed := make([]vg.Point, 0, len(points))
	for _, point := range points {
		if drawable(point.x) && drawable(point.y) {
			placed = append(placed, vg.Point{X: round(x(point.x)), Y: round(y(point.y))})
		}
	}
	return placed
}

// A line joins points, with a marker on each if its pen has one or there is only one.
type line struct {
	points []xy
	pen    pen
}

func (l line) Plot(c draw.Canvas, p *plot.Plot) {
	points := place(c, p, l.points)
	if len(points) > 1 {
		c.StrokeLines(l.pen.line(), bleed(c).ClipLinesXY(points)...)
	} else if l.pen.shape == nil {
		l.pen.shape = dot
	}
	if l.pen.shape != nil {
		for _, point := range points {
			c.DrawGlyphNoClip(l.pen.marker(), point)
		}
	}
}

// A rule is a horizontal reference line at that height.
type rule float64

func (r rule) Plot(c draw.Canvas, p *plot.Plot) {
	line{[]xy{{p.X.Min, float64(r)}, {p.X.Max, float64(r)}}, rulePen}.Plot(c, p)
}

type gridLines struct{}

func (gridLines) Plot(c draw.Canvas, p *plot.Plot) {
	for _, t := range p.X.Tick.Marker.Ticks(p.X.Min, p.X.Max) {
		line{[]xy{{t.Value, p.Y.Min}, {t.Value, p.Y.Max}}, gridPen}.Plot(c, p)
	}
	for _, t := range p.Y.Tick.Marker.Ticks(p.Y.Min, p.Y.Max) {
		line{[]xy{{p.X.Min, t.Value}, {p.X.Max, t.Value}}, gridPen}.Plot(c, p)
	}
}

// A shape is closed rings, filled and outlined. A ring that runs the other way is a hole.
type shape struct {
	rings   [][]xy
	fill    color.NRGBA
	outline pen
}

func (s shape) Plot(c draw.Canvas, p *plot.Plot) {
	var path vg.Path
	for _, ring := range s.rings {
		if ring := bleed(c).ClipPolygonXY(place(c, p, ring)); len(ring) > 2 {
			path = appendRing(path, ring)
		}
	}
	if len(path) == 0 {
		return
	}
	if s.fill.A > 0 {
		c.SetColor(s.fill)
		c.Fill(path)
	}
	if s.outline.width > 0 {
		c.SetLineStyle(s.outline.line())
		c.Stroke(path)
	}
}

func appendRing(path vg.Path, ring []vg.Point) vg.Path {
	path.Move(ring[0])
	for _, point := range ring[1:] {
		path.Line(point)
	}
	path.Close()
	return path
}

// dots is a cloud of translucent points, each a very short stroke with round caps.
type dots struct {
	points []xy
	color  color.NRGBA
	size   vg.Length
}

func (d dots) Plot(c draw.Canvas, p *plot.Plot) { mingled{d}.Plot(c, p) }

// mingled clouds take turns to be drawn, so that none hides the others.
type mingled []dots

func (m mingled) Plot(c draw.Canvas, p *plot.Plot) {
	// Dots in one path do not darken each other, and a path for each would be slow and long.
	const paths = 40
	var path vg.Path
	for turn := range paths {
		for _, d := range m {
			path = path[:0]
			for _, point := range place(c, p, d.points[turn*len(d.points)/paths:(turn+1)*len(d.points)/paths]) {
				path.Move(point)
				path.Line(point.Add(vg.Point{X: 0.1}))
			}
			if len(path) > 0 {
				c.SetLineStyle(pen{color: d.color, width: d.size}.line())
				c.Stroke(path)
			}
		}
	}
}

// A notice is a remark in the middle of a panel.
type notice string

func (n notice) Plot(c draw.Canvas, _ *plot.Plot) {
	style := lettering(7.5)
	style.Color = grey
	c.FillText(style, c.Center(), shorten(string(n), style, c.Size().X))
}

// A label is a small text above and to the right of a place.
type label struct {
	at   xy
	text string
}

func (l label) Plot(c draw.Canvas, p *plot.Plot) {
	style := lettering(6.5)
	style.XAlign = draw.XLeft
	c.FillText(style, place(c, p, []xy{l.at})[0].Add(vg.Point{Y: 5}), l.text)
}

// A polygon is a regular marker with a corner at the top, turned by a share of one side.
type polygon struct {
	sides int
	turn  float64
}

func (g polygon) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	n := float64(g.sides)
	radius := float64(style.Radius) * math.Sqrt(2*math.Pi/(n*math.Sin(2*math.Pi/n))) // the area of the circle
	corners := make([]vg.Point, g.sides)
	for i := range corners {
		sin, cos := math.Sincos(2 * math.Pi * (float64(i) + g.turn) / n)
		corners[i] = at.Add(vg.Point{X: vg.Length(radius * sin), Y: vg.Length(radius * cos)})
	}
	c.Fill(appendRing(nil, corners))
}
