package datasets

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// standardisedOn is f with the mean and standard deviation that some rows of the
// points have in each Euclidean coordinate. A constant one keeps its unit.
func (f Format) standardisedOn(points []float64, rows []int) Format {
	f.Factors = slices.Clone(f.Factors)
	for i := range f.Factors {
		factor := &f.Factors[i]
		if factor.coords.manifold != euclidean.manifold {
			continue
		}
		values, ambient := make([]float64, len(rows)), f.manifold.Ambient()
		for c := range factor.Ambient {
			for j, row := range rows {
				values[j] = points[row*ambient+factor.start+c]
			}
			mean, scale := stat.PopMeanStdDev(values, nil)
			if slices.Min(values) == slices.Max(values) || !(scale > 0) {
				scale = 1
			}
			factor.Mean, factor.Scale = append(factor.Mean, mean), append(factor.Scale, scale)
		}
	}
	return f
}

// standardise takes points from the user's units to the models', in place.
func (f Format) standardise(points []float64) {
	for _, factor := range f.Factors {
		for c, scale := range factor.Scale {
			for i, ambient := factor.start+c, f.manifold.Ambient(); i < len(points); i += ambient {
				points[i] = (points[i] - factor.Mean[c]) / scale
			}
		}
	}
}

// restore takes the factor's own coordinates back to the user's units.
func (f Factor) restore(x []float64) {
	for c, scale := range f.Scale {
		x[c] = tidy(f.Mean[c]+scale*x[c], math.Abs(f.Mean[c])+scale*(1+math.Abs(x[c])))
	}
}

// Restored is a copy of some points of a split with their Euclidean factors back in
// the user's units, as the dataset's Inside and LogDensity take them.
func (f Format) Restored(points []float64) []float64 {
	points = slices.Clone(points)
	for _, factor := range f.Factors {
		for x := range slices.Chunk(points, f.manifold.Ambient()) {
			factor.restore(x[factor.start:])
		}
	}
	return points
}

// LogJacobian turns a model's log density, when added to it, into that in the
// user's units. It is 0 without a Euclidean factor.
func (f Format) LogJacobian() (sum float64) {
	for _, factor := range f.Factors {
		for _, scale := range factor.Scale {
			sum -= math.Log(scale)
		}
	}
	return sum
}
