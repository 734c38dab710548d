package tables

import (
	"strings"
	"unicode/utf8"

	"github.com/olekukonko/tablewriter/pkg/twwidth"
)

// textWidth is where sentences wrap. Rows and commands never do.
const textWidth = 100

var rankSigns = map[Rank]string{Best: "*", Second: "+"}

func writeText(b *strings.Builder, l layout) {
	wrap(b, "", l.Title)
	wrap(b, "", l.Source)
	if l.Title != "" || l.Source != "" {
		b.WriteByte('\n')
	}
	lines, width := alignText(l)
	rule := strings.Repeat("─", width) + "\n"
	b.WriteString(lines[0] + rule)
	for i, row := range l.Rows {
		if row.Rule && i > 0 {
			b.WriteString(rule)
		}
		b.WriteString(lines[i+1])
	}
	if l.ranked || len(l.Notes)+len(l.footnotes)+len(l.Commands) > 0 {
		b.WriteByte('\n')
	}
	if l.ranked {
		b.WriteString("* best, + second best.\n")
	}
	for _, note := range l.Notes {
		wrap(b, "", note)
	}
	for i, note := range l.footnotes {
		wrap(b, "["+mark(i)+"] ", note)
	}
	for _, command := range l.Commands {
		b.WriteString(fillPrompt + " " + Line(command) + "\n")
	}
}

// alignText pads the header and the rows into lines. Signs and marks hang to the
// right of a column of numbers, so that its digits stay aligned.
func alignText(l layout) (lines []string, width int) {
	grid := append([][]spot{l.header}, l.rows...)
	texts, tails := make([]int, len(l.header)), make([]int, len(l.header))
	for _, row := range grid {
		for i, s := range row {
			text, tail := splitSpot(s, l.numeric[i])
			texts[i], tails[i] = max(texts[i], displayWidth(text)), max(tails[i], len(tail))
		}
	}
	for _, row := range grid {
		var line strings.Builder
		for i, s := range row {
			text, tail := splitSpot(s, l.numeric[i])
			pad := strings.Repeat(" ", texts[i]-displayWidth(text))
			if l.numeric[i] {
				line.WriteString(pad + text + tail + strings.Repeat(" ", tails[i]-len(tail)+2))
			} else {
				line.WriteString(text + pad + "  ")
			}
		}
		lines = append(lines, strings.TrimRight(line.String(), " ")+"\n")
	}
	for i := range texts {
		width += texts[i] + tails[i] + 2
	}
	return lines, max(width-2, 0)
}

func splitSpot(s spot, hang bool) (text, tail string) {
	tail = rankSigns[s.rank]
	if s.marks != "" {
		tail += "[" + s.marks + "]"
	}
	if hang {
		return Line(s.text), tail
	}
	return Line(s.text) + tail, ""
}

// displayWidth counts terminal columns.
func displayWidth(text string) int {
	if utf8.RuneCountInString(text) == len(text) {
		return len(text)
	}
	return twwidth.Width(text)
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
		case used+1+displayWidth(word) > textWidth:
			b.WriteString("\n" + strings.Repeat(" ", len(prefix)))
			used = len(prefix)
		default:
			b.WriteByte(' ')
			used++
		}
		b.WriteString(word)
		used += displayWidth(word)
	}
	b.WriteByte('\n')
}
