package outside

import (
	"strings"
	"unicode"
)

// A tail keeps the end of what is written to it.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	const kept = 4096
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-kept):]
	return len(p), nil
}

// quote returns the last lines, indented and without control characters, to follow an error.
func (t *tail) quote() string {
	const shown = 20
	lines := strings.FieldsFunc(string(t.text), func(r rune) bool { return r == '\n' || r == '\r' })
	if len(lines) == 0 {
		return ""
	}
	quoted := "; its last output was:"
	for _, line := range lines[max(0, len(lines)-shown):] {
		quoted += "\n    " + strings.Map(func(r rune) rune {
			if unicode.IsControl(r) {
				return ' '
			}
			return r
		}, line)
	}
	return quoted
}
