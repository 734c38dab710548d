package table

import (
	"slices"
	"strconv"
	"strings"
)

// isRange recognises "0,1,2", the header that pandas gives to unnamed columns.
func isRange(cells []string) bool {
	if cells[0] == "" {
		cells = cells[1:]
	}
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return len(cells) > 1
}

// findHeader sets the names and returns the line that the rows start at, given
// the first line that looks like one.
func (t *Table) findHeader(lines []line, first int, isHeader func([]string) bool) int {
	if first < 0 {
		first = len(lines)
	}
	header := -1 // the last one, since a title may have the same words
	for i, l := range lines {
		if l.comment {
			continue
		}
		if !isRange(l.cells) && firstWords(l.cells) >= 0 && isHeader(l.cells) {
			header = i
		} else if i >= first && t.isTypical(l.cells) {
			break // rows above a header would be lost
		}
	}
	if header >= 0 {
		t.Names = withUnits(lines[header].cells, t.text.separator)
		if t.Width = len(t.Names); header+1 < len(lines) && areUnits(lines[header+1].cells) {
			header++
		}
		return header + 1
	}
	for _, l := range slices.Backward(lines[:first]) {
		if names := t.commentNames(l); names != nil && isHeader(names) {
			t.Names = names
			return first
		}
	}
	for _, l := range slices.Backward(lines[:first]) {
		if !l.comment && !areUnits(l.cells) {
			if names := withUnits(l.cells, t.text.separator); len(names) == t.Width {
				t.Names = names
			}
			break
		}
	}
	return first
}

// commentNames reads a comment such as "# columns: t, x, y" as a name for each
// column, or returns nil.
func (t *Table) commentNames(l line) []string {
	if !l.comment {
		return nil
	}
	whole := strings.ReplaceAll(l.raw, "\u00a0", " ")
	_, afterColon, _ := strings.Cut(whole, ":")
	for _, text := range []string{afterColon, whole} {
		for _, separator := range []byte{t.text.separator, ',', blanks} {
			names, _, _ := split(nil, text, separator)
			if names = withUnits(names, separator); text != "" && len(names) == t.Width {
				return names
			}
		}
	}
	return nil
}

// withUnits rejoins names such as "lat [deg]" that blanks have split.
func withUnits(cells []string, separator byte) (names []string) {
	for i, cell := range cells {
		if i > 0 && separator == blanks && strings.IndexAny(cell, "([") == 0 {
			names[len(names)-1] += " " + cell
		} else {
			names = append(names, cell)
		}
	}
	return names
}

// areUnits recognises the row of units that some catalogues put under the names.
func areUnits(cells []string) bool {
	return !slices.ContainsFunc(cells, IsNumber) && slices.ContainsFunc(cells, func(cell string) bool {
		unit, _, _ := strings.Cut(strings.ToLower(strings.Trim(cell, "()[]")), "_")
		return slices.Contains([]string{"deg", "degree", "degrees", "°", "rad", "radians", "-"}, unit)
	})
}
