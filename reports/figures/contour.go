package figures

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette/brewer"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A mesh is the values of a function at evenly spaced places of a view, row by row from the bottom.
type mesh struct {
	columns int
	places  []xy
	values  []float64
}

// newMesh covers a view with about n places. A view with one axis has one row.
func newMesh(v view, n int) mesh {
	columns, rows := 400, 1
	if v.y.length() > 0 {
		columns, rows = int(math.Sqrt(float64(n)/v.aspect)), int(math.Sqrt(float64(n)*v.aspect))
	}
	m := mesh{columns: columns}
	for i := range rows * columns {
		across, up := float64(i%columns)/float64(columns-1), float64(i/columns)/float64(max(rows-1, 1))
		m.places = append(m.places, xy{v.x.min + across*v.x.length(), v.y.min + up*v.y.length()})
	}
	return m
}

// above covers the places where the function reaches a level, by marching squares. The cells
// of a row that lie wholly above it are joined, which keeps files short.
func (m mesh) above(level float64) (rings [][]xy) {
	for row := 0; row+m.columns < len(m.places); row += m.columns {
		joined := false
		for i := row; i < row+m.columns-1; i++ {
			corners := [4]int{i, i + 1, i + 1 + m.columns, i + m.columns}
			var ring []xy
			inside := 0
			for k, from := range corners {
				to := corners[(k+1)%4]
				a, b := m.values[from]-level, m.values[to]-level
				if a >= 0 {
					ring, inside = append(ring, m.places[from]), inside+1
				}
				if (a >= 0) != (b >= 0) {
					ring = append(ring, m.places[from].towards(m.places[to], a/(a-b)))
				}
			}
			if inside == 4 && joined {
				copy(rings[len(rings)-1][1:3], ring[1:3])
			} else if inside > 0 {
				rings = append(rings, ring)
			}
			joined = inside == 4
		}
	}
	return rings
}

// A colourBar gives each of its bands of values a colour. The first and last bands are open-ended.
type colourBar struct {
	axis
	step float64
}

const bands = 8

// newColourBar covers the top of a span of log densities, down to where they cease to matter.
func newColourBar(label string, s span) colourBar {
	step := min(niceStep(max(s.high-s.low, 0.1)/bands), 1.5)
	top := math.Ceil(s.high/step) * step
	return colourBar{steppedAxis(label, top-bands*step, top, step), step}
}

// shades are ColorBrewer's YlOrRd, without its darkest and paler by a quarter, so that the points show.
var shades = func() (all [bands]color.NRGBA) {
	scheme, _ := brewer.GetPalette(brewer.TypeSequential, "YlOrRd", bands+1) // it exists
	for i := range all {
		r, g, b, _ := scheme.Colors()[i].RGBA()
		pale := func(channel uint32) uint8 { return uint8((3*channel + 0xffff) / 4 >> 8) }
		all[i] = color.NRGBA{R: pale(r), G: pale(g), B: pale(b), A: 255}
	}
	return all
}()

// shade paints each band over those below it.
func (b colourBar) shade(m mesh) []plot.Plotter {
	marks := []plot.Plotter{shape{rings: [][]xy{rectangle(m.places[0], m.places[len(m.places)-1])}, fill: shades[0]}}
	for i := 1; i < bands; i++ {
		marks = append(marks, shape{rings: m.above(b.min + float64(i)*b.step), fill: shades[i]})
	}
	return marks
}

const barHeight = 31 // points, with its labels

// draw hangs the bar below the middle of a line of some width.
func (b colourBar) draw(c draw.Canvas, top vg.Point, width vg.Length) {
	width = min(0.9*width, 180)
	left := top.Sub(vg.Point{X: width / 2, Y: 5})
	for i, shade := range shades {
		from := left.Add(vg.Point{X: width * vg.Length(i) / bands})
		c.SetColor(shade)
		c.Fill(vg.Rectangle{Min: from.Sub(vg.Point{Y: 6}), Max: left.Add(vg.Point{X: width})}.Path())
	}
	for _, t := range b.thinned(width * 0.8) {
		if b.min+b.step/2 < t.Value && t.Value < b.max-b.step/2 {
			c.FillText(lettering(7), left.Add(vg.Point{X: width * vg.Length((t.Value-b.min)/b.length()), Y: -10}), t.Label)
		}
	}
	b.name(c, top.Sub(vg.Point{Y: 25}), 0, width/0.9)
}
