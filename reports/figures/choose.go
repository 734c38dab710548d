package figures

import (
	"fmt"
	"strings"

	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
)

// account says whose samples are drawn, and repeats the datasets' caveats.
func (f *Figure) account(datasets []Dataset) {
	f.say("Among networks, the one drawn is best on validation and is sampled in one step.",
		credits(datasets, func(d Dataset) summary.Cell { return d.best(d.cells) }))
	for _, d := range datasets {
		f.say(d.Notes...)
	}
}

// best returns the one of some cells that is best on validation. It takes a cell
// without a network only if there is no other.
func (d Dataset) best(cells []summary.Cell) summary.Cell {
	if networks := only(cells, summary.Cell.Trained); len(networks) > 0 {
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
func credits(datasets []Dataset, choose func(Dataset) summary.Cell) string {
	var order []string
	titles := map[string][]string{}
	for _, d := range datasets {
		run := credit(choose(d))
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
