package summary

import (
	"math"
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
	var ratios [][][]float64 // by row, dataset and seed
	for _, row := range s.Rows() {
		if own := s.ratios(row, data, m); own != nil {
			rows, ratios = append(rows, Overall{Row: row}), append(ratios, own)
		}
	}
	const draws = 1000
	rng := stream.New(0, "bootstrap")
	ranks, means := make([][]float64, len(rows)), make([][]float64, len(rows))
	for draw := range draws + 1 { // the first is the estimate itself
		for i := range rows {
			ranks[i], means[i] = append(ranks[i], 0), append(means[i], 1)
		}
		for dataset := range data {
			var picks []float64
			if draw > 0 {
				dataset = rng.IntN(len(data))
			}
			scores := make([]float64, len(rows))
			for i := range rows {
				seeds := ratios[i][dataset]
				for j := range seeds {
					if draw > 0 {
						if j == len(picks) {
							picks = append(picks, rng.Float64())
						}
						j = int(picks[j] * float64(len(seeds)))
					}
					scores[i] += seeds[j] / float64(len(seeds))
				}
			}
			for i, score := range scores {
				ranks[i][draw] += rank(score, scores) / float64(len(data))
				means[i][draw] *= math.Pow(score, 1/float64(len(data)))
			}
		}
	}
	for i := range rows {
		rows[i].Rank, rows[i].Ratio = percentiles(ranks[i][0], ranks[i][1:]), percentiles(means[i][0], means[i][1:])
	}
	return rows, data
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

func percentiles(estimate float64, draws []float64) Interval {
	slices.Sort(draws)
	return Interval{estimate, stat.Quantile((1-Confidence)/2, stat.Empirical, draws, nil), stat.Quantile((1+Confidence)/2, stat.Empirical, draws, nil)}
}
