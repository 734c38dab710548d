package figures

import (
	"fmt"
	"strings"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
)

// account says whose samples are drawn, and repeats the datasets' caveats.
func (f *Figure) account(datasets []Dataset) {
	if !datasets[0].sweep.Chosen {
		f.say("The model drawn is the best on validation, and a network unless all collapsed.")
	}
	f.say("Networks are sampled in one step.", credits(datasets, func(d Dataset) []summary.Cell { return d.shown(d.cells, d.best) }))
	for _, d := range datasets {
		f.say(d.Notes...)
	}
}

// shown returns the best of some cells or, if the user chose the methods, the best of each method.
func (d Dataset) shown(cells []summary.Cell, best func([]summary.Cell) summary.Cell) (shown []summary.Cell) {
	for len(cells) > 0 {
		rival := func(c summary.Cell) bool { return !d.sweep.Chosen || c.Method == cells[0].Method }
		shown = append(shown, best(only(cells, rival)))
		cells = only(cells, func(c summary.Cell) bool { return !rival(c) })
	}
	return shown
}

// best returns the one of some cells that is best on validation. It takes a cell
// without a network only if no network has learned more than noise.
func (d Dataset) best(cells []summary.Cell) summary.Cell {
	learned := func(c summary.Cell) bool { return c.Trained() && c.Collapsed(metric.MMD.On(metric.Val)) < len(c.Done) }
	if networks := only(cells, learned); len(networks) > 0 {
		cells = networks
	}
	return d.sweep.Best(cells)
}

// credit names the run that stands for a cell, such as "RMF, seed 0".
func credit(c summary.Cell) string {
	run := c.First()
	switch {
	case c.Outside:
		return c.Label()
	case run.Status == store.Diverged:
		return fmt.Sprintf("%s, seed %d, diverged", c.Label(), run.Seed)
	}
	return fmt.Sprintf("%s, seed %d", c.Label(), run.Seed)
}

// credits is a caption's sentence on which run each dataset shows.
func credits(datasets []Dataset, choose func(Dataset) []summary.Cell) string {
	var order []string
	titles := map[string][]string{}
	for _, d := range datasets {
		for _, c := range choose(d) {
			run := credit(c)
			if titles[run] == nil {
				order = append(order, run)
			}
			titles[run] = append(titles[run], d.title())
		}
	}
	for i, run := range order {
		if len(titles[run]) < len(datasets) {
			order[i] += " (" + words.List(titles[run]) + ")"
		}
	}
	return "Drawn: " + strings.Join(order, "; ") + "."
}
