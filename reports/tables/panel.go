package tables

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
)

// A Panel is a table of numbers over seeds, before it is filled in.
type Panel struct {
	Summary   *summary.Summary
	ID, Title string
	Metric    metric.Metric // the main one of its columns
	Columns   []Column
	// Groups hold the rows. Each group is ranked by itself, and has a rule above it.
	Groups [][]PanelRow
	Notes  []string
	// ByMean marks the best and second best means, as papers do, and adds a row that tests
	// the two. Otherwise all that cannot be separated from the best are marked.
	ByMean bool
}

// A Column is one metric on one dataset.
type Column struct {
	Data   store.Data
	Head   string
	Metric metric.Metric
}

// A PanelRow is one method's samples of one kind.
type PanelRow struct {
	Cell     summary.Cell // any of the row's
	Label    string
	NFE      int
	Unguided bool
}

// Shows is the metric that a row has in a column.
func (r PanelRow) Shows(c Column) metric.Metric {
	c.Metric.Unguided = r.Unguided
	return c.Metric.At(r.NFE)
}

// NewPanel has a row for each method and a column for each dataset.
func NewPanel(s *summary.Summary, m metric.Metric) Panel {
	p := Panel{Summary: s, ID: m.String(), Title: heading(m), Metric: m, Groups: make([][]PanelRow, 1)}
	if m.Split == metric.Val {
		p.Title += " on validation"
	}
	if m.Distance() {
		p.Title += fmt.Sprintf(" at %d NFE", m.Evaluation().NFE)
	}
	for _, d := range s.Data {
		p.Columns = append(p.Columns, Column{d, DataTitle(d), m})
	}
	for _, c := range s.Rows() {
		p.Groups[0] = append(p.Groups[0], PanelRow{Cell: c, Label: c.Label(), NFE: m.NFE, Unguided: m.Unguided})
	}
	if note := presentations[m].note; note != "" {
		p.Notes = []string{note}
	}
	if m == metric.MMD || m == metric.MMDScaled {
		p.Notes = append(p.Notes, floorNote)
	}
	return p
}

const floorNote = "The floor is what a perfect sampler scores, and noise is what learning nothing scores."

// DataTitle is a dataset's name for readers.
func DataTitle(d store.Data) string { return cmp.Or(d.Title, d.Name) }

// Table fills a panel in. Its first row has the sizes of the datasets, if those are its
// columns; then come the groups, and last the floor and noise.
func (p Panel) Table() Table {
	s := p.Summary
	t := newTable(s, p.ID, p.Title, overSeeds(s), "Method")
	t.Notes = slices.Clone(p.Notes)
	sizes := Texts(SizeRow)
	for _, c := range p.Columns {
		t.Header, sizes = append(t.Header, Cell{Text: c.Head, Notes: c.Data.Notes}), append(sizes, sizeCell(c.Data))
	}
	if len(p.Columns) == len(s.Data) && p.Metric != metric.StepsPerSecond {
		t.Add(sizes...)
	}
	first := len(t.Rows)
	for _, group := range p.Groups {
		for i, r := range group {
			row := Row{Cells: Texts(r.Label), Rule: i == 0}
			if r.Cell.Outside {
				row.Cells[0].Notes = []string{"Samples made elsewhere, and scored by bench score."}
			}
			for _, c := range p.Columns {
				row.Cells = append(row.Cells, measure(p.score(r, c)))
			}
			t.Rows = append(t.Rows, row)
		}
	}
	p.addReferences(&t)
	p.format(t.Rows[first:])
	p.rank(&t, first)
	if len(s.Stale) > 0 && p.Metric.Distance() {
		t.Note("Left out, because another version of the scoring code scored them: " + words.List(s.Stale) + ". Run bench score on them again.")
	}
	return t
}

func (p Panel) score(r PanelRow, c Column) summary.Score {
	cell, _ := p.Summary.At(r.Cell, c.Data.Name)
	return summary.Score{Cell: cell, Metric: r.Shows(c)}
}

func (p Panel) addReferences(t *Table) {
	floor, noise := "Floor (training points)", "Noise (uniform points)"
	if p.Metric.Evaluation().Likelihood {
		floor = "Floor (true density)"
	}
	if slices.ContainsFunc(p.Columns, func(c Column) bool { return !summary.UniformPrior(c.Data) }) {
		noise = "Noise (the prior)"
	}
	rule := true
	for i, reference := range []metric.Reference{metric.Floor, metric.Noise} {
		row, found := Texts([]string{floor, noise}[i]), p.Metric.Distance()
		for _, c := range p.Columns {
			cell := Cell{Text: Absent}
			if stat := p.Summary.Reference(c.Data, c.Metric.Of(reference)); stat.N > 0 {
				cell.Stat, found = &stat, true
			}
			row = append(row, cell)
		}
		if found {
			t.Rows, rule = append(t.Rows, Row{Cells: row, Rule: rule}), false
		}
	}
}

// format prints the numbers, with one more decimal if a distance is small.
func (p Panel) format(rows []Row) {
	decimals := decimalsOf(p.Metric)
	small := func(c Cell) bool { return c.Stat != nil && c.Stat.Mean < 0.01 }
	if p.Metric.Distance() && slices.ContainsFunc(rows, func(r Row) bool { return slices.ContainsFunc(r.Cells, small) }) {
		decimals++
	}
	for _, row := range rows {
		for i := range row.Cells {
			row.Cells[i].print(decimals)
		}
	}
}
