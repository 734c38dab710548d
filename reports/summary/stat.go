package summary

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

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

// An Interval is an estimate and its confidence limits, which are infinite when there are none.
type Interval struct{ Estimate, Low, High float64 }
