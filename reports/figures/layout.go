package figures

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Lengths in points.
const (
	fullWidth  = 7 * vg.Inch
	margin     = 4
	gap        = 7 // between panels
	lineHeight = 10.5
)

// A grid is panels of one shape, set in rows.
type grid struct {
	columns int     // at the full width
	aspect  float64 // height over width of a panel's data area
	panels  []panel
	// together counts the panels of a view that belong side by side. It is 0 for charts, whose aspect may give way.
	together int
}

// A key is an entry of the legend.
type key struct {
	label string
	pen   pen
}

// A page is a figure laid out from the top down.
type page struct {
	width, height vg.Length
	parts         []func(draw.Canvas)
}

func (f *Figure) layOut() *page {
	p := &page{width: cmp.Or(f.width, fullWidth), height: margin}
	p.addLegend(f.legend)
	for _, g := range f.grids {
		g.columns = g.across(p.width, len(f.grids) == 1)
		p.addGrid(g)
	}
	p.height = vg.Length(int(p.height + margin))
	return p
}

// across is the number of columns on a page of some width. A grid that does not
// fill a row grows, most if it is alone.
func (g grid) across(width vg.Length, alone bool) int {
	const narrowest = 95 // points, of a panel with its axes
	most := int(width / narrowest)
	columns := min(int(math.Ceil(float64(g.columns)*float64(width/fullWidth))), most)
	switch {
	case g.together == columns+1 && columns > 1 && columns < most:
		return g.together
	case len(g.panels) < columns && alone:
		return max(len(g.panels), columns/2)
	case len(g.panels) < columns:
		return max(len(g.panels), columns-1)
	case g.together > 0 && g.together < columns:
		return columns - columns%g.together
	}
	return columns
}

// addLegend sets the keys in centred lines above the panels, where they cover nothing.
func (p *page) addLegend(keys []key) {
	const swatch, space = 17, 9
	room := p.width - 2*margin
	style := lettering(8)
	style.XAlign = draw.XLeft
	label := func(k key) string { return shorten(k.label, style, room-swatch-space) }
	width := func(k key) vg.Length { return swatch + style.Width(label(k)) + space }
	for len(keys) > 0 {
		n, used := 1, width(keys[0])
		for ; n < len(keys) && used+width(keys[n]) <= room; n++ {
			used += width(keys[n])
		}
		line, top := keys[:n], p.height
		p.parts = append(p.parts, func(c draw.Canvas) {
			at := vg.Point{X: (p.width - used + space) / 2, Y: c.Max.Y - top - lineHeight/2}
			for _, k := range line {
				if k.pen.width > 0 {
					c.StrokeLine2(k.pen.line(), at.X, at.Y, at.X+swatch-4, at.Y)
				}
				c.DrawGlyphNoClip(k.pen.marker(), at.Add(vg.Point{X: (swatch - 4) / 2.0}))
				c.FillText(style, at.Add(vg.Point{X: swatch, Y: 0.7}), label(k))
				at.X += width(k)
			}
		})
		keys = keys[n:]
		p.height += lineHeight + 2
	}
}

// insets are the room that a plot's axes take around its data area.
type insets struct{ left, right, bottom, top vg.Length }

func measure(p *plot.Plot, size vg.Point) insets {
	area := p.DataCanvas(draw.Canvas{Rectangle: vg.Rectangle{Max: size}})
	return insets{area.Min.X, size.X - area.Max.X, area.Min.Y, size.Y - area.Max.Y}
}

// addGrid gives every panel a data area of the same size and of the grid's
// aspect, so that a circle stays round. Rows that are not full start at the
// left, and a grid of one short row is centred.
func (p *page) addGrid(g grid) {
	cell := (p.width - 2*margin + gap) / vg.Length(g.columns)
	plots, own := make([]*plot.Plot, len(g.panels)), make([]insets, len(g.panels))
	var most insets
	heading, footing := vg.Length(lineHeight+1), vg.Length(0)
	for i, panel := range g.panels {
		plots[i] = panel.plot()
		own[i] = measure(plots[i], vg.Point{X: cell - gap, Y: cell * vg.Length(g.aspect)})
		most = insets{
			max(most.left, own[i].left+labelRoom(panel.y)), max(most.right, own[i].right),
			max(most.bottom, own[i].bottom+labelRoom(panel.x)), max(most.top, own[i].top),
		}
		if panel.subtitle != "" {
			heading = 2 * lineHeight
		}
		if panel.bar != nil {
			footing = barHeight
		}
	}
	width := cell - gap - most.left - most.right
	height := width * vg.Length(g.aspect)
	if g.together == 0 && g.panels[0].x.ticks != nil {
		height = max(height, 78) // for the label of the axis
	}
	indent := margin + cell*vg.Length(max(g.columns-len(g.panels), 0))/2
	i := 0
	for row := range slices.Chunk(g.panels, g.columns) {
		top := p.height + gap/2.0
		for column, panel := range row {
			plot, inset := plots[i], own[i]
			plot.X.Tick.Marker = panel.x.thinned(width)
			left := indent + cell*vg.Length(column) + most.left
			p.parts = append(p.parts, func(c draw.Canvas) {
				y := c.Max.Y - top
				panel.head(c, vg.Point{X: left + width/2, Y: y}, width+2*min(most.left, most.right)+gap-2)
				y -= heading + most.top
				panel.x.name(c, vg.Point{X: left + width/2, Y: y - height - most.bottom + 8}, 0, width+gap)
				panel.y.name(c, vg.Point{X: left - most.left + 4.5, Y: y - height/2}, math.Pi/2, height+2*heading)
				if panel.bar != nil {
					panel.bar.draw(c, vg.Point{X: left + width/2, Y: y - height - most.bottom}, width)
				}
				c.Rectangle = vg.Rectangle{
					Min: vg.Point{X: left - inset.left, Y: y - height - inset.bottom},
					Max: vg.Point{X: left + width + inset.right, Y: y + inset.top},
				}
				plot.Draw(c)
			})
			i++
		}
		p.height = top + heading + most.top + height + most.bottom + footing + gap/2.0
	}
}

// head writes a panel's title and subtitle, centred below top.
func (p panel) head(c draw.Canvas, top vg.Point, width vg.Length) {
	title, subtitle := lettering(8.5), lettering(7)
	subtitle.Color = rgb(0x555555)
	c.FillText(title, top.Sub(vg.Point{Y: 4}), shorten(p.title, title, width))
	c.FillText(subtitle, top.Sub(vg.Point{Y: 3.5 + lineHeight}), shorten(p.subtitle, subtitle, width))
}

func labelRoom(a axis) vg.Length {
	if a.label == "" {
		return 0
	}
	return lineHeight + 2
}

// name writes an axis's label. gonum's own labels would not line up from panel
// to panel, and it reserves room for them in the wrong place on a logarithmic axis.
func (a axis) name(c draw.Canvas, centre vg.Point, rotation float64, room vg.Length) {
	style := lettering(7.5)
	style.Rotation = rotation
	if lettering(7.5).Width(a.label) > room {
		a.label = strings.TrimSuffix(a.label, logScale)
	}
	c.FillText(style, centre, shorten(a.label, lettering(7.5), room))
}
