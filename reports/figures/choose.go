package figures

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
)

// firstRun is the run that stands for a cell: its lowest finished seed or, if
// every seed diverged, the lowest of those. It is the zero Run for an empty cell.
func firstRun(c summary.Cell) store.Run {
	if runs := slices.Concat(c.Done, c.Diverged); len(runs) > 0 {
		return runs[0]
	}
	return store.Run{}
}

// account says whose samples are drawn, and repeats the datasets' caveats.
func (f *Figure) account(datasets []dataset) {
	f.say("Among networks, the one drawn has the best mean validation score (fine MMD) and is sampled in one step.", credits(datasets, bestOnValidation))
	for _, d := range datasets {
		f.say(d.Notes...)
	}
}

// bestOnValidation never looks at a test score. It goes by the fine kernel,
// which sees the detail that a picture shows, and takes a cell without a network
// only if there is no other. Ties go to the plan's order.
func bestOnValidation(cells []summary.Cell) summary.Cell {
	if networks := only(cells, trained); len(networks) > 0 {
		cells = networks
	}
	score := func(c summary.Cell) float64 {
		if stat := c.Stat("val_mmd_fine"); stat.N > 0 && drawable(stat.Mean) {
			return stat.Mean
		}
		return math.Inf(1)
	}
	return slices.MinFunc(cells, func(a, b summary.Cell) int { return cmp.Compare(score(a), score(b)) })
}

// trained tells our networks from baselines and outside programs, which take no steps.
func trained(c summary.Cell) bool { return firstRun(c).Steps > 0 }

func logsCosine(c summary.Cell) bool {
	run := firstRun(c)
	_, scored := run.Metrics["cosine_mean"]
	return scored || run.Status == store.Diverged && (c.Method == "rmf-mt" || run.Settings["train.log_cosine"] == true)
}

// unequal reports whether a cell trained without r = t rows.
func unequal(c summary.Cell) bool { return firstRun(c).Settings["train.equal"] == 0.0 }

// credit names the run that stands for a cell, such as "RMF, seed 0".
func credit(c summary.Cell) string {
	run := firstRun(c)
	switch {
	case c.Outside:
		return c.Label
	case run.Status == store.Diverged:
		return fmt.Sprintf("%s, seed %d, diverged", c.Label, run.Seed)
	}
	return fmt.Sprintf("%s, seed %d", c.Label, run.Seed)
}

// credits is a caption's sentence on which run each dataset shows.
func credits(datasets []dataset, choose func([]summary.Cell) summary.Cell) string {
	var order []string
	titles := map[string][]string{}
	for _, d := range datasets {
		run := credit(choose(d.cells))
		if titles[run] == nil {
			order = append(order, run)
		}
		titles[run] = append(titles[run], tables.DataTitle(d.Data))
	}
	if len(order) == 1 {
		return "Drawn: " + order[0] + "."
	}
	for i, run := range order {
		order[i] = run + " (" + words.List(titles[run]) + ")"
	}
	return "Drawn: " + strings.Join(order, "; ") + "."
}

// rowPens gives each table row one pen, the same in every panel.
type rowPens map[[2]string]pen

func (r rowPens) of(c summary.Cell) pen {
	row := [2]string{c.Method, c.Row}
	if _, known := r[row]; !known {
		p := seriesPen(len(r))
		p.shape = seriesShape(len(r))
		r[row] = p
	}
	return r[row]
}
