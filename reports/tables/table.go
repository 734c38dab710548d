// Package tables lays out results as tables, and writes any table as text,
// Markdown, LaTeX, CSV, JSON or HTML.
package tables

import (
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
)

// A Table is a grid of cells under a header. All its strings are plain text,
// which each writer escapes. Only Header and Rows are required.
type Table struct {
	// ID names a report's table, such as "2-mmd_marginal". The CSV of such tables
	// has a line per cell; that of a table without one is its grid.
	ID     string
	Number string // such as "Table 2b", if it has one
	Title  string
	Source string // a sentence that says where the numbers come from
	Header []Cell
	Rows   []Row
	Notes  []string        // sentences about the whole table
	Legend map[Rank]string // what its ranks mean
	// Commands would run what the table lacks.
	Commands []string
	Sweeps   []store.Sweep // those that it draws on
}

// A Row has a cell for each column. The first one names the row.
type Row struct {
	Cells []Cell
	Rule  bool // starts a group of rows
}

// Rank marks the leaders of a column.
type Rank int

// The ranks. The zero Rank is unmarked.
const (
	Best   Rank = 1
	Second Rank = 2
)

// A Cell is a text, and what travels with it.
type Cell struct {
	Text      string
	Stat      *summary.Stat // the unrounded number behind Text, if any
	Diverged  int           // seeds that Stat leaves out,
	Missing   int           // for either reason
	Collapsed int           // seeds in Stat that ended at noise level
	Variant   string        // the setting that validation chose
	Choice    string        // the one of Notes that says how
	Rank      Rank
	Paper     string   // the published figure, which is printed in a column of its own
	Notes     []string // caveats, printed as footnotes; equal ones share a mark
	Link      string   // a relative address, in HTML only
}

// Texts makes plain cells.
func Texts(texts ...string) []Cell {
	cells := make([]Cell, len(texts))
	for i, text := range texts {
		cells[i].Text = text
	}
	return cells
}

// Add appends a row.
func (t *Table) Add(cells ...Cell) { t.Rows = append(t.Rows, Row{Cells: cells}) }

// AddText appends a row of plain cells.
func (t *Table) AddText(texts ...string) { t.Add(Texts(texts...)...) }

// Note adds a sentence to the Notes, unless it is empty or there already.
func (t *Table) Note(sentence string) {
	if sentence != "" && !slices.Contains(t.Notes, sentence) {
		t.Notes = append(t.Notes, sentence)
	}
}

// Relabel passes the title and the names of the rows and columns through a function.
func (t *Table) Relabel(rename func(string) string) {
	t.Title = rename(t.Title)
	for i, c := range t.Header {
		t.Header[i].Text = rename(c.Text)
	}
	for _, row := range t.Rows {
		row.Cells[0].Text = rename(row.Cells[0].Text)
	}
}

// caption is the title, after any number.
func (t Table) caption() string {
	if t.Number == "" {
		return t.Title
	}
	return t.Number + ". " + t.Title
}

var writers = map[string]func(io.Writer, []Table) error{
	"text": writeText, "markdown": each(writeMarkdown), "latex": each(writeLaTeX), "html": each(writeHTML),
	"tabular": each(writeTabular), "csv": writeCSV, "json": writeJSON,
}

// Formats lists the formats that Write takes, the default first.
func Formats() []string {
	return []string{"text", "markdown", "latex", "tabular", "csv", "json", "html"}
}

// Write writes tables in a format. LaTeX and HTML are fragments of a document.
func Write(w io.Writer, format string, tables ...Table) error {
	write, ok := writers[format]
	if !ok {
		return fault.Unknown("table format", format, Formats())
	}
	return write(w, tables)
}

// each makes a writer of one that lays out a single table for readers.
func each(write func(*strings.Builder, layout)) func(io.Writer, []Table) error {
	return func(w io.Writer, tables []Table) error {
		var b strings.Builder
		for i, t := range tables {
			if i > 0 {
				b.WriteByte('\n')
			}
			write(&b, lay(t))
		}
		_, err := io.WriteString(w, b.String())
		return err
	}
}

var unsafeInName = regexp.MustCompile(`[^a-z0-9]+`)

// Slug reduces a name to what any file system, address or LaTeX label takes.
func Slug(name string) string {
	const longest = 60
	slug := unsafeInName.ReplaceAllString(strings.ToLower(name), "-")
	return strings.Trim(slug[:min(len(slug), longest)], "-")
}
