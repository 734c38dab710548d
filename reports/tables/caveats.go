package tables

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
)

// SizeRow names the row that gives the datasets' numbers of points.
const SizeRow = "Dataset size"

func sizeCell(d store.Data) Cell {
	size := d.Train + d.Val + d.Test
	return Cell{Text: words.Thousands(size), Stat: &summary.Stat{Mean: float64(size), N: 1}}
}

// measure is a score's statistic with its caveats. If it has a number, print gives it its text.
func measure(score summary.Score) Cell {
	c, m, stat := score.Cell.For(score.Metric), score.Metric, score.Stat()
	cell := Cell{Text: Absent, Variant: c.Variant, Diverged: len(c.Diverged), Missing: c.Missing}
	note := func(format string, args ...any) { cell.Notes = append(cell.Notes, fmt.Sprintf(format, args...)) }
	seeds := words.Count(c.Seeds(), "seed")
	if stat.N > 0 {
		cell.Stat, cell.Missing, cell.Collapsed = &stat, c.Missing+len(c.Done)-stat.N, c.Collapsed(m)
	}
	switch {
	case cell.Diverged > 0 && stat.N == 0:
		cell.Text = diverged
		note("%d of %s diverged.", cell.Diverged, seeds)
	case cell.Diverged > 0:
		note("%d of %s diverged. The mean is over the rest, and is not ranked.", cell.Diverged, seeds)
	}
	if cell.Collapsed > 0 {
		note("%d of %s collapsed to noise level, from failed training or too few sampling steps. The mean includes them.", cell.Collapsed, seeds)
	}
	if c.Copies(m) {
		note("The samples are mostly copies of training points, so this is not ranked.")
	}
	if c.Missing > 0 {
		note("No result yet for %d of %s.", c.Missing, seeds)
	}
	switch unsolved := len(c.Values(metric.NLLUnsolved)); {
	case unsolved > 0 && m.Evaluation().Likelihood:
		note("The flow of %d of %s was too stiff to solve. Any mean is over the rest, and is not ranked.", unsolved, seeds)
	case stat.N == 0 && len(c.Done) > 0:
		note("Not defined for this method and dataset, or not measured.")
	case stat.N < len(c.Done):
		note("Only %d of %s have this metric.", stat.N, words.Count(len(c.Done), "finished seed"))
	case c.Outside && stat.N > 0:
		note("Over %s.", words.Count(stat.N, "sample file"))
	}
	rivals, choice := "the grid's other settings", fmt.Sprintf("%s, chosen by %s among %d settings.", c.Variant, c.ChosenBy, c.Variants)
	if c.Tuned { // nearly every cell has other settings, too many for footnotes
		rivals, choice = "the tuning", fmt.Sprintf("The best of %d trials by %s; bench winners gives its settings.", c.Variants, c.ChosenBy)
	}
	if c.Variants > 1 && stat.N > 0 {
		cell.Choice = choice
		note("%s", choice)
		if c.RivalsMissing > 0 {
			note("Runs of %s are missing, so the choice may change.", rivals)
		}
	}
	if c.RivalsDiverged > 0 {
		note("%s of %s diverged.", words.Count(c.RivalsDiverged, "run"), rivals)
	}
	return cell
}

// print gives a cell that has a statistic its text.
func (c *Cell) print(decimals int) {
	if c.Stat != nil {
		c.Text = formatStat(*c.Stat, decimals)
	}
}

// overSeeds says what the cells of a sweep's panels hold.
func overSeeds(s *summary.Summary) string {
	least, most := 0, 0
	for _, c := range s.Cells {
		if !c.Outside {
			least, most = min(cmp.Or(least, c.Seeds()), c.Seeds()), max(most, c.Seeds())
		}
	}
	switch most {
	case 1:
		return "one seed"
	case least:
		return fmt.Sprintf("mean ± standard deviation over %d seeds", most)
	}
	return fmt.Sprintf("mean ± standard deviation over %d to %d seeds", least, most)
}

// newTable starts a table of one sweep. holds may say what its cells hold.
func newTable(s *summary.Summary, id, title, holds string, header ...string) Table {
	t := Table{ID: id, Title: title, Source: "From " + strings.TrimSuffix(s.Name()+": "+holds, ": ") + ".", Header: Texts(header...)}
	t.drawOn(s)
	return t
}

// drawOn records that a table shows some sweeps, and says what they lack and where
// their split is not the paper's.
func (t *Table) drawOn(sweeps ...*summary.Summary) {
	say := func(format string, args ...any) {
		if sentence := fmt.Sprintf(format, args...); !strings.Contains(t.Source, sentence) {
			t.Source = strings.TrimSpace(t.Source + " " + sentence)
		}
	}
	for _, s := range sweeps {
		t.Sweeps = append(t.Sweeps, s.Sweep)
		titles := map[string][]string{}
		for _, d := range s.Data {
			if d.Split != "" {
				titles[d.Split] = append(titles[d.Split], DataTitle(d))
			}
		}
		for _, split := range slices.Sorted(maps.Keys(titles)) {
			say("Split of %s: %s.", words.List(titles[split]), split)
		}
		if s.PassedOver != 0 {
			say("Sweep %d is later, but was cut down or did not train; --experiment %[1]d shows it.", s.PassedOver)
		}
		if s.Missing > 0 {
			say("Sweep %d lacks %d of its %s.", s.Sweep.ID, s.Missing, words.Count(s.Planned, "run"))
		}
		if s.Missing > 0 && s.Command() != "" && !slices.Contains(t.Commands, s.Command()) {
			t.Commands = append(t.Commands, s.Command())
		}
	}
}
