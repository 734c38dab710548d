package summary

// An Outcome is what the seeds say about a difference.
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
)

// A Difference sets one cell's metric against another's.
type Difference struct {
	A, B     Stat
	Interval // of B's mean minus A's, at Confidence
	Outcome  Outcome
}

// Compare judges b against a. It declares no winner where seeds diverged, since
// the mean of the survivors flatters, nor across different splits.
func Compare(a Cell, metricA string, b Cell, metricB string) Difference {
	d := Difference{A: a.Stat(metricA), B: b.Stat(metricB)}
	d.Interval = Welch(d.A, d.B, Confidence)
	switch {
	case a.Data != b.Data:
		d.Outcome = OtherData
	case len(a.Diverged)+len(b.Diverged) > 0:
		d.Outcome = Incomplete
	case d.A.N == 0 || d.B.N == 0:
		d.Outcome = Unmeasured
	case !d.A.Finite() || !d.B.Finite() || d.A.N < len(a.Done) || d.B.N < len(b.Done):
		d.Outcome = Incomplete
	case !d.Bounded():
		d.Outcome = TooFewSeeds
	default:
		d.Outcome = [...]Outcome{Lower, WithinNoise, Higher}[d.Sign()+1]
	}
	return d
}

// Judged reports whether the interval means anything.
func (d Difference) Judged() bool {
	return d.Outcome == Lower || d.Outcome == Higher || d.Outcome == WithinNoise
}
