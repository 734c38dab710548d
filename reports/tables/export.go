package tables

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/store"
)

// A record is one cell of a table, for programs.
type record struct {
	Row       string       `json:"row"`
	Column    string       `json:"column"`
	Text      string       `json:"text"`
	Mean      *store.Float `json:"mean,omitempty"`
	SD        *store.Float `json:"sd,omitempty"`
	N         int          `json:"n,omitempty"`
	Diverged  int          `json:"diverged,omitempty"`
	Missing   int          `json:"missing,omitempty"`
	Collapsed int          `json:"collapsed,omitempty"`
	Variant   string       `json:"variant,omitempty"`
	Rank      Rank         `json:"rank,omitempty"`
	Paper     string       `json:"paper,omitempty"`
	Notes     []string     `json:"notes,omitempty"` // the cell's, its row's and its column's
}

func records(t Table) []record {
	all := []record{}
	for _, row := range t.Rows {
		for i := 1; i < len(row.Cells); i++ {
			c, name, column := row.Cells[i], row.Cells[0], t.Header[i]
			r := record{
				Row: name.Text, Column: column.Text, Text: c.Text, Diverged: c.Diverged, Missing: c.Missing, Collapsed: c.Collapsed,
				Variant: c.Variant, Rank: c.Rank, Paper: c.Paper, Notes: slices.Concat(c.Notes, name.Notes, column.Notes),
			}
			if s := c.Stat; s != nil && s.N > 0 {
				r.Mean, r.N = new(store.Float(s.Mean)), s.N
				if s.N > 1 {
					r.SD = new(store.Float(s.SD))
				}
			}
			all = append(all, r)
		}
	}
	return all
}

func writeJSON(w io.Writer, tables []Table) error {
	type object struct {
		ID       string   `json:"id,omitempty"`
		Title    string   `json:"title,omitempty"`
		Source   string   `json:"source,omitempty"`
		Columns  []string `json:"columns"`
		Cells    []record `json:"cells"`
		Notes    []string `json:"notes,omitempty"`
		Commands []string `json:"commands,omitempty"`
	}
	objects := []object{}
	for _, t := range tables {
		objects = append(objects, object{t.ID, t.caption(), t.Source, texts(t.Header)[1:], records(t), t.Notes, t.Commands})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(objects)
}

func writeCSV(w io.Writer, tables []Table) error {
	var lines [][]string
	if len(tables) == 1 && tables[0].ID == "" {
		lines = append(lines, texts(tables[0].Header))
		for _, row := range tables[0].Rows {
			lines = append(lines, texts(row.Cells))
		}
	} else {
		lines = tidy(tables)
	}
	for _, line := range lines {
		for i, field := range line {
			line[i] = words.Spreadsheet(field)
		}
	}
	return csv.NewWriter(w).WriteAll(lines)
}

// tidy has a line for each cell.
func tidy(tables []Table) [][]string {
	float := func(x *store.Float) string {
		if x == nil {
			return ""
		}
		return x.String()
	}
	lines := [][]string{{"table", "row", "column", "mean", "sd", "n", "diverged", "missing", "rank", "paper", "text", "notes", "source", "collapsed", "variant"}}
	for _, t := range tables {
		for _, r := range records(t) {
			lines = append(lines, []string{
				t.ID, r.Row, r.Column, float(r.Mean), float(r.SD), strconv.Itoa(r.N), strconv.Itoa(r.Diverged), strconv.Itoa(r.Missing),
				strconv.Itoa(int(r.Rank)), r.Paper, r.Text, strings.Join(r.Notes, " "), t.Source, strconv.Itoa(r.Collapsed), r.Variant,
			})
		}
	}
	return lines
}

func texts(cells []Cell) []string {
	all := make([]string, len(cells))
	for i, c := range cells {
		all[i] = c.Text
	}
	return all
}
