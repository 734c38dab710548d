package gate

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/rmfbench/rmfbench/internal/metric"
)

// A measure is a metric that the gate holds. Lower is better.
type measure struct {
	metric.Metric
	scale
}

var measures = []measure{
	{metric.MMD, mmdScale}, {metric.MMDFine, mmdScale}, {metric.MMDScaled, mmdScale},
	{metric.NNAccuracy, scale{spread: 0.02, clear: func(noise float64) float64 { return (noise + 0.5) / 2 }}},
	{metric.NLL, scale{spread: 0.1, least: math.Inf(-1), clear: func(noise float64) float64 { return noise - 0.5 }}},
}

// Seeds move an MMD by a factor, whatever its size, so its logarithm's spread is
// alike over cells. An MMD of 0 has no logarithm.
var mmdScale = scale{logarithmic: true, spread: 0.15, least: 1e-6, clear: func(noise float64) float64 { return noise / 2 }}

// A scale says how a metric's values are averaged and how far they may stray.
type scale struct {
	logarithmic bool
	spread      float64 // between seeds, as assumed before any is seen
	least       float64 // lower values count as this
	// clear is the score under which a model is far from noise: halfway from noise
	// to a perfect score, or half a nat for the NLL, which has no perfect score.
	clear func(noise float64) float64
}

// A cell's variance is estimated from its own seeds together with borrowed degrees
// of freedom from all cells (Smyth's moderated t, 2004). That pool in turn starts
// from the assumed spread, so a baseline of one seed works.
const (
	borrowed      = 4
	assumedWeight = 2
)

// A sample summarises a cell's scores, or on a logarithmic scale their logarithms.
type sample struct{ n, mean, squares float64 }

func (s scale) sample(values []float64) sample {
	scaled := make([]float64, len(values))
	for i, v := range values {
		if scaled[i] = v; s.logarithmic {
			scaled[i] = math.Log(v)
		}
	}
	n := float64(len(scaled))
	mean, variance := stat.PopMeanVariance(scaled, nil)
	return sample{n, mean, n * variance}
}

// score turns a sample's mean back into the metric's units.
func (s scale) score(mean float64) float64 {
	if s.logarithmic {
		return math.Exp(mean)
	}
	return mean
}

// ceiling is the highest limit that a baseline may have: halfway to the noise, if it
// is clear of that. Few seeds would otherwise let an untrained model pass.
func (s scale) ceiling(baseline, noise float64) float64 {
	if baseline < s.clear(noise) {
		return (baseline + noise) / 2
	}
	return math.Inf(1)
}

// pooledVariance is the variance between seeds over all cells.
func (m measure) pooledVariance(cells []Cell) float64 {
	squares, freedom := assumedWeight*m.spread*m.spread, float64(assumedWeight)
	for _, c := range cells {
		if values := c.Metrics[m.String()]; len(values) > 1 {
			s := m.sample(values)
			squares, freedom = squares+s.squares, freedom+s.n-1
		}
	}
	return squares / freedom
}

// margin is how far the mean of n new seeds may lie from the baseline's, if chance
// alone is to take it higher with probability alpha. The new seeds' own spread is
// left out, or an unstable method would widen its limit.
func margin(baseline sample, pooled, n, alpha float64) float64 {
	freedom := baseline.n - 1 + borrowed
	variance := (baseline.squares + borrowed*pooled) / freedom
	t := -distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(alpha)
	return t * math.Sqrt(variance*(1/baseline.n+1/n))
}
