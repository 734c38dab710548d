package tables

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
)

// Options shape a report's tables.
type Options struct {
	Paper bool // put the published figures beside ours
}

// A panel is a table of numbers over seeds, before it is filled in.
type panel struct {
	*summary.Summary
	id, title string
	columns   []column
	rows      []panelRow
	direction int // −1 ranks the lowest first, +1 the highest, and 0 nothing
	decimals  int
	notes     []string
	// number is the paper's table that this stands for, if any. Its methods that
	// were not run get rows too.
	number int
}

type column struct {
	data         store.Data
	head, metric string
}

type panelRow struct {
	summary.Cell                     // any of the row's cells; its Label is printed
	metric       func(string) string // what the row shows in place of a column's metric, if not nil
	published    string              // the row's name among the published figures
	rule         bool
}

// newPanel has a row for each method and a column for each dataset.
func newPanel(s *summary.Summary, metric string) panel {
	kind := metricKinds[metric]
	p := panel{Summary: s, id: metric, title: kind.title, direction: kind.direction, decimals: kind.decimals}
	for _, d := range s.Data {
		p.columns = append(p.columns, column{d, DataTitle(d), metric})
	}
	for _, c := range s.Rows() {
		row := panelRow{Cell: c}
		if !c.Outside {
			row.published = c.Method
		}
		p.rows = append(p.rows, row)
	}
	if kind.note != "" {
		p.notes = []string{kind.note}
	}
	return p
}

// DataTitle is a dataset's name for readers.
func DataTitle(d store.Data) string { return cmp.Or(d.Title, d.Name) }

func (p panel) table(o Options) Table {
	t := Table{ID: p.id, Title: p.title, Source: source(p.Summary), Header: Texts("Method"), Notes: p.notes, Commands: commands(p.Summary)}
	t.Sweeps = []store.Sweep{p.Sweep}
	size := Texts("Dataset size")
	for _, c := range p.columns {
		t.Header = append(t.Header, Cell{Text: c.head, Notes: c.data.Notes})
		size = append(size, sizeCell(c.data, Options{Paper: o.Paper && isPublished(c)}))
	}
	if len(p.columns) == len(p.Data) && p.columns[0].metric != summary.Speed {
		t.Add(size...)
	}
	measured := p.measured()
	for i, row := range measured {
		t.Rows = append(t.Rows, Row{Cells: row, Rule: i == 0 || p.rows[i].rule})
	}
	if len(p.Stale) > 0 && p.columns[0].metric == "mmd" {
		t.Notes = append(slices.Clip(t.Notes), "Left out, because another version of the scoring code scored them: "+words.List(p.Stale)+". Run bench score on them again.")
	}
	if o.Paper {
		p.addPublished(&t, measured)
	}
	p.addReferences(&t)
	p.format(&t)
	return t
}

// measured fills in the methods' rows, but for the text of their numbers.
func (p panel) measured() (rows [][]Cell) {
	for _, r := range p.rows {
		row := Texts(r.Label)
		if r.Outside {
			row[0].Notes = []string{"Samples made elsewhere, and scored by bench score."}
		}
		for _, column := range p.columns {
			cell := Cell{Text: absent}
			if c, ok := p.At(r.Cell, column.data.Name); ok {
				cell = measure(c, r.shows(column), p.Selector())
			}
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	return rows
}

func (r panelRow) shows(c column) string {
	if r.metric == nil {
		return c.metric
	}
	return r.metric(c.metric)
}

// measure is a cell's statistic with its caveats. Its text is left to the caller if it has a number.
func measure(c summary.Cell, metric, selector string) Cell {
	cell := Cell{Text: absent, Diverged: len(c.Diverged), Missing: c.Missing}
	note := func(format string, args ...any) { cell.Notes = append(cell.Notes, fmt.Sprintf(format, args...)) }
	stat := c.Stat(metric)
	if stat.N > 0 {
		cell.Stat = &stat
	}
	switch {
	case cell.Diverged > 0 && stat.N == 0:
		cell.Text = diverged
		note("%d of %s diverged.", cell.Diverged, words.Count(c.Seeds(), "seed"))
	case cell.Diverged > 0:
		note("%d of %s diverged. The mean is over the rest, and is not ranked.", cell.Diverged, words.Count(c.Seeds(), "seed"))
	}
	if c.Missing > 0 {
		note("No result yet for %d of %s.", c.Missing, words.Count(c.Seeds(), "seed"))
	}
	if stat.N > 0 {
		cell.Missing += len(c.Done) - stat.N
		cell.partial = stat.N < len(c.Done)
	}
	switch unsolved := len(c.Values(metric + "_unsolved")); {
	case unsolved > 0:
		note("The flow of %d of %s was too stiff to solve. Any mean is over the rest, and is not ranked.", unsolved, words.Count(c.Seeds(), "seed"))
	case stat.N == 0 && len(c.Done) > 0:
		note("Not defined for this method and dataset, or not measured.")
	case stat.N < len(c.Done):
		note("Only %d of %s have this metric.", stat.N, words.Count(len(c.Done), "finished seed"))
	case c.Outside && stat.N > 0:
		note("Over %s.", words.Count(stat.N, "sample file"))
	}
	if c.Variants > 1 && stat.N > 0 {
		note("%s, chosen by %s among %d settings.", c.Variant, selector, c.Variants)
		if c.RivalsMissing > 0 {
			note("Other settings of the grid lack runs, so the choice may change.")
		}
	}
	if c.RivalsDiverged > 0 {
		note("%s of the grid's other settings diverged.", words.Count(c.RivalsDiverged, "run"))
	}
	return cell
}

func (p panel) addReferences(t *Table) {
	rule := true
	for _, r := range references {
		row, found := Texts(r.label), false
		for _, c := range p.columns {
			cell := Cell{Text: absent}
			if v, ok := reference(p.Summary, c, r.suffix); ok {
				cell.Stat, found = &summary.Stat{Mean: v, N: 1}, true
			}
			row = append(row, cell)
		}
		if found || isMMD(p.columns[0].metric) {
			t.Rows = append(t.Rows, Row{Cells: row, Rule: rule})
			rule = false
		}
	}
}

// format prints the numbers, and ranks the methods' cells in each column.
func (p panel) format(t *Table) {
	decimals := p.decimals
	first := slices.IndexFunc(t.Rows, func(r Row) bool { return r.Rule })
	rest := t.Rows[first:]
	for _, row := range rest {
		for i, c := range row.Cells[1:] {
			if c.Stat != nil && isMMD(p.columns[i].metric) && c.Stat.Mean < 0.01 {
				decimals = p.decimals + 1
			}
		}
	}
	for _, row := range rest {
		for i, c := range row.Cells {
			if c.Stat != nil {
				row.Cells[i].Text = FormatStat(*c.Stat, decimals)
			}
		}
	}
	for i := range p.columns {
		var rivals []*Cell
		for _, row := range rest[:len(p.rows)] {
			if c := &row.Cells[i+1]; p.direction != 0 && c.Stat != nil && c.Stat.Finite() && c.Diverged == 0 && !c.partial {
				rivals = append(rivals, c)
			}
		}
		rank(rivals, p.direction, decimals)
	}
}

// rank marks the best and second best means. Those that print alike share a rank.
func rank(rivals []*Cell, direction, decimals int) {
	printed := func(c *Cell) float64 {
		v, _ := strconv.ParseFloat(FormatNumber(c.Stat.Mean, decimals), 64)
		return -float64(direction) * v
	}
	var levels []float64
	for _, c := range rivals {
		levels = append(levels, printed(c))
	}
	slices.Sort(levels)
	if levels = slices.Compact(levels); len(levels) < 2 {
		return
	}
	for _, c := range rivals {
		if place := Rank(slices.Index(levels, printed(c)) + 1); place <= Second {
			c.Rank = place
		}
	}
}

func sizeCell(d store.Data, o Options) Cell {
	size := d.Train + d.Val + d.Test
	cell := Cell{Text: words.Thousands(size), Stat: &summary.Stat{Mean: float64(size), N: 1}}
	if o.Paper {
		cell.Paper = publishedSettings.at("size", d.Name)
	}
	return cell
}

// source says which sweep a table is from, and what its numbers are.
func source(s *summary.Summary) string {
	least, most := 0, 0
	for _, c := range s.Cells {
		if !c.Outside {
			least, most = min(cmp.Or(least, c.Seeds()), c.Seeds()), max(most, c.Seeds())
		}
	}
	seeds := fmt.Sprintf("mean ± standard deviation over %d to %d seeds", least, most)
	switch most {
	case 1:
		seeds = "one seed"
	case least:
		seeds = fmt.Sprintf("mean ± standard deviation over %d seeds", most)
	}
	text := fmt.Sprintf("From %s: %s.", s.Name(), seeds)
	if s.Missing > 0 {
		text += fmt.Sprintf(" The sweep lacks %d of its %s.", s.Missing, words.Count(s.Planned, "run"))
	}
	return text
}

// commands would finish some sweeps.
func commands(sweeps ...*summary.Summary) (all []string) {
	for _, s := range sweeps {
		if s.Missing > 0 && s.Sweep.Command != "" && !slices.Contains(all, s.Sweep.Command) {
			all = append(all, s.Sweep.Command)
		}
	}
	return all
}
