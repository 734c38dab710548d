package gate

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A cell's variance of log scores is estimated from its own seeds together with
// borrowed degrees of freedom from all cells (Smyth's moderated t, 2004). That
// pool in turn starts from an assumed spread, so a baseline of one seed works.
const (
	borrowed      = 4
	assumedSpread = 0.15
	assumedWeight = 2
	leastScore    = 1e-6 // stands for an MMD of 0, which has no logarithm
)

// A sample summarises the logarithms of a cell's scores. Seeds move a score by
// a factor, whatever its size, so the logarithms' spreads are alike over cells.
type sample struct{ n, mean, squares float64 }

func logSample(values []float64) sample {
	logs := make([]float64, len(values))
	for i, v := range values {
		logs[i] = math.Log(v)
	}
	n := float64(len(logs))
	mean, variance := stat.PopMeanVariance(logs, nil)
	return sample{n, mean, n * variance}
}

// pooledVariance is the variance between seeds of one metric, over all cells.
func pooledVariance(cells []Cell, metric string) float64 {
	squares, freedom := assumedWeight*assumedSpread*assumedSpread, float64(assumedWeight)
	for _, c := range cells {
		if values := c.Metrics[metric]; len(values) > 1 {
			s := logSample(values)
			squares, freedom = squares+s.squares, freedom+s.n-1
		}
	}
	return squares / freedom
}

// margin is how far the mean log score of n new seeds may lie from the
// baseline's, if chance alone is to take it higher with probability alpha. The
// new seeds' own spread is left out, or an unstable method would widen its limit.
func margin(baseline sample, pooled, n, alpha float64) float64 {
	freedom := baseline.n - 1 + borrowed
	variance := (baseline.squares + borrowed*pooled) / freedom
	t := -distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(alpha)
	return t * math.Sqrt(variance*(1/baseline.n+1/n))
}
