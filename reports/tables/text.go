package tables

import (
	"io"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

// textWidth is where sentences wrap. Rows and commands never do.
const textWidth = 100

var rankSigns = map[Rank]string{Best: "*", Second: "+"}

// writeText says once what tables share, since they are read from top to bottom: a source
// where it changes, a note where it first applies, and the commands at the end.
func writeText(w io.Writer, tables []Table) error {
	var b strings.Builder
	var source string
	var said, commands []string
	for _, t := range tables {
		var above, grid, below strings.Builder
		l := lay(t)
		if wrap(&above, "", l.caption()); l.Source != source {
			source = l.Source
			wrap(&above, "", source)
		}
		writeGrid(&grid, l)
		sentences := l.sentences(rankSigns[Best], rankSigns[Second])
		for _, sentence := range sentences {
			if !slices.Contains(said, sentence) {
				wrap(&below, "", sentence)
			}
		}
		for i, note := range l.footnotes {
			wrap(&below, "["+mark(i)+"] ", note)
		}
		for _, block := range []string{above.String(), grid.String(), below.String()} {
			if block != "" {
				b.WriteString(block + "\n")
			}
		}
		said, commands = append(said, sentences...), append(commands, l.Commands...)
	}
	text := strings.TrimSuffix(b.String(), "\n")
	for _, command := range slices.Compact(slices.Sorted(slices.Values(commands))) {
		text += fillPrompt + " " + Line(command) + "\n"
	}
	_, err := io.WriteString(w, text)
	return err
}

// writeGrid writes the header and the rows. Signs and marks hang to the right of a
// column of numbers, so that its digits stay aligned.
func writeGrid(b *strings.Builder, l layout) {
	tails := make([]int, len(l.header))
	for _, row := range append([][]spot{l.header}, l.rows...) {
		for i, s := range row {
			if l.numeric[i] {
				tails[i] = max(tails[i], len(s.tail()))
			}
		}
	}
	bare := renderer.NewBlueprint(tw.Rendition{Borders: tw.BorderNone, Settings: tw.Settings{
		Separators: tw.Separators{BetweenColumns: tw.Off}, Lines: tw.Lines{ShowHeaderLine: tw.On},
	}})
	lines := strings.Split(l.draw(bare, tw.Padding{Right: "  ", Overwrite: true}, func(s spot, column int) string {
		tail := s.tail()
		return Line(s.text) + tail + strings.Repeat(" ", max(tails[column]-len(tail), 0))
	}), "\n")
	lines[1] = strings.TrimSuffix(lines[1], "──") // the last column's padding
	for i, line := range lines[:len(lines)-1] {
		if row := i - 2; row > 0 && l.Rows[row].Rule {
			b.WriteString(lines[1] + "\n") // tablewriter rules every row or none
		}
		b.WriteString(strings.TrimRight(line, " ") + "\n")
	}
}

func (s spot) tail() string {
	if s.marks == "" {
		return rankSigns[s.rank]
	}
	return rankSigns[s.rank] + "[" + s.marks + "]"
}

// draw has tablewriter lay out the grid, a line to a row. It escapes nothing, so cell must.
func (l layout) draw(r tw.Renderer, padding tw.Padding, cell func(s spot, column int) string) string {
	alignment := tw.MakeAlign(len(l.header), tw.AlignLeft)
	for i, numeric := range l.numeric {
		if numeric {
			alignment[i] = tw.AlignRight
		}
	}
	var b strings.Builder
	table := tablewriter.NewTable(&b, tablewriter.WithRenderer(r), tablewriter.WithAlignment(alignment), tablewriter.WithPadding(padding),
		tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithHeaderAutoWrap(tw.WrapNone), tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithTrimSpace(tw.Off), tablewriter.WithTrimLine(tw.Off), tablewriter.WithEastAsian(tw.Off))
	spell := func(row []spot) []string {
		texts := make([]string, len(row))
		for i, s := range row {
			texts[i] = cell(s, i)
		}
		return texts
	}
	table.Header(spell(l.header))
	for _, row := range l.rows {
		_ = table.Append(spell(row)) // strings always convert,
	}
	_ = table.Render() // and a Builder takes all
	return b.String()
}

// wrap writes a paragraph after a prefix, and indents its further lines as far.
func wrap(b *strings.Builder, prefix, text string) {
	words := strings.Fields(Line(text))
	if len(words) == 0 {
		return
	}
	b.WriteString(prefix)
	used := len(prefix)
	for i, word := range words {
		switch {
		case i == 0:
		case used+1+twwidth.Width(word) > textWidth:
			b.WriteString("\n" + strings.Repeat(" ", len(prefix)))
			used = len(prefix)
		default:
			b.WriteByte(' ')
			used++
		}
		b.WriteString(word)
		used += twwidth.Width(word)
	}
	b.WriteByte('\n')
}
