package table

import (
	"math"
	"strconv"
	"strings"
)

// ParseNumber reads a finite number or NaN as people write it: with a decimal point
// or comma, a typographic minus, a Fortran exponent, a degree sign, minutes and
// seconds, or a hemisphere's letter, which it returns in upper case and does not apply.
// A comma never groups digits.
func ParseNumber(cell string) (value float64, hemisphere byte, ok bool) {
	if value, ok = shortDecimal(cell); ok || cell == "" {
		return value, 0, ok
	}
	last := len(cell) - 1
	if cell[last]-'0' <= 9 && len(cell) > 3 && cell[1] <= '9' && cell[2] <= '9' && strings.IndexByte(cell, ',') < 0 && strings.IndexByte(cell, '_') < 0 {
		if value, err := strconv.ParseFloat(cell, 64); err == nil { // many digits or an exponent, and not hexadecimal
			return value, 0, true
		}
	}
	seconds := cell[last] == 's' && strings.Contains(cell, "m")
	if hemisphere = Hemisphere(cell[last:]); hemisphere != 0 && !seconds && !strings.EqualFold(cell, "nan") {
		cell = strings.TrimSpace(cell[:last])
	} else if hemisphere = Hemisphere(cell[:1]); hemisphere != 0 && last > 0 && cell[1] <= '9' {
		cell = strings.TrimSpace(cell[1:])
	} else {
		hemisphere = 0
	}
	cell = strings.TrimRight(cell, " °º")
	if value, ok = shortDecimal(cell); ok {
		return value, hemisphere, true
	}
	if value, err := strconv.ParseFloat(strings.Map(respell, cell), 64); err == nil {
		return value, hemisphere, !math.IsInf(value, 0)
	}
	value, ok = sexagesimal(cell)
	return value, hemisphere, ok
}

func respell(r rune) rune {
	switch r {
	case ',':
		return '.'
	case '−', '–':
		return '-'
	case 'd', 'D':
		return 'e'
	case 'x', 'X', '_': // Go's own spellings, which no data file means
		return '?'
	}
	return r
}

// shortDecimal is the fast path, for up to 15 digits and no exponent. The digits
// and the power of ten are then exact, so their quotient is correctly rounded.
func shortDecimal(cell string) (float64, bool) {
	sign, mantissa, digits, point := 1.0, int64(0), 0, -1
	if cell != "" && cell[0] == '-' {
		sign, cell = -1, cell[1:]
	}
	if len(cell) > 16 {
		return 0, false
	}
	for i := range len(cell) {
		switch c := cell[i]; {
		case c-'0' <= 9:
			mantissa = 10*mantissa + int64(c-'0')
			digits++
		case (c == '.' || c == ',') && point < 0:
			point = digits
		default:
			return 0, false
		}
	}
	if point < 0 {
		point = digits
	}
	return sign * float64(mantissa) / math.Pow10(digits-point), 0 < digits && digits <= 15
}

// Hemisphere is 'N', 'S', 'E' or 'W' if the cell is that letter in either case, else 0.
func Hemisphere(cell string) byte {
	if len(cell) == 1 {
		switch c := cell[0] &^ ('a' - 'A'); c {
		case 'N', 'S', 'E', 'W':
			return c
		}
	}
	return 0
}

// IsNumber reports whether ParseNumber reads the cell. A letter in front is more
// often a name, such as "e1", than a hemisphere, so it needs a fraction to count.
func IsNumber(cell string) bool {
	_, hemisphere, ok := ParseNumber(cell)
	return ok && (hemisphere == 0 || Hemisphere(cell[:1]) == 0 || strings.ContainsAny(cell, ".,°"))
}
