package tables

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// writeTabular writes the grid alone, for the author's own float and caption.
func writeTabular(b *strings.Builder, l layout) {
	b.WriteString("% Needs \\usepackage{booktabs}.\n")
	tabular(b, lay(l.bare()))
	b.WriteString("%\n")
}

// WriteCaptions writes, as plain text, all that the format "tabular" leaves out.
func WriteCaptions(w io.Writer, tables []Table) error {
	return each(func(b *strings.Builder, l layout) {
		l = lay(l.bare())
		fmt.Fprintln(b, Line(strings.TrimSpace(l.caption()+". "+l.Source+" "+l.paragraph())))
		for i, note := range l.footnotes {
			fmt.Fprintf(b, "[%s] %s\n", mark(i), Line(note))
		}
	})(w, tables)
}

// bare is the table as a narrow column has room for it. Its caveats keep their marks,
// while the verdicts, and how settings were chosen, move to its Notes.
func (t Table) bare() Table {
	rows := t.Rows
	t.Rows, t.Notes = nil, slices.Clone(t.Notes)
	for _, row := range rows {
		row.Cells = slices.Clone(row.Cells)
		name := row.Cells[0].Text
		for i, c := range row.Cells[1:] {
			if name == verdictRow {
				c.Choice = c.Text + "."
			}
			if c.Choice != "" {
				row.Cells[i+1].Notes = slices.DeleteFunc(slices.Clone(c.Notes), func(note string) bool { return note == c.Choice })
				t.Note(fmt.Sprintf("%s, %s: %s", name, t.Header[i+1].Text, c.Choice))
			}
		}
		if short, _, _ := strings.Cut(name, " ("); short == "Floor" || short == "Noise" {
			row.Cells[0].Text = short
		}
		if name != verdictRow {
			t.Rows = append(t.Rows, row)
		}
	}
	return t
}
