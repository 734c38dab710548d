package figures

import (
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A panel is one plot. Its marks are drawn in order.
type panel struct {
	title, subtitle string
	x, y            axis
	marks           []plot.Plotter
	curved          bool // its ticks belong to curves among the marks, and get no straight lines
	bar             *colourBar
}

// An axis without ticks is not drawn. Its range is finite and not empty.
type axis struct {
	label    string
	min, max float64
	log      bool
	ticks    []plot.Tick
}

func (a axis) length() float64 { return a.max - a.min }

// confine moves the points of a curve that lie far above or below the axis nearer, where they are still clipped.
func (a axis) confine(points []xy) []xy {
	low, high := a.min-a.length(), a.max+a.length()
	if a.log {
		low, high = a.min*a.min/a.max, a.max*a.max/a.min
	}
	confined := make([]xy, len(points))
	for i, p := range points {
		confined[i] = xy{p.x, min(max(p.y, low), high)}
	}
	return confined
}

// blank is a panel that only says why it is empty.
func blank(title, why string) panel {
	return panel{title: title, x: axis{max: 1}, y: axis{max: 1}, marks: []plot.Plotter{notice(why)}}
}

// plot leaves the title and the axes' labels to the layout.
func (p panel) plot() *plot.Plot {
	out := plot.New()
	out.BackgroundColor = nil
	if p.x.ticks != nil && !p.curved {
		out.Add(gridLines{})
	}
	out.Add(p.marks...)
	p.x.apply(&out.X)
	p.y.apply(&out.Y)
	if p.curved { // it has an edge of its own
		out.X.Width, out.Y.Width = 0, 0
	}
	out.X.Tick.Label.YAlign, out.Y.Tick.Label.XAlign = draw.YTop, draw.XRight
	return out
}

func (a axis) apply(to *plot.Axis) {
	to.Min, to.Max, to.Padding = a.min, a.max, 0
	to.Tick.Marker, to.Tick.Label, to.Tick.Length = plot.ConstantTicks(a.ticks), lettering(7), 2.5
	to.LineStyle = pen{color: grey, width: 0.5}.line()
	to.Tick.LineStyle = to.LineStyle
	if a.ticks == nil {
		to.Width = 0
	}
	if a.log {
		to.Scale = plot.LogScale{}
	}
}

// thinned drops every other tick of a linear axis until its labels fit in that length.
func (a axis) thinned(length vg.Length) plot.ConstantTicks {
	for !a.log && len(a.ticks) > 2 {
		crowded := false
		for i, t := range a.ticks[1:] {
			room := length * vg.Length((t.Value-a.ticks[i].Value)/a.length())
			crowded = crowded || lettering(7).Width(a.ticks[i].Label+t.Label)/2+2 > room
		}
		if !crowded {
			break
		}
		var fewer []plot.Tick
		for i := 0; i < len(a.ticks); i += 2 {
			fewer = append(fewer, a.ticks[i])
		}
		a.ticks = fewer
	}
	return a.ticks
}
