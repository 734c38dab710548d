// Package words spells counts, lists and users' text for readers.
package words

import (
	"regexp"
	"strconv"
	"strings"
)

// Thousands prints a count such as 12,809.
func Thousands(n int) string {
	text := strconv.Itoa(n)
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// Count prints "1 seed" or "5 seeds".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Thousands(n) + " " + noun
}

// List joins items as "a, b and c".
func List(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// Spreadsheet puts an apostrophe before a CSV field that a spreadsheet would run as a
// formula. Numbers stay as they are. A field that already looks guarded gets another,
// so that a reader can undo this.
func Spreadsheet(field string) string {
	if start := strings.TrimLeft(field, "' \t\r\n"); start == "" || !strings.ContainsAny(start[:1], "=+-@") {
		return field
	}
	for part := range strings.SplitSeq(field, " ± ") {
		if _, err := strconv.ParseFloat(part, 64); err != nil {
			return "'" + field
		}
	}
	return field
}

// folders matches the folders of an absolute path, Unix or Windows, that is quoted or has no spaces.
var folders = regexp.MustCompile(`(['"])(?:/|[A-Za-z]:\\)(?:[^'"]*[/\\])?([^'"/\\])|(^|[\s=(])(?:/|[A-Za-z]:\\)(?:[^\s'"]*[/\\])?([^\s'"/\\])`)

// WithoutPaths cuts absolute paths down to their last name. A report is made to
// be published, and they would tell of its author's machine.
func WithoutPaths(text string) string { return folders.ReplaceAllString(text, "$1$2$3$4") }
