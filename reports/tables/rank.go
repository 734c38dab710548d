package tables

import (
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/reports/summary"
)

const (
	verdictRow = "Best against second"
	blindNote  = "The metric is blind here: noise, or one repeated point, scores under 1.25 times the floor. It ranks nothing."
	twoSeeds   = "Two seeds separate very little; run five or more before you conclude."
	seedsNote  = "Some tests cover the spread over seeds alone, not the choice of test set."
)

// rank marks the leaders of each column in each group of a panel, whose rows start at first.
func (p Panel) rank(t *Table, first int) {
	tests, tested := Texts(verdictRow), false
	for _, group := range p.Groups {
		for j, column := range p.Columns {
			var scores []summary.Score
			var cells []*Cell
			for i, r := range group {
				score := p.score(r, column)
				if score.Cell.Blind(score.Metric) && !slices.Contains(t.Header[j+1].Notes, blindNote) {
					t.Header[j+1].Notes = append(slices.Clip(t.Header[j+1].Notes), blindNote)
				}
				if p.ByMean || score.Stat().N > 1 { // one seed can be separated from nothing
					scores, cells = append(scores, score), append(cells, &t.Rows[first+i].Cells[j+1])
				}
			}
			order, behind := summary.Standings(scores)
			if tests = append(tests, Cell{Text: Absent}); len(behind) == 0 {
				continue
			}
			if slices.ContainsFunc(behind, func(d summary.Difference) bool { return d.Judged() && !d.TestSet }) {
				t.Note(seedsNote)
			}
			if slices.ContainsFunc(behind, func(d summary.Difference) bool { return d.Outcome == summary.WithinNoise && d.B.Stat().N == 2 }) {
				t.Note(twoSeeds)
			}
			if p.ByMean {
				markMeans(cells, order)
				tests[j+1], tested = runnerUp(behind[0]), true
				t.Legend = map[Rank]string{Best: "best mean", Second: "second best"}
				continue
			}
			for k, i := range order {
				if k == 0 || behind[k-1].Outcome == summary.WithinNoise {
					cells[i].Rank = Best
				}
			}
			t.Legend = map[Rank]string{Best: "not separable from the best (paired tests at 5%, with Holm's correction in each column)"}
		}
		first += len(group)
	}
	if tested {
		t.Rows = append(t.Rows, Row{Cells: tests, Rule: true})
	}
}

// markMeans marks the best and second best of cells in that order. Means that print alike share a rank.
func markMeans(cells []*Cell, order []int) {
	var levels []string
	printed := func(i int) string { mean, _, _ := strings.Cut(cells[i].Text, " "); return mean }
	for _, i := range order {
		levels = append(levels, printed(i))
	}
	levels = slices.Compact(levels)
	for _, i := range order {
		if place := Rank(slices.Index(levels, printed(i)) + 1); place <= Second && len(levels) > 1 {
			cells[i].Rank = place
		}
	}
}

func runnerUp(d summary.Difference) Cell {
	if d.Outcome == summary.Lower || d.Outcome == summary.Higher {
		return Cell{Text: "better"}
	}
	return Cell{Text: string(d.Outcome)}
}
