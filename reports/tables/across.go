package tables

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/reports/summary"
)

// acrossDatasets sums up the leading metric, if there are several datasets. Each number
// of network evaluations has a group of rows, which is ranked by itself.
func acrossDatasets(s *summary.Summary) []Table {
	lead := s.Distances()[0]
	t := newTable(s, "across-datasets", lead.Title()+" across datasets", "",
		"Method", "NFE", "Score/floor", "Ratio interval", "Mean rank", "Rank interval", "Collapsed", "Seconds")
	var titles, left []string
	for _, nfe := range s.NFEs() {
		m := lead.At(nfe)
		part := s.Only(func(c summary.Cell) bool { return nfe == 1 || s.ByNFE(c) })
		rows, data := part.Across(m)
		if nfe == 1 {
			for _, d := range data {
				titles = append(titles, DataTitle(d))
			}
			for _, row := range s.Rows() {
				if !slices.ContainsFunc(rows, func(r summary.Overall) bool { return r.Row.SameRow(row) }) {
					left = append(left, row.Label())
				}
			}
		}
		if len(data) < 2 || len(data) != len(titles) {
			continue
		}
		slices.SortStableFunc(rows, func(a, b summary.Overall) int { return cmp.Compare(a.Ratio.Estimate, b.Ratio.Estimate) })
		for i, r := range rows {
			t.Rows = append(t.Rows, Row{Cells: standing(r, m, len(rows) > 1), Rule: i == 0})
		}
	}
	if t.Rows == nil {
		return nil
	}
	t.Note("The geometric mean of score/floor, and the mean rank at that NFE, over " + words.List(titles) + ". The 95% intervals are from a bootstrap of datasets and seeds. " +
		"“Collapsed” counts the runs at noise level, which the means include. Seconds are the mean for training, with any fitting, pairing and teacher.")
	if left != nil {
		t.Note("Left out, for want of a rank on some dataset: " + words.List(left) + ".")
	}
	return []Table{t}
}

func standing(r summary.Overall, m metric.Metric, ranked bool) []Cell {
	estimate := func(i summary.Interval) []Cell {
		return []Cell{{Text: FormatNumber(i.Estimate, 2), Stat: &summary.Stat{Mean: i.Estimate, N: 1}}, {Text: FormatNumber(i.Low, 2) + " to " + FormatNumber(i.High, 2)}}
	}
	rank := Texts(Absent, Absent)
	if ranked {
		rank = estimate(r.Rank)
	}
	return slices.Concat(Texts(r.Row.Label(), fmt.Sprint(m.Evaluation().NFE)), estimate(r.Ratio), rank,
		[]Cell{{Text: fmt.Sprintf("%d of %d", r.Collapsed, r.Runs), Collapsed: r.Collapsed}, amount(r.Seconds)})
}
