package table

import (
	"slices"
	"strings"
)

// sexagesimalMarks are what may follow hours or degrees, minutes, and seconds.
var sexagesimalMarks = [3][]string{{"", ":", "h", "d", "°", "º"}, {"", ":", "m", "'", "′", "’"}, {"", "s", `"`, "''", "″", "”"}}

// sexagesimal reads "20:15", "-00:34:44.5", "13h07m00s", `12°54'30"` or "13 07 00".
func sexagesimal(cell string) (value float64, ok bool) {
	sign := 1.0
	for _, prefix := range []string{"+", "-", "−", "–"} {
		if rest, found := strings.CutPrefix(cell, prefix); found {
			if cell = rest; prefix != "+" {
				sign = -1
			}
			break
		}
	}
	fields, needed, unit := 0, 2, 1.0
	for ; cell != ""; fields, unit = fields+1, unit*60 {
		rest := strings.TrimLeft(cell, "0123456789.,")
		digits := cell[:len(cell)-len(rest)]
		end := strings.IndexAny(rest, "0123456789")
		if end < 0 {
			end = len(rest)
		}
		mark := strings.TrimSpace(rest[:end])
		cell = rest[end:]
		v, isNumber := shortDecimal(digits)
		if !isNumber || fields == 3 || !slices.Contains(sexagesimalMarks[fields], mark) || v > 360 || fields > 0 && v > 60 ||
			cell != "" && strings.ContainsAny(digits, ".,") || cell == "" && mark == ":" {
			return 0, false
		}
		if value += v / unit; fields == 0 && mark == "" {
			needed = 3
		}
	}
	return sign * value, fields >= needed
}
