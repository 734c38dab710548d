package laws

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// sampleFollowsDensity takes Barker's step, to a point at distance 1 with probability
// p(y)/(p(x) + p(y)). That leaves the density p as it is, so if Sample draws from p,
// the mean distance from a fixed point does not change.
func sampleFollowsDensity(d draw) {
	const draws = 4000
	changes := make([]float64, draws)
	for i := range changes {
		d.x = d.point()
		y := d.of(d.Exp, d.x, d.direction())
		changes[i] = (d.Distance(d.y, y) - d.Distance(d.y, d.x)) / (1 + math.Exp(d.LogPrior(d.x)-d.LogPrior(y)))
	}
	mean, deviation := stat.MeanStdDev(changes, nil)
	within("the mean change of distance", []float64{mean}, []float64{0}, 5*deviation/math.Sqrt(draws))
}

// unitMass finds the volume of a small ball as the mean of 1/p over the draws in it.
// Above three dimensions, a ball that holds enough draws is too large to be nearly flat.
func unitMass(d draw) {
	if d.Dim() > 3 {
		return
	}
	const draws, inside = 30_000, 600
	type sample struct {
		x                    []float64
		logDensity, distance float64
	}
	samples := make([]sample, draws)
	for i := range samples {
		x := d.point()
		samples[i] = sample{x: x, logDensity: d.LogPrior(x)}
	}
	centre := slices.MaxFunc(samples, func(a, b sample) int { return cmp.Compare(a.logDensity, b.logDensity) }).x
	for i := range samples {
		samples[i].distance = d.Distance(centre, samples[i].x)
	}
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.distance, b.distance) })
	volume, half := 0.0, float64(d.Dim())/2
	for _, s := range samples[:inside] {
		volume += math.Exp(-s.logDensity) / draws
	}
	flat := math.Pow(math.Pi*samples[inside].distance*samples[inside].distance, half) / math.Gamma(half+1)
	// The standard error is 1/√inside = 4%, and curvature accounts for a few percent.
	within("the mass", []float64{flat / volume}, []float64{1}, 0.2)
}
