package summary

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Confidence is the level of the intervals that reports print.
const Confidence = 0.95

// A Stat describes a number over N seeds. SD is the sample standard deviation,
// and 0 below two seeds. Mean is NaN without seeds, and if any seed's value is.
type Stat struct {
	Mean, SD float64
	N        int
}

// Describe summarises one value for each seed.
func Describe(values []float64) Stat {
	switch len(values) {
	case 0:
		return Stat{Mean: math.NaN()}
	case 1:
		return Stat{Mean: values[0], N: 1}
	}
	mean, sd := stat.MeanStdDev(values, nil)
	return Stat{Mean: mean, SD: sd, N: len(values)}
}

// Finite reports whether there is a usable mean.
func (s Stat) Finite() bool { return s.N > 0 && !math.IsNaN(s.Mean) && !math.IsInf(s.Mean, 0) }

// Interval is Student's two-sided confidence interval for the mean.
func (s Stat) Interval(confidence float64) Interval {
	if s.N < 2 || !s.Finite() {
		return unbounded(s.Mean)
	}
	return student(s.Mean, s.squaredError(), float64(s.N-1), confidence)
}

func (s Stat) squaredError() float64 { return s.SD * s.SD / float64(s.N) }

// An Interval is an estimate and its confidence limits, which are infinite when
// the seeds are too few to give any.
type Interval struct{ Estimate, Low, High float64 }

// Bounded reports whether the limits are finite.
func (i Interval) Bounded() bool { return !math.IsInf(i.Low, 0) && !math.IsInf(i.High, 0) }

// Sign is −1 or +1 if the whole interval lies below or above zero, and otherwise
// 0: the estimate is within noise.
func (i Interval) Sign() int {
	switch {
	case i.High < 0:
		return -1
	case i.Low > 0:
		return 1
	}
	return 0
}

// Welch is the two-sided confidence interval for b's mean minus a's, without
// assuming equal variances. It takes the two as independent, which is cautious
// when they share seeds.
func Welch(a, b Stat, confidence float64) Interval {
	if a.N < 2 || b.N < 2 || !a.Finite() || !b.Finite() {
		return unbounded(b.Mean - a.Mean)
	}
	va, vb := a.squaredError(), b.squaredError()
	share := va / (va + vb)
	freedom := 1 / (share*share/float64(a.N-1) + (1-share)*(1-share)/float64(b.N-1))
	return student(b.Mean-a.Mean, va+vb, freedom, confidence)
}

func student(estimate, squaredError, freedom, confidence float64) Interval {
	switch {
	case squaredError == 0:
		return Interval{estimate, estimate, estimate}
	case !(squaredError < math.Inf(1)):
		return unbounded(estimate)
	}
	half := math.Sqrt(squaredError) * distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile((1+confidence)/2)
	return Interval{estimate, estimate - half, estimate + half}
}

func unbounded(estimate float64) Interval { return Interval{estimate, math.Inf(-1), math.Inf(1)} }
