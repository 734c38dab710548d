package score

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/kernel/pairs"
	"github.com/rmfbench/rmfbench/internal/metric"
)

func TestUnitsStayTogether(t *testing.T) {
	rows, units := upTo(7), []int{5, 9, 5, 2, 7, 9, 5}
	if ends := arrange(rows, units, 3); !slices.Equal(rows, []int{0, 2, 4, 6, 1, 5, 3}) || !slices.Equal(ends, []int{4, 6, 7}) {
		t.Errorf("rows %v end at %v", rows, ends)
	}
	if ends := arrange(upTo(3), units, 16); ends != nil {
		t.Errorf("two units end at %v", ends)
	}
}

// Two fixed models meet many fresh test sets. The jackknife must give the standard
// deviation of their difference: first when both are nearly perfect, then when both
// are poor, then when the test points come in blocks of near copies.
func TestJackknifeGivesTheSpreadOverTestSets(t *testing.T) {
	const n, sets, trials = 96, 16, 120
	m, sizes := geometry.NewTorus(2), protocol
	sizes.maxSets = sets
	train := datasets.Part{Points: clusters(m, 100, 0.4, -1)}
	for name, c := range map[string]struct {
		spreads [2]float64
		block   int
	}{"good": {[2]float64{0.36, 0.44}, 1}, "poor": {[2]float64{0.2, 0.9}, 1}, "blocks": {[2]float64{0.3, 0.6}, 8}} {
		differences, variances := map[string][]float64{}, map[string][]float64{}
		for trial := range int64(trials) {
			test := datasets.Part{Points: blurred(m, slices.Repeat(clusters(m, n/c.block, 0.4, trial), c.block), 0.05)}
			for i := 0; c.block > 1 && i < n; i++ {
				test.Groups = append(test.Groups, i%(n/c.block))
			}
			j := newJudge(&datasets.Dataset{Manifold: m}, datasets.Split{Train: train, Test: test}, sizes, pairs.Fastest)
			var results [2]Result
			for k, spread := range c.spreads {
				e := j.begin(t.Context(), onTest, nil)
				e.distances(clusters(m, sets*n, spread, 1000*int64(k+1)+trial), sets)
				var densities []float64
				for x := range slices.Chunk(j.Points(metric.Test), 2) {
					densities = append(densities, -math.Pow(m.Distance(x, train.Points[:2]), spread))
				}
				results[k] = must(e.densities(densities))
			}
			for metric, left := range results[0].Jackknife {
				floats.Sub(left, results[1].Jackknife[metric])
				differences[metric] = append(differences[metric], results[0].Metrics[metric]-results[1].Metrics[metric])
				variances[metric] = append(variances[metric], float64(len(left)-1)*stat.PopVariance(left, nil))
			}
		}
		if len(differences) != 7 {
			t.Errorf("%d metrics have a jackknife", len(differences))
		}
		for metric := range differences {
			ratio := math.Sqrt(stat.Mean(variances[metric], nil)) / stat.StdDev(differences[metric], nil)
			t.Logf("%s %s: %.2f", name, metric, ratio)
			if !(ratio > 0.75 && ratio < 1.5) { // the true spread is known to 7%
				t.Errorf("%s models, %s: the jackknife gives %.2f times the spread", name, metric, ratio)
			}
		}
	}
}
