package summary

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/internal/stream"
	"github.com/rmfbench/rmfbench/store"
)

// An Overall is one row's standing across datasets.
type Overall struct {
	Row   Cell
	Rank  Interval // the mean over datasets; 1 is best, and ties share their mean rank
	Ratio Interval // the geometric mean over datasets of score/floor
	// Of the Runs behind those, Collapsed ended at noise level.
	Runs, Collapsed int
	Seconds         float64 // of training, as the mean over datasets
}

// Across sums up a distance over the datasets on which it is not blind, which it also
// returns. It leaves out the rows that have no rank on one of them. Its intervals are
// percentiles of a bootstrap that draws datasets, and then the same seeds for every row.
func (s *Summary) Across(m metric.Metric) (rows []Overall, data []store.Data) {
	for _, d := range s.Data {
		if on := s.On(d); on.Has(m.Of(metric.Floor)) && !slices.ContainsFunc(on.Cells, func(c Cell) bool { return c.Blind(m) }) {
			data = append(data, d)
		}
	}
	ratios := make([][][]float64, len(data)) // by dataset, row and seed
	for _, row := range s.Rows() {
		if own := s.ratios(row, data, m); own != nil {
			rows = append(rows, s.tally(row, data, m))
			for d := range data {
				ratios[d] = append(ratios[d], own[d])
			}
		}
	}
	const draws = 1000
	rng, drawn := stream.New(0, "bootstrap"), make([][][]float64, draws)
	for k := range drawn {
		for range ratios {
			drawn[k] = append(drawn[k], resampledMeans(ratios[rng.IntN(len(ratios))], rng.Rand))
		}
	}
	var means [][]float64
	for _, dataset := range ratios {
		means = append(means, resampledMeans(dataset, nil))
	}
	for i := range rows {
		rows[i].Rank = bootstrap(means, drawn, func(scores []float64) float64 { return rank(scores[i], scores) }, stat.Mean)
		rows[i].Ratio = bootstrap(means, drawn, func(scores []float64) float64 { return scores[i] }, stat.GeometricMean)
	}
	return rows, data
}

func (s *Summary) tally(row Cell, data []store.Data, m metric.Metric) Overall {
	all := Overall{Row: row}
	for _, d := range data {
		c, _ := s.At(row, d.Name)
		c = c.For(m)
		all.Runs, all.Collapsed = all.Runs+len(c.Done), all.Collapsed+c.Collapsed(m)
		all.Seconds += c.Stat(metric.TrainingSeconds).Mean / float64(len(data))
	}
	return all
}

// resampledMeans gives each row's mean over seeds that are drawn alike for all rows, or without rng over its own.
func resampledMeans(rows [][]float64, rng *rand.Rand) []float64 {
	var picks []float64
	means := make([]float64, len(rows))
	for i, seeds := range rows {
		for j := range seeds {
			if rng != nil {
				if j == len(picks) {
					picks = append(picks, rng.Float64())
				}
				j = int(picks[j] * float64(len(seeds)))
			}
			means[i] += seeds[j] / float64(len(seeds))
		}
	}
	return means
}

// bootstrap averages a value of each dataset's scores, and gives that average's percentiles over the draws.
func bootstrap(observed [][]float64, drawn [][][]float64, value func(scores []float64) float64, average func(x, weights []float64) float64) Interval {
	of := func(datasets [][]float64) float64 {
		values := make([]float64, len(datasets))
		for d, scores := range datasets {
			values[d] = value(scores)
		}
		return average(values, nil)
	}
	all := make([]float64, len(drawn))
	for k, datasets := range drawn {
		all[k] = of(datasets)
	}
	slices.Sort(all)
	return Interval{of(observed), stat.Quantile((1-Confidence)/2, stat.Empirical, all, nil), stat.Quantile((1+Confidence)/2, stat.Empirical, all, nil)}
}

// ratios gives a row's scores over the floors of their own splits, or nil if it lacks a rank somewhere.
func (s *Summary) ratios(row Cell, data []store.Data, m metric.Metric) (all [][]float64) {
	for _, d := range data {
		c, _ := s.At(row, d.Name)
		scores, floors := c.Values(m), c.Values(m.Of(metric.Floor))
		if (Score{c, m}).Flaw() != "" || len(floors) != len(scores) || !(slices.Min(floors) > 0) {
			return nil
		}
		for i := range scores {
			scores[i] /= floors[i]
		}
		all = append(all, scores)
	}
	return all
}

func rank(score float64, among []float64) float64 {
	place := 0.5
	for _, other := range among {
		if other < score {
			place++
		} else if other == score {
			place += 0.5
		}
	}
	return place
}
