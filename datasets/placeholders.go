package datasets

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rmfbench/rmfbench/internal/stream"
	"github.com/rmfbench/rmfbench/internal/words"
)

// A survey keeps a table's rows as they were written: all of a small table, and
// a random share of a large one.
type survey struct {
	width  int
	share  float64
	rng    *stream.Stream
	rows   []float64
	sorted [][]float64
}

func newSurvey(rows, width int) survey {
	const mostValues = 1 << 18
	return survey{width: width, share: mostValues / float64(rows*width), rng: stream.New(0, "survey"), sorted: make([][]float64, width)}
}

func (s *survey) add(row []float64) {
	if s.share >= 1 || s.rng.Float64() < s.share {
		s.rows = append(s.rows, row...)
	}
}

func (s *survey) len() int { return len(s.rows) / s.width }

// column lists the values of one coordinate in ascending order.
func (s *survey) column(i int) []float64 {
	if s.sorted[i] == nil {
		for row := range slices.Chunk(s.rows, s.width) {
			s.sorted[i] = append(s.sorted[i], row[i])
		}
		slices.Sort(s.sorted[i])
	}
	return s.sorted[i]
}

// A tally is the distinct values of a column, in ascending order, and their counts.
type tally struct {
	values []float64
	counts []int
	step   float64 // the least gap between two
}

func tallyOf(sorted []float64) tally {
	t := tally{step: math.Inf(1)}
	for i, v := range sorted {
		if i > 0 && v == sorted[i-1] {
			t.counts[len(t.counts)-1]++
			continue
		}
		if t.values, t.counts = append(t.values, v), append(t.counts, 1); i > 0 {
			t.step = min(t.step, v-sorted[i-1])
		}
	}
	return t
}

// checkPlaceholders refuses values that look like a stand-in for "unknown". An empty
// missing or missing_points, or both keys together, say that what is left is real.
func (r *reader) checkPlaceholders() error {
	given := r.Missing != nil || r.MissingPoints != nil
	if !r.wary || r.survey.len() < MinPoints || given && (r.Missing != nil && r.MissingPoints != nil || len(r.Missing)+len(r.MissingPoints) == 0) {
		return nil
	}
	// ifReal offers, as an empty list, the preferred key unless that is in use.
	ifReal := func(preferred string) string {
		if r.Missing != nil {
			preferred = "missing_points"
		} else if r.MissingPoints != nil {
			preferred = "missing"
		}
		return "if it is real, write " + preferred + " = []"
	}
	t, tallies := r.table, make([]tally, len(r.columns))
	for i := range tallies {
		tallies[i] = tallyOf(r.survey.column(i))
	}
	if zeros := r.survey.pileAtZero(tallies); zeros > 0 {
		return t.Errorf("%s are all exactly 0 in %s, which looks like a placeholder for no position; to skip such rows, write %s; %s",
			t.Describe(r.columns...), r.survey.describe(zeros), r.missingPointsLine(make([]float64, len(tallies))), ifReal("missing_points"))
	}
	for _, p := range r.pieces {
		signed := slices.ContainsFunc(tallies[p.from:][:p.count], func(t tally) bool { return t.values[0] < 0 })
		for i, c := range p.columns {
			if tally := tallies[p.from+i]; len(tally.values) > 2 {
				if k, why := tally.placeholder(p.coords, i, signed); why != "" {
					return t.Errorf("%s is exactly %v in %s, %s; to skip such rows, write %s; %s",
						t.Describe(c), tally.values[k], r.survey.describe(tally.counts[k]), why, r.missingLine(fmt.Sprint(tally.values[k])), ifReal("missing"))
				}
			}
		}
	}
	return nil
}

func (s *survey) describe(count int) string {
	if s.share >= 1 {
		return words.Count(count, "row")
	}
	return fmt.Sprintf("about %.2g%% of the rows", 100*float64(count)/float64(s.len()))
}

// pileAtZero counts the rows of two or more zeros and nothing else, if they
// recur, and outnumber all the rows within two steps of them.
func (s *survey) pileAtZero(tallies []tally) int {
	zeros, near := 0, 0
	for row := range slices.Chunk(s.rows, s.width) {
		steps := 0.0
		for i, v := range row {
			steps = max(steps, math.Abs(v)/tallies[i].step)
		}
		if slices.Min(row) == 0 && slices.Max(row) == 0 {
			zeros++
		} else if steps < 2.5 {
			near++
		}
	}
	if s.width < 2 || zeros < 2 || zeros <= near {
		return 0
	}
	return zeros
}

var nines = regexp.MustCompile(`^-?9+\.?9*$`)

func isNines(v float64) bool { return nines.MatchString(strconv.FormatFloat(v, 'f', -1, 32)) }

// placeholder finds, in a column of these coords, the index of a value that marks
// absence, and says why it seems to. Signed tells that the coords' angles go below 0.
func (t tally) placeholder(c *coords, column int, signed bool) (index int, why string) {
	last, angle := len(t.values)-1, c.turn != 0 && c.wraps(column)
	least, most, second, secondMost := t.values[0], t.values[last], t.values[1], t.values[last-1]
	switch {
	case angle && most == c.turn && signed && secondMost <= c.turn/2:
		return last, "while its other angles are within half a turn of 0, so that looks like a marker"
	case angle && (least == -1 || isNines(least)) && least < 0 && second >= 0 && most > c.turn/2:
		return 0, "while no other angle is negative, so that looks like a marker"
	case c == &euclidean && least <= -99 && isNines(least) && -least > 2*max(-second, most):
		return 0, "far from its other values, so that looks like a marker"
	case c == &euclidean && most >= 99 && isNines(most) && most > 2*max(-least, secondMost):
		return last, "far from its other values, so that looks like a marker"
	}
	fine := c.turn != 0 && slices.ContainsFunc(t.values, func(v float64) bool { return math.Mod(v, c.turn/720) != 0 })
	// Rounding shares one bin between 0 and a full turn. Weather reports, in tens of
	// degrees, write calm as 0 and north as 360.
	if angle && c.manifold == degrees.manifold && least == 0 && most == c.turn {
		beside := float64(max(t.counts[1], t.counts[last-1]))
		if c.turn == 360 && t.step == 10 || float64(t.counts[0]+t.counts[last]) > 1.25*beside+3*math.Sqrt(beside) {
			if fine && t.counts[last] > t.counts[0] {
				index = last
			}
			return index, fmt.Sprintf("and has both 0 and %v for one direction, so one of them may mark an absent value, as 0 marks calm", c.turn)
		}
	}
	// Where angles are finer than half a degree, no real one is much commoner than all the others.
	index = slices.Index(t.counts, slices.Max(t.counts))
	v, next := t.values[index], slices.Max(slices.Concat(t.counts[:index], t.counts[index+1:]))
	if fine && t.counts[index] > 3*next && (v == 0 && c.turn == 360 || v == -1 || v == 360 || isNines(v) && v != 9) {
		return index, "far more often than any other value, so that looks like a placeholder"
	}
	return 0, ""
}

// missingLine is the key missing, with one more marker.
func (r *reader) missingLine(marker string) string {
	var quoted []string
	for _, m := range append(slices.Clip(r.Missing), marker) {
		quoted = append(quoted, fmt.Sprintf("%.100q", m))
	}
	return "missing = [" + strings.Join(quoted, ", ") + "]"
}

// missingPointsLine is the key missing_points, with one more point.
func (r *reader) missingPointsLine(point []float64) string {
	return "missing_points = " + strings.ReplaceAll(fmt.Sprint(append(slices.Clip(r.MissingPoints), point)), " ", ", ")
}
