package figures

import (
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A panel is one plot. Its marks are drawn in order.
type panel struct {
	title, subtitle string
	x, y            axis
	marks           []plot.Plotter
}

// An axis without ticks is not drawn. Its range is finite and not empty.
type axis struct {
	label    string
	min, max float64
	log      bool
	ticks    []plot.Tick
}

// blank is a panel that only says why it is empty.
func blank(title, why string) panel {
	return panel{title: title, x: axis{max: 1}, y: axis{max: 1}, marks: []plot.Plotter{notice(why)}}
}

// plot leaves the title and the axes' labels to the layout.
func (p panel) plot() *plot.Plot {
	out := plot.New()
	out.BackgroundColor = nil
	if p.x.ticks != nil {
		out.Add(gridLines{})
	}
	out.Add(p.marks...)
	p.x.apply(&out.X)
	p.y.apply(&out.Y)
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
		widest := vg.Length(0)
		for _, t := range a.ticks {
			widest = max(widest, lettering(7).Width(t.Label))
		}
		if room := length * vg.Length((a.ticks[1].Value-a.ticks[0].Value)/(a.max-a.min)); widest+1 < room {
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

// drawable rejects NaN, infinities, and numbers so large that an axis would overflow.
func drawable(v float64) bool { return math.Abs(v) < 1e100 }

// A span is the range of the drawable values added to it.
type span struct {
	low, high float64
	any       bool
}

func (s *span) add(values ...float64) {
	for _, v := range values {
		switch {
		case !drawable(v):
		case s.any:
			s.low, s.high = min(s.low, v), max(s.high, v)
		default:
			*s = span{v, v, true}
		}
	}
}

// fit returns an axis with a little room around the span. It is logarithmic,
// and says so, if the values are positive and cover more than that factor.
func (s span) fit(label string, factor float64) axis {
	if s.low > 1e-100 && s.high > max(factor, 1.01)*s.low {
		room := math.Pow(s.high/s.low, 0.04)
		return logAxis(strings.TrimSpace(label+" (log scale)"), s.low/room, s.high*room)
	}
	room := max(0.04*(s.high-s.low), 1e-3*math.Abs(s.high))
	if room < 1e-100 {
		room = 1
	}
	return linearAxis(label, s.low-room, s.high+room)
}

// linearAxis has three to seven ticks, at multiples of 1, 2 or 5 times a power of ten.
func linearAxis(label string, low, high float64) axis {
	least := (high - low) / 6
	step := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step*factor >= least {
			step *= factor
			break
		}
	}
	return steppedAxis(label, low, high, step)
}

func steppedAxis(label string, low, high, step float64) axis {
	a := axis{label: label, min: low, max: high}
	for i := math.Ceil(low / step); i*step <= high; i++ {
		a.ticks = append(a.ticks, tick(i*step))
	}
	return a
}

// logAxis has ticks at powers of ten, and between them if there are few.
func logAxis(label string, low, high float64) axis {
	a := axis{label: label, min: low, max: high, log: true}
	decades := math.Log10(high / low)
	factors := []float64{1}
	if decades < 0.7 {
		a.ticks = linearAxis(label, low, high).ticks
		return a
	} else if decades < 1.2 {
		factors = []float64{1, 2, 3, 5}
	} else if decades < 2.2 {
		factors = []float64{1, 2, 5}
	} else if decades < 3 {
		factors = []float64{1, 3}
	}
	stride := math.Ceil(decades / 5)
	for power := stride * math.Floor(math.Log10(low)/stride); power <= math.Log10(high); power += stride {
		for _, factor := range factors {
			if v := factor * math.Pow(10, power); low <= v && v <= high {
				a.ticks = append(a.ticks, tick(v))
			}
		}
	}
	return a
}

// tick labels a value briefly: 0.25, 4000, 20k, 3M, 1e−5.
func tick(v float64) plot.Tick {
	scale, suffix := 1.0, ""
	switch size := math.Abs(v); {
	case size == 0:
		return plot.Tick{Label: "0"}
	case size >= 1e9:
	case size >= 1e6:
		scale, suffix = 1e6, "M"
	case size >= 1e4:
		scale, suffix = 1e3, "k"
	}
	label := strconv.FormatFloat(v/scale, 'g', 6, 64) + suffix
	return plot.Tick{Value: v, Label: strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e−", "-", "−").Replace(label)}
}
