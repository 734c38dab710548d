package tables

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// fillPrompt introduces a Table's Commands.
const fillPrompt = "To run what is missing:"

// A layout is a Table as readers see it: rectangular, with the published figures
// in columns of their own and the cells' notes turned into lettered footnotes.
type layout struct {
	Table
	header    []spot
	rows      [][]spot // parallel to Rows
	numeric   []bool   // by column; such columns are aligned right
	footnotes []string // by mark
}

// A spot is one place in a layout.
type spot struct {
	text, link string
	rank       Rank
	marks      string // of its footnotes, such as "a,c"
	published  bool
}

// number matches texts such as "6,120", "-0.40 ± 0.05", "3/5", "75%" and "1.5 s".
var number = regexp.MustCompile(`^(([<>~] ?)?[-+−]?[0-9][0-9.,:/e+-]*( ?[%×a-zµ]{1,3})?|[-+]?Inf|NaN)( (±|to) .*)?$`)

func lay(t Table) layout {
	l := layout{Table: t}
	published := make([]bool, len(t.Header))
	for _, row := range t.Rows {
		for i, c := range row.Cells {
			published[i] = published[i] || c.Paper != ""
		}
	}
	marks := map[string]string{}
	place := func(cells []Cell, paper func(Cell) string) (spots []spot) {
		for i := range t.Header {
			var c Cell
			if i < len(cells) {
				c = cells[i]
			}
			spots = append(spots, spot{text: c.Text, link: c.Link, rank: c.Rank, marks: l.footnote(c.Notes, marks)})
			if published[i] {
				spots = append(spots, spot{text: paper(c), published: true})
			}
		}
		return spots
	}
	l.header = place(t.Header, func(Cell) string { return "paper" })
	for _, row := range t.Rows {
		l.rows = append(l.rows, place(row.Cells, func(c Cell) string { return c.Paper }))
	}
	for column := range l.header {
		l.numeric = append(l.numeric, l.mostlyNumbers(column))
	}
	return l
}

// sentences are the table's notes, after one that explains its ranks by the signs that a format gives them.
func (l layout) sentences(best, second string) []string {
	if l.Legend == nil {
		return l.Notes
	}
	legend := best + " " + l.Legend[Best]
	if l.Legend[Second] != "" {
		legend += "; " + second + " " + l.Legend[Second]
	}
	return append([]string{legend + "."}, l.Notes...)
}

// paragraph joins the sentences, for a format that has bold and underlined text.
func (l layout) paragraph() string { return strings.Join(l.sentences("Bold:", "underlined:"), " ") }

// footnote returns the marks of some notes, and letters those that are new.
func (l *layout) footnote(notes []string, known map[string]string) string {
	var marks []string
	for _, note := range notes {
		if known[note] == "" {
			known[note] = mark(len(l.footnotes))
			l.footnotes = append(l.footnotes, note)
		}
		if !slices.Contains(marks, known[note]) {
			marks = append(marks, known[note])
		}
	}
	return strings.Join(marks, ",")
}

func (l *layout) mostlyNumbers(column int) bool {
	const enough = 50
	numbers, words := 0, 0
	for _, row := range l.rows[:min(enough, len(l.rows))] {
		switch text := row[column].text; {
		case number.MatchString(text):
			numbers++
		case text != "" && text != Absent && text != diverged && text != notReached:
			words++
		}
	}
	return 2*numbers > words || words == 0
}

// mark letters footnotes a to z, then aa, ab and so on.
func mark(i int) string {
	if i < 26 {
		return string(rune('a' + i))
	}
	return mark(i/26-1) + mark(i%26)
}

// Line makes a text safe to print on one line of a terminal: line breaks become
// spaces, and other control characters and invalid bytes become U+FFFD.
func Line(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// The texts of cells without a number.
const (
	Absent     = "–"
	diverged   = "diverged"
	notReached = "not reached"
)
