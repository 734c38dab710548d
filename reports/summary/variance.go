package summary

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/rmfbench/rmfbench/store"
)

// A component is one independent part of an estimate's variance, with its degrees of freedom.
type component struct{ variance, freedom float64 }

// A reading is one seed's score, and its values with each group of test points left out.
type reading struct {
	value     float64
	jackknife []float64
}

func (s Score) read(run store.Run) reading {
	value, _ := Value(run, s.Metric)
	return reading{value, run.Jackknife[s.Metric.String()]}
}

// variance lists what makes a difference uncertain, or nothing if the seeds are too few.
// Runs are paired by seed and split. On one split, sides with other seeds are independent.
func (d *Difference) variance() []component {
	a, b := d.A.runs(), d.B.runs()
	var pairs []reading
	for _, x := range a {
		if i := slices.IndexFunc(b, func(y store.Run) bool { return x.Seed == y.Seed && x.Data == y.Data }); i >= 0 {
			pairs = append(pairs, d.B.read(b[i]).minus(d.A.read(x)))
		}
	}
	resplit := slices.ContainsFunc(slices.Concat(a, b), func(r store.Run) bool { return r.Data != a[0].Data })
	switch {
	case min(len(a), len(b)) < 2 || resplit && len(pairs) < 2:
		return nil
	case resplit:
		// The seeds' splits overlap, so their differences are correlated. This is the
		// correction of Nadeau and Bengio: (1/n + test/train)·s² in place of s²/n.
		seeds := overSeeds(pairs)
		seeds.variance *= 1 + float64(len(pairs)*d.A.Cell.Data.Test)/float64(d.A.Cell.Data.Train)
		d.Estimate, d.Pairs, d.TestSet = mean(pairs).value, len(pairs), true
		return []component{seeds}
	case len(pairs) == max(len(a), len(b)):
		d.Pairs = len(pairs)
		return d.withTestSet(mean(pairs), pairs)
	}
	var left, right []reading
	for _, run := range a {
		left = append(left, d.A.read(run))
	}
	for _, run := range b {
		right = append(right, d.B.read(run))
	}
	return d.withTestSet(mean(right).minus(mean(left)), left, right)
}

// withTestSet gives the variance over seeds of each independent sample, and then what the
// one test set adds. That is the jackknife variance of the estimate, less the part that
// differs from seed to seed and so is counted already (Obuchowski and Rockette).
func (d *Difference) withTestSet(estimate reading, samples ...[]reading) (parts []component) {
	var freedom float64
	for _, sample := range samples {
		parts, freedom = append(parts, overSeeds(sample)), freedom+float64(len(sample)-1)
	}
	if d.TestSet = len(estimate.jackknife) > 1; !d.TestSet {
		return parts
	}
	common := estimate.overPoints()
	for _, sample := range samples {
		centre, n := mean(sample), float64(len(sample))
		for _, r := range sample {
			common -= r.minus(centre).overPoints() / (n * (n - 1))
		}
	}
	// Two or three seeds often agree by chance. With the groups' many degrees of freedom,
	// Satterthwaite's formula would then trust an interval that is too narrow.
	return append(parts, component{max(common, 0), min(freedom, float64(len(estimate.jackknife)-1))})
}

func overSeeds(sample []reading) component {
	values, n := make([]float64, len(sample)), float64(len(sample))
	for i, r := range sample {
		values[i] = r.value
	}
	return component{stat.Variance(values, nil) / n, n - 1}
}

// overPoints is the jackknife's variance, (G−1)/G · Σ(x − mean)² over G groups.
func (r reading) overPoints() float64 {
	groups := float64(len(r.jackknife))
	return stat.Variance(r.jackknife, nil) * (groups - 1) * (groups - 1) / groups
}

// plus is r + weight·other. It has no jackknife unless both have the same groups.
func (r reading) plus(weight float64, other reading) reading {
	sum := reading{value: r.value + weight*other.value}
	if len(r.jackknife) == len(other.jackknife) {
		sum.jackknife = floats.AddScaledTo(make([]float64, len(r.jackknife)), r.jackknife, weight, other.jackknife)
	}
	return sum
}

func (r reading) minus(other reading) reading { return r.plus(-1, other) }

func mean(sample []reading) reading {
	sum := reading{jackknife: make([]float64, len(sample[0].jackknife))}
	for _, r := range sample {
		sum = sum.plus(1/float64(len(sample)), r)
	}
	return sum
}

// student gives Student's interval and two-sided p-value, with Satterthwaite's degrees of freedom.
func student(estimate float64, parts []component) (Interval, float64) {
	var variance, inverse float64
	for _, c := range parts {
		variance += c.variance
	}
	switch {
	case variance == 0 && estimate != 0:
		return Interval{estimate, estimate, estimate}, 0
	case variance == 0:
		return Interval{}, 1
	case !(variance < math.Inf(1)):
		return Interval{estimate, math.Inf(-1), math.Inf(1)}, 1
	}
	for _, c := range parts {
		share := c.variance / variance
		inverse += share * share / c.freedom
	}
	t := distuv.StudentsT{Sigma: math.Sqrt(variance), Nu: 1 / inverse}
	half := t.Quantile((1 + Confidence) / 2)
	return Interval{estimate, estimate - half, estimate + half}, 2 * t.Survival(math.Abs(estimate))
}
