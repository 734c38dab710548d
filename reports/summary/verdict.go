package summary

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/store"
)

// Confidence is the level of the intervals and tests that reports print.
const Confidence = 0.95

// An Outcome is what the runs say about a difference.
type Outcome string

// The outcomes. Lower and Higher describe B.
const (
	Lower       Outcome = "lower"
	Higher      Outcome = "higher"
	WithinNoise Outcome = "within noise"
	TooFewSeeds Outcome = "too few seeds"
	Incomplete  Outcome = "incomplete" // a seed diverged or gave no finite number
	Unmeasured  Outcome = "not measured"
	OtherData   Outcome = "other data"
	BlindMetric Outcome = "blind metric"
	Copied      Outcome = "copies of training points"
)

// A Score is one metric of one cell.
type Score struct {
	Cell   Cell
	Metric metric.Metric
}

// Stat summarises the score over seeds.
func (s Score) Stat() Stat { return s.Cell.Stat(s.Metric) }

// Label names whose score it is, for readers.
func (s Score) Label() string {
	switch {
	case s.Metric.Reference == metric.Noise:
		return "Noise"
	case s.Metric.Unguided:
		return s.Cell.Label() + ", no label"
	case s.Metric.NFE > 1:
		return fmt.Sprintf("%s, %d NFE", s.Cell.Label(), s.Metric.NFE)
	}
	return s.Cell.Label()
}

// Flaw says why a score takes no rank and no verdict, or is empty. Where seeds
// diverged, the mean of the survivors would flatter.
func (s Score) Flaw() Outcome {
	c, stat := s.Cell.For(s.Metric), s.Stat()
	switch {
	case len(c.Diverged) > 0:
		return Incomplete
	case stat.N == 0:
		return Unmeasured
	case !stat.Finite() || stat.N < len(c.Done):
		return Incomplete
	case c.Blind(s.Metric):
		return BlindMetric
	case c.Copies(s.Metric):
		return Copied
	}
	return ""
}

func (s Score) runs() []store.Run { return s.Cell.For(s.Metric).Done }

// A Difference sets one score against another. Judge fills in the fields after Family.
type Difference struct {
	A, B     Score
	Family   string  // names the differences that are corrected together
	Interval         // of B minus A, at Confidence, taken alone
	P        float64 // two-sided, after Holm's correction; NaN without a test
	Pairs    int     // of runs that share a seed and split; 0 if the seeds were taken as independent
	TestSet  bool    // the interval also covers the choice of test points
	Outcome  Outcome
}

// Labels names the two sides for readers.
func (d Difference) Labels() (a, b string) { return d.A.Label(), d.B.Label() }

// Judged reports whether the interval means anything.
func (d Difference) Judged() bool {
	return d.Outcome == Lower || d.Outcome == Higher || d.Outcome == WithinNoise
}

// Judge gives every verdict in the reports. In each family, the chance that any
// difference is wrongly called real is at most 1 − Confidence.
func Judge(differences []Difference) {
	families := map[string][]*Difference{}
	for i := range differences {
		d := &differences[i]
		if d.test(); d.Judged() {
			families[d.Family] = append(families[d.Family], d)
		}
	}
	for _, family := range families {
		holm(family)
	}
}

// holm multiplies the smallest of n p-values by n, the next by n − 1, and so on.
func holm(tested []*Difference) {
	slices.SortStableFunc(tested, func(a, b *Difference) int { return cmp.Compare(a.P, b.P) })
	highest := 0.0
	for i, d := range tested {
		highest = max(highest, min(1, float64(len(tested)-i)*d.P))
		if d.P = highest; d.P < 1-Confidence && d.Estimate < 0 {
			d.Outcome = Lower
		} else if d.P < 1-Confidence {
			d.Outcome = Higher
		}
	}
}

// test finds the interval and the uncorrected P, or else the reason that there are none.
func (d *Difference) test() {
	d.Interval, d.P = Interval{d.B.Stat().Mean - d.A.Stat().Mean, math.Inf(-1), math.Inf(1)}, math.NaN()
	a, b := d.A.runs(), d.B.runs()
	shared := slices.ContainsFunc(a, func(x store.Run) bool {
		return slices.ContainsFunc(b, func(y store.Run) bool { return x.Data == y.Data })
	})
	if d.Outcome = cmp.Or(d.A.Flaw(), d.B.Flaw()); !shared && len(a) > 0 && len(b) > 0 {
		d.Outcome = OtherData
	}
	if d.Outcome != "" {
		return
	}
	parts := d.variance()
	if d.Outcome = TooFewSeeds; parts != nil {
		d.Interval, d.P = student(d.Estimate, parts)
		d.Outcome = WithinNoise
	}
}

// Standings judges a column of scores against the one with the best mean. It returns the
// indices of those that take a rank, best first, and the differences of the others from it.
func Standings(column []Score) (order []int, behind []Difference) {
	means := make([]float64, len(column))
	for i, s := range column {
		if means[i] = s.Stat().Mean; s.Metric.Direction() == metric.Higher {
			means[i] = -means[i]
		}
		if s.Metric.Direction() != metric.Neither && s.Flaw() == "" {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(means[i], means[j]) })
	for _, i := range order[min(1, len(order)):] {
		behind = append(behind, Difference{A: column[order[0]], B: column[i]})
	}
	Judge(behind)
	return order, behind
}
