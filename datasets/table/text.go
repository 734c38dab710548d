package table

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rmfbench/rmfbench/internal/words"
)

// text is the state of a delimited file.
type text struct {
	scanner
	all string
	// What the first rows are like:
	start    int  // the line of the first typical one, or of its header, if that is not the header found
	numbers  int  // the median count of cells that are numbers
	words    int  // the first column that holds words, or -1
	trimmed  bool // most leave out their last cells
	lastFull bool // none has an empty last column
}

// decode reads UTF-8, or UTF-16 with a byte-order mark, and ends every line with "\n".
func decode(r io.Reader, size int64) (string, error) {
	var content strings.Builder
	content.Grow(int(size))
	_, err := io.Copy(&content, transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	return strings.ReplaceAll(strings.ReplaceAll(content.String(), "\r\n", "\n"), "\r", "\n"), err
}

// Ended reports whether the file ends as a whole one does, with a line end.
func (t *Table) Ended() bool { return t.text == nil || strings.HasSuffix(t.text.all, "\n") }

// Text is the whole file, with "\n" for line ends. It is empty for an array.
func (t *Table) Text() string {
	if t.text == nil {
		return ""
	}
	return t.text.all
}

func (t *Table) openText(r *bufio.Reader, size int64, o Options) error {
	head, _ := r.Peek(2048)
	if start, _ := decode(bytes.NewReader(head), 0); strings.Count(start, "\x00")*200 > len(start) {
		return t.Errorf("this is neither text nor a .npy array; if it is a workbook or an archive, save or unpack it as CSV in UTF-8")
	}
	content, err := decode(r, size)
	if err != nil {
		return unreadable(t.Path, err)
	}
	if t.Rows = strings.Count(content, "\n") + 1; t.Rows > MaxRows+headLines {
		return t.Errorf("%d lines are more than the limit of %d rows; keep a random part", t.Rows-1, MaxRows)
	}
	s := scanner{rest: content}
	for ; s.passed < o.FirstLine-1; s.passed++ {
		if _, s.rest, _ = strings.Cut(s.rest, "\n"); s.rest == "" {
			return t.Errorf("first_line is %d, but the file has %s", o.FirstLine, words.Count(s.passed+1, "line"))
		}
	}
	s.separator = findSeparator(s.rest)
	t.text = &text{scanner: s, all: content}
	return t.findRows(o.IsHeader)
}

// StartsLower is the advice to set first_line, if the current line stands above the
// first that looks like most rows. Otherwise it is empty.
func (t *Table) StartsLower() string {
	if t.text == nil || t.Line >= t.text.start {
		return ""
	}
	return fmt.Sprintf("if the table starts lower down, write first_line = %d", t.text.start)
}

func (t *Table) nextLine(used int) (bool, error) {
	s := t.text
	for s.scan() {
		t.Line = s.line
		switch {
		case s.comment:
			if !strings.HasPrefix(s.raw, " ") && t.isTypical(s.cells) {
				t.Commented++
			}
		case s.unclosed:
			return false, t.RowErrorf([]int{len(s.cells) - 1}, "a quote opens here and is not closed")
		case t.Names != nil && len(s.cells) >= used && slices.Equal(s.cells[:used], t.Names[:used]):
			// Files that were joined repeat their header.
		case s.isSummary():
			return false, t.RowErrorf([]int{0}, "%s starts a summary, not a point; remove the row, or start the line with #", Quote(s.cells[0]))
		case len(s.cells) == t.Width || t.aligned(used):
			return true, nil
		default:
			return false, t.raggedError()
		}
	}
	return false, nil
}

// isSummary recognises a spreadsheet's row of totals or means, near the end.
func (s *text) isSummary() bool {
	return len(s.rest) < 1024 && slices.Contains([]string{"total", "totals", "sum", "mean", "average"}, strings.ToLower(strings.TrimSuffix(s.cells[0], ":")))
}

// isTypical reports whether a line looks like most rows.
func (t *Table) isTypical(cells []string) bool {
	return len(cells) == t.Width && count(cells, IsNumber) >= t.text.numbers
}

// studyHead learns what aligned needs.
func (t *Table) studyHead() {
	s := t.text
	s.words, s.lastFull = -1, true
	for _, row := range slices.Backward(t.Head) {
		if len(row) == t.Width {
			s.words, s.lastFull = firstWords(row), s.lastFull && row[t.Width-1] != ""
		}
	}
	s.trimmed = s.separator != blanks && 2*count(t.Head, func(row []string) bool { return len(row) < t.Width }) > len(t.Head)
}

// aligned reports whether a row of another width surely has its used cells in place.
func (t *Table) aligned(used int) bool {
	s := t.text
	switch words := firstWords(s.cells); {
	case len(s.cells) < used:
		return false
	case used <= s.words && words == s.words: // a separator among the words moves nothing before them
		return true
	case len(s.cells) > t.Width: // empty cells are padding, unless the last column was pushed there
		return filled(s.cells) <= t.Width && (s.lastFull || len(s.cells) == len(t.Head[0]))
	case s.rest == "" && !t.Ended(): // cut short
		return false
	default:
		return s.trimmed || words < 0 && len(s.cells) == s.words
	}
}

func (t *Table) raggedError() error {
	cells := len(t.text.cells)
	advice := "complete the row, or start the line with # to leave it out"
	if cells > t.Width {
		advice = "put quotes around any cell that holds the separator, a decimal comma included"
	}
	if lower := t.StartsLower(); lower != "" {
		advice = lower + "; if this is a row, correct it"
	}
	return t.RowErrorf([]int{min(cells, t.Width)}, "this row has %s and the table has %s; %s", words.Count(cells, "cell"), words.Count(t.Width, "column"), advice)
}

// firstWords is the first cell that is not a number, or -1.
func firstWords(cells []string) int {
	return slices.IndexFunc(cells, func(cell string) bool { return cell != "" && !IsNumber(cell) })
}

// filled counts the cells up to the last that is not empty.
func filled(cells []string) int {
	n := len(cells)
	for n > 0 && cells[n-1] == "" {
		n--
	}
	return n
}

func count[T any](items []T, match func(T) bool) (n int) {
	for _, item := range items {
		if match(item) {
			n++
		}
	}
	return n
}
