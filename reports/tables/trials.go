package tables

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/internal/selection"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
)

// Trials has a table of each dataset's tuning trials, with each method's in order of validation
// score. link gives the address of a run.
func Trials(s *summary.Summary, link func(store.Run) string) (all []Table) {
	for _, d := range s.Data {
		var by metric.Metric
		cells := s.On(d).Only(func(c summary.Cell) bool { return c.Tuned }).Cells
		for _, c := range cells {
			if by.Name == "" || len(c.Done) > 0 { // ChosenBy is a guess until a method's trials have scores
				by = c.ChosenBy
			}
		}
		t := newTable(s.On(d), "", "Trials on "+DataTitle(d), "", "Method", by.String(), "Chosen for", "Settings")
		t.Note("A trial has a seed of its own, and is scored on the validation set alone. The reported seeds are then run with the chosen settings.")
		for _, c := range cells {
			t.Rows = append(t.Rows, trialRows(s, c, by, link)...)
		}
		if t.Rows != nil {
			all = append(all, t)
		}
	}
	return all
}

// ChosenTrials is Trials, without those that lost.
func ChosenTrials(s *summary.Summary) []Table {
	all := Trials(s, func(store.Run) string { return "" })
	for i, t := range all {
		all[i].Title = strings.Replace(t.Title, "Trials", "Chosen trials", 1)
		all[i].Rows = slices.DeleteFunc(t.Rows, func(r Row) bool { return r.Cells[2].Text == "" })
	}
	return slices.DeleteFunc(all, func(t Table) bool { return len(t.Rows) == 0 })
}

func trialRows(s *summary.Summary, c summary.Cell, by metric.Metric, link func(store.Run) string) (rows []Row) {
	trials := slices.DeleteFunc(slices.Clone(s.Entries), func(e store.Entry) bool {
		return !e.Trial || e.Teacher || e.Method != c.Method || e.Row != c.Row || e.Dataset != c.Dataset
	})
	score := func(e store.Entry) float64 {
		if value, ok := by.In(s.Runs[e.Run].Metrics); ok && !math.IsNaN(value) {
			return value
		}
		return math.Inf(1)
	}
	slices.SortStableFunc(trials, func(a, b store.Entry) int { return cmp.Compare(score(a), score(b)) })
	open := slices.ContainsFunc(trials, func(e store.Entry) bool { return !s.Runs[e.Run].Status.IsResult() })
	for i, e := range trials {
		run := s.Runs[e.Run]
		cells := Texts(c.Label(), string(cmp.Or(run.Status, "waiting")), "", cmp.Or(e.Variant, "the experiment's own"))
		if run.ID != 0 {
			cells[0].Link = link(run)
		}
		if run.Status == store.Done {
			cells[1] = Cell{Text: FormatNumber(score(e), decimalsOf(by)+1), Stat: &summary.Stat{Mean: score(e), N: 1}}
			cells[2].Text = chosenFor(c, e.Variant, selection.Evaluations(trials))
		}
		if open && cells[2].Text != "" {
			cells[2].Notes = []string{"Some trials have no result yet, so the choice may change."}
		}
		rows = append(rows, Row{Cells: cells, Rule: i == 0})
	}
	return rows
}

// chosenFor lists the evaluations at which a variant won.
func chosenFor(c summary.Cell, variant string, evaluations []metric.Evaluation) string {
	var won []string
	for _, e := range evaluations {
		m, name := metric.MMD.At(e.NFE), fmt.Sprint(e.NFE, " NFE")
		if e.Likelihood {
			m, name = metric.NLL, "NLL"
		}
		if c.For(m).Variant == variant {
			won = append(won, name)
		}
	}
	return strings.Join(won, ", ")
}
