// Package selection holds the one rule for "best on validation". It serves tuning,
// grids and figures, and never reads a test number.
package selection

import (
	"cmp"
	"math"
	"slices"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/store"
)

// A Rule chooses among the candidates on one dataset.
type Rule struct {
	Select string // the sweep's; empty for the leading metric
	Paper  bool   // the dataset is one of the paper's
}

// Best returns the index of the candidate that stands for an evaluation, whose split
// is ignored, and the metric that decided. A candidate is the runs of one setting.
//
// More finished runs come first, so that no setting wins by the absence of its worst
// seed; then fewer diverged ones; then the better mean score; then the earlier one.
func (r Rule) Best(e metric.Evaluation, candidates [][]store.Run) (best int, by metric.Metric) {
	by = r.criterion(e, slices.Concat(candidates...))
	var least []float64
	for i, runs := range candidates {
		if key := standing(runs, by); i == 0 || slices.Compare(key, least) < 0 {
			best, least = i, key
		}
	}
	return best, by
}

// criterion is val_nll for the likelihood, and otherwise the first metric that is not
// blind on validation, at the evaluation's NFE. Where no run has that, it is the one at 1 NFE.
func (r Rule) criterion(e metric.Evaluation, runs []store.Run) metric.Metric {
	preferred := metric.Leading(r.Paper)
	if r.Select != "" {
		preferred = slices.Insert(preferred, 0, metric.Parse(r.Select))
	}
	held := map[string]float64{}
	for _, run := range runs {
		for name, value := range run.Metrics {
			if run.Status == store.Done {
				held[name] = value
			}
		}
	}
	lead := metric.Lead(preferred, metric.Val, held)
	own := lead.At(e.NFE)
	if e.Likelihood {
		own = metric.NLL.On(metric.Val)
	}
	if _, ok := own.In(held); ok {
		return own
	}
	return lead
}

// standing orders candidates, the best first.
func standing(runs []store.Run, by metric.Metric) []float64 {
	var done, diverged, sum float64
	for _, run := range runs {
		switch run.Status {
		case store.Diverged:
			diverged++
		case store.Done:
			done++
			switch value, ok := by.In(run.Metrics); {
			case !ok || math.IsNaN(value) || math.IsInf(value, 0):
				sum = math.Inf(1)
			case by.Blind(run.Metrics):
			case by.Direction() == metric.Higher:
				sum -= value
			default:
				sum += value
			}
		}
	}
	return []float64{-done, diverged, sum / cmp.Or(done, 1)}
}

// Variants groups the runs of some entries by Variant, in the plan's order.
func Variants(entries []store.Entry, runs map[string]store.Run) (variants []string, candidates [][]store.Run) {
	index := map[string]int{}
	for _, e := range entries {
		i, known := index[e.Variant]
		if !known {
			i, index[e.Variant] = len(variants), len(variants)
			variants, candidates = append(variants, e.Variant), append(candidates, nil)
		}
		candidates[i] = append(candidates[i], runs[e.Run])
	}
	return variants, candidates
}

// Evaluations lists what some entries choose a winner for: one step, each other NFE
// that they ask for, and the likelihood if they ask for it. All are on the test split.
func Evaluations(entries []store.Entry) []metric.Evaluation {
	all := []metric.Evaluation{{NFE: 1}}
	for _, entry := range entries {
		for _, name := range entry.Evaluations {
			e := metric.ParseEvaluation(name)
			if e.Split = metric.Test; name != metric.Training && !slices.Contains(all, e) {
				all = append(all, e)
			}
		}
	}
	return all
}

// Winners returns the distinct variants that win some evaluation, among the trials of
// one method and table row on one dataset. runs are by key.
func Winners(selectBy string, paper bool, trials []store.Entry, runs map[string]store.Run) (winners []string) {
	variants, candidates := Variants(trials, runs)
	if len(variants) == 0 {
		return nil
	}
	for _, e := range Evaluations(trials) {
		if best, _ := (Rule{selectBy, paper}).Best(e, candidates); !slices.Contains(winners, variants[best]) {
			winners = append(winners, variants[best])
		}
	}
	return winners
}
