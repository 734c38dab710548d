package table

import (
	"slices"
	"strings"
)

// blanks as a separator stands for any run of spaces and tabs.
const blanks = ' '

// A scanner cuts text into lines and cells, without copying it. encoding/csv
// has neither runs of blanks nor comments that the caller can see.
type scanner struct {
	rest      string
	separator byte
	passed    int // lines

	// Of the current line:
	line     int
	raw      string
	comment  bool
	unclosed bool // it opens a quote that nothing closes
	cells    []string
}

// scan moves to the next line that holds anything but separators. A comment's
// marker is left out of raw and cells.
func (s *scanner) scan() bool {
	for s.rest != "" {
		start := s.rest
		s.raw, s.rest, _ = strings.Cut(s.rest, "\n")
		s.passed++
		s.line, s.unclosed = s.passed, false
		if s.raw, s.comment = uncomment(s.raw); s.comment {
			s.cells, _, _ = split(s.cells[:0], s.raw, s.separator)
			return true
		}
		var open bool
		if s.cells, _, open = split(s.cells[:0], s.raw, s.separator); open {
			s.continueQuote(start)
		}
		if slices.ContainsFunc(s.cells, func(cell string) bool { return cell != "" }) {
			return true
		}
	}
	return false
}

// continueQuote reads the row at start again, letting its quotes span lines.
func (s *scanner) continueQuote(start string) {
	const longestRow = 1 << 20
	cells, end, open := split(nil, start[:min(len(start), longestRow)], s.separator)
	if s.unclosed = open || end == longestRow; !s.unclosed {
		s.cells, s.rest = cells, start[min(end+1, len(start)):]
		s.passed += strings.Count(start[:end], "\n")
	}
}

// uncomment removes the marker from a comment line. A spreadsheet's error value
// also starts with "#", but is a cell.
func uncomment(line string) (string, bool) {
	text := trim(line)
	if text == "" || strings.IndexByte("#@%&!/`\"", text[0]) < 0 {
		return line, false
	}
	if strings.HasPrefix(text, `"# `) { // a comment that a spreadsheet has saved
		return strings.Replace(text[3:], `"`, "", 1), true
	}
	for _, value := range []string{`"`, "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"} {
		if strings.HasPrefix(text, value) {
			return line, false
		}
	}
	if text[0] == '/' && !strings.HasPrefix(text, "// ") { // a path
		return line, false
	}
	return strings.TrimLeft(text, text[:1]), true
}

// split appends the cells of the row that text starts with, but no more than one
// past MaxColumns. It returns where the row ends, and whether a quote is open there.
func split(cells []string, text string, separator byte) (_ []string, end int, open bool) {
	ends := func(i int) bool {
		c := text[i]
		return c == separator || c == '\n' || c == '\t' && separator == blanks
	}
	pads := func(i int) bool { return text[i] == ' ' || text[i] == '\t' && separator != '\t' }
	for i := 0; len(cells) <= MaxColumns; i++ {
		for i < len(text) && pads(i) {
			i++
		}
		if separator == blanks && (i == len(text) || text[i] == '\n' || strings.HasPrefix(text[i:], "# ")) {
			line, _, _ := strings.Cut(text[i:], "\n")
			return cells, i + len(line), false
		}
		start := i
		quoted := i < len(text) && text[i] == '"'
		if quoted {
			if i = closingQuote(text, i); i < 0 {
				return append(cells, text[start:]), len(text), true
			}
		}
		closed := i
		for i < len(text) && !ends(i) {
			i++
		}
		cell := trim(text[start:i])
		if quoted && len(cell) == closed+1-start {
			cell = trim(strings.ReplaceAll(cell[1:len(cell)-1], `""`, `"`))
		} else if quoted && strings.Contains(cell, "\n") { // a stray quote met another line's
			return append(cells, cell), i, true
		}
		cells = append(cells, cell)
		if i == len(text) || text[i] == '\n' {
			return cells, i, false
		}
	}
	return cells, len(text), false
}

// closingQuote finds the partner of the quote at i, or returns -1.
func closingQuote(text string, i int) int {
	for {
		next := strings.IndexByte(text[i+1:], '"')
		if next < 0 {
			return -1
		}
		if i += next + 1; i+1 == len(text) || text[i+1] != '"' {
			return i
		}
		i++
	}
}

// trim is strings.TrimSpace, behind a test that most cells pass.
func trim(cell string) string {
	if cell != "" && cell[0]-'!' < 0x5e && cell[len(cell)-1]-'!' < 0x5e {
		return cell
	}
	return strings.TrimSpace(cell)
}
