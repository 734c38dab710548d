package figures

import (
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
)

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

const logScale = " (log scale)"

// fit returns an axis with a little room around the span. It is logarithmic,
// and says so, if the values are positive and cover more than that factor.
func (s span) fit(label string, factor float64) axis {
	if s.low > 1e-100 && s.high > max(factor, 1.01)*s.low {
		room := math.Pow(s.high/s.low, 0.04)
		return logAxis(strings.TrimSpace(label+logScale), s.low/room, s.high*room)
	}
	room := max(0.04*(s.high-s.low), 1e-3*math.Abs(s.high))
	if room < 1e-100 {
		room = 1
	}
	return linearAxis(label, s.low-room, s.high+room)
}

// linearAxis has three to seven ticks.
func linearAxis(label string, low, high float64) axis {
	return steppedAxis(label, low, high, niceStep((high-low)/6))
}

// niceStep rounds up to 1, 2 or 5 times a power of ten.
func niceStep(least float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5} {
		if power*factor >= least {
			return power * factor
		}
	}
	return 10 * power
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

// tick labels a value briefly: 0.25, 4000, 20k, 3M, 500120, 1e−5.
func tick(v float64) plot.Tick {
	scale, suffix := 1.0, ""
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', 2, 64), 64)
	switch size := math.Abs(v); {
	case size == 0:
		return plot.Tick{Label: "0"}
	case size >= 1e9 || math.Abs(v-rounded) > 1e-10*size:
	case size >= 1e6:
		scale, suffix = 1e6, "M"
	case size >= 1e4:
		scale, suffix = 1e3, "k"
	}
	label := strconv.FormatFloat(v/scale, 'g', 10, 64) + suffix
	return plot.Tick{Value: v, Label: strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e−", "-", "−").Replace(label)}
}
