package tables

import (
	"fmt"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

// textWidth is where sentences wrap. Rows and commands never do.
const textWidth = 100

var rankSigns = map[Rank]string{Best: "*", Second: "+"}

func writeText(b *strings.Builder, l layout) {
	wrap(b, "", l.caption())
	wrap(b, "", l.Source)
	if l.Title != "" || l.Source != "" {
		b.WriteByte('\n')
	}
	writeGrid(b, l)
	sentences := l.sentences(rankSigns[Best], rankSigns[Second])
	if len(sentences)+len(l.footnotes)+len(l.Commands) > 0 {
		b.WriteByte('\n')
	}
	for _, sentence := range sentences {
		wrap(b, "", sentence)
	}
	for i, note := range l.footnotes {
		wrap(b, "["+mark(i)+"] ", note)
	}
	for _, command := range l.Commands {
		b.WriteString(fillPrompt + " " + Line(command) + "\n")
	}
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
		return fmt.Sprintf("%s%-*s", Line(s.text), tails[column], s.tail())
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
