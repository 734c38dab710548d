package datasets

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// plain spells a column's name without case, spaces or punctuation.
func plain(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(name))
}

// unitless is plain without a unit at the end, as in "Lat (°N)" or "phi_deg".
func unitless(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	units := []string{"deg", "degree", "degrees", "dd", "decimal", "rad", "radians", "n", "north", "e", "east"}
	for len(words) > 1 && slices.Contains(units, words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	return plain(strings.Join(words, ""))
}

// where lists the indices of the names that match.
func where(names []string, match func(string) bool) (found []int) {
	for i, name := range names {
		if match(name) {
			found = append(found, i)
		}
	}
	return found
}

// named lists the columns of that name, under the strictest spelling that finds any.
func named(names []string, name string) []int {
	for _, spell := range []func(string) string{strings.TrimSpace, plain, unitless} {
		want := spell(name)
		if found := where(names, func(s string) bool { return want != "" && spell(s) == want }); found != nil {
			return found
		}
	}
	return nil
}

// byRole lists the columns that go by the first of a role's names that any does.
func byRole(names []string, role string) []int {
	for name := range strings.FieldsSeq(role) {
		if found := where(names, func(s string) bool { return unitless(s) == name }); found != nil {
			return found
		}
	}
	return nil
}

// recognise lists the columns whose names say that they are these coordinates.
func (c *coords) recognise(names []string) (columns []int) {
	if c.roles == nil {
		for name := range strings.FieldsSeq(c.family) {
			found := where(names, func(s string) bool { return strings.TrimRight(unitless(s), "0123456789") == name })
			slices.SortStableFunc(found, func(i, j int) int { return numberedOrder(unitless(names[i]), unitless(names[j])) })
			columns = append(columns, found...)
		}
		return columns
	}
	for _, role := range c.roles {
		found := byRole(names, role)
		if found == nil {
			return nil
		}
		columns = append(columns, found...)
	}
	return columns
}

// numberedOrder puts "x2" before "x10".
func numberedOrder(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }
