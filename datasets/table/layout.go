package table

import (
	"slices"
	"strings"
)

// The layout is judged from the top of the file: up to headLines lines that are
// not comments, within headBytes of the first.
const (
	headLines = 200
	headBytes = 1 << 19
)

// A line is the scanner as it was on that line.
type line = scanner

// top scans the head of the file. Of each block of comments it keeps the last few.
func top(s scanner) (lines []line) {
	const keptComments = 8
	rows, size, comments := 0, 0, 0
	for rows < headLines && (size < headBytes || rows < 30) {
		s.cells = nil
		if !s.scan() {
			break
		}
		if !s.comment {
			rows, size, comments = rows+1, size+len(s.raw), 0
		} else if comments++; comments > keptComments {
			lines = slices.Delete(lines, len(lines)-keptComments, len(lines)-keptComments+1)
		}
		lines = append(lines, s)
	}
	return lines
}

// numericRows are the cells of those lines that hold a number.
func numericRows(lines []line) (rows [][]string) {
	for _, l := range lines {
		if !l.comment && slices.ContainsFunc(l.cells, IsNumber) {
			rows = append(rows, l.cells)
		}
	}
	return rows
}

// findSeparator picks the separator that leaves most digits in cells that are
// numbers. Blanks also stand inside cells, so they win only where the others
// find no table, or where every comma is a decimal comma.
func findSeparator(content string) byte {
	rowsWith := func(separator byte) [][]string {
		return numericRows(top(scanner{rest: content, separator: separator}))
	}
	spacedLines := top(scanner{rest: content, separator: blanks})
	spaced := numericRows(spacedLines)
	best, most := byte(blanks), 0
	for _, separator := range []byte("\t;|,") {
		if !strings.Contains(content[:min(len(content), 16*headBytes)], string(separator)) {
			continue
		}
		rows := slices.DeleteFunc(rowsWith(separator), func(row []string) bool { return len(row) < 2 })
		digits := 0
		for _, row := range rows {
			for _, cell := range row {
				if IsNumber(cell) {
					digits += len(cell)
				}
			}
		}
		if digits > most && 2*len(rows) > len(spaced) {
			best, most = separator, digits
		}
	}
	// "12,5" alone is two numbers, except under a header with no comma.
	oneName := slices.ContainsFunc(spacedLines, func(l line) bool {
		return !l.comment && !strings.Contains(l.raw, ",") && !slices.ContainsFunc(l.cells, IsNumber)
	}) && !slices.ContainsFunc(spaced, func(row []string) bool { return len(row) > 1 })
	decimalCommas := func(row []string) bool {
		return (oneName || count(row, IsNumber) > 1) && !slices.ContainsFunc(row, func(cell string) bool {
			return strings.Contains(cell, ",") && (!IsNumber(cell) || cell[0] == ',' || cell[len(cell)-1] == ',')
		})
	}
	if best == ',' && 10*count(spaced, decimalCommas) > 9*len(rowsWith(',')) {
		return blanks
	}
	return best
}

// findRows sets the width, names and head, and moves to the first row.
func (t *Table) findRows(isHeader func([]string) bool) error {
	lines := top(t.text.scanner)
	rows := numericRows(lines)
	if len(rows) == 0 {
		return t.Errorf("there are no rows of numbers; the file should be delimited text, such as CSV, or a .npy array")
	}
	if t.Width = commonWidth(rows); t.Width > MaxColumns {
		return t.Errorf("there are more than the limit of %d columns; each point should be one row", MaxColumns)
	}
	numbers := make([]int, len(rows))
	for i, row := range rows {
		numbers[i] = count(row, IsNumber)
	}
	slices.Sort(numbers)
	t.text.numbers = numbers[len(numbers)/2]
	first := t.findHeader(lines, firstRow(lines, rows, t.Width), isHeader)
	for _, l := range lines[first:] {
		if !l.comment {
			t.Head = append(t.Head, l.cells)
		}
	}
	if len(t.Head) == 0 {
		return t.Errorf("there are no rows below the header")
	}
	for _, l := range lines[:first] {
		if !l.comment {
			t.text.scanner, t.text.cells = l, nil
		}
	}
	t.studyHead()
	t.findStart(lines[first:])
	return nil
}

// findStart finds where the table would start if these lines began with other text.
func (t *Table) findStart(lines []line) {
	i := slices.IndexFunc(lines, func(l line) bool { return !l.comment && t.isTypical(l.cells) })
	switch {
	case i > 0 && len(lines[i-1].cells) == t.Width && !slices.ContainsFunc(lines[i-1].cells, IsNumber):
		t.text.start = lines[i-1].line
	case i > 0 && t.Names == nil:
		t.text.start = lines[i].line
	}
}

func commonWidth(rows [][]string) (width int) {
	seen := map[int]int{}
	for _, row := range rows {
		if seen[len(row)]++; seen[len(row)] >= seen[width] {
			width = len(row)
		}
	}
	return width
}

// firstRow is the first line that may be data: it has the table's width and a
// number, or it has mostly numbers. A damaged first row is thus an error later,
// and is never taken for a title.
func firstRow(lines []line, rows [][]string, width int) int {
	return slices.IndexFunc(lines, func(l line) bool {
		numbers := count(l.cells, IsNumber)
		if l.comment || numbers == 0 || len(rows) > 1 && isRange(l.cells) {
			return false
		}
		return len(l.cells) == width || numbers > 1 && 2*numbers > len(l.cells)
	})
}
