package datasets

import (
	"cmp"
	"fmt"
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

func wordsOf(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// unitless is plain without a unit at the end, as in "Lat (°N)" or "phi_deg".
func unitless(name string) string {
	words := wordsOf(name)
	units := []string{"deg", "degree", "degrees", "dd", "decimal", "rad", "radians", "n", "north", "e", "east", "h", "hr", "hours", "hms", "dms"}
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

// byNames lists the one column of each wanted name, or returns nil.
func byNames(names, wanted []string) (columns []int) {
	if len(wanted) > len(names) {
		return nil
	}
	for _, name := range wanted {
		found := where(names, func(s string) bool { return s == name })
		if found == nil {
			found = named(names, name)
		}
		if len(found) != 1 || slices.Contains(columns, found[0]) {
			return nil
		}
		columns = append(columns, found[0])
	}
	return columns
}

func printable(names []string) (safe []string) {
	for _, name := range names {
		safe = append(safe, strings.Map(func(r rune) rune {
			if !unicode.IsGraphic(r) {
				return ' '
			}
			return r
		}, fmt.Sprintf("%.100s", name)))
	}
	return safe
}

func spelled(names []string, spell func(string) string) []string {
	all := make([]string, len(names))
	for i, name := range names {
		all[i] = spell(name)
	}
	return all
}

// recognise lists the columns whose names say that they are these coordinates.
// Angles stay in the file's order.
func (c *coords) recognise(names []string) (columns []int) {
	bare := spelled(names, unitless)
	if c.roles != nil {
		return c.byRoles(bare, "", "")
	}
	for name := range strings.FieldsSeq(c.family) {
		found := where(bare, func(s string) bool { return strings.TrimRight(s, "0123456789") == name })
		slices.SortStableFunc(found, func(i, j int) int { return numberedOrder(bare[i], bare[j]) })
		columns = append(columns, found...)
	}
	if c.family == angleNames {
		slices.Sort(columns)
	}
	return columns
}

// byRoles lists, for each role, the columns that go by the first of its names that
// any does, between before and after. It returns nil if a role has none.
func (c *coords) byRoles(bare []string, before, after string) (columns []int) {
	for _, role := range c.roles {
		var found []int
		for name := range strings.FieldsSeq(strings.ToLower(role)) {
			if name = before + name + after; found == nil {
				found = where(bare, func(s string) bool { return s == name })
			}
		}
		if found == nil {
			return nil
		}
		columns = append(columns, found...)
	}
	return columns
}

// resemble is recognise, but also takes names that share a start or an end, as
// "site_lat" and "site_lon" do. So do "lat_err" and "lon_err", so it is weaker evidence.
func (c *coords) resemble(names []string) []int {
	const mostNames = 256 // the search is quadratic
	columns := c.recognise(names)
	if columns != nil || c.roles == nil || len(names) > mostNames {
		return columns
	}
	bare := spelled(names, unitless)
	for _, s := range bare {
		for name := range strings.FieldsSeq(strings.ToLower(c.roles[0])) {
			var found []int
			if before, ok := strings.CutSuffix(s, name); ok {
				found = c.byRoles(bare, before, "")
			} else if after, ok := strings.CutPrefix(s, name); ok {
				found = c.byRoles(bare, "", after)
			}
			if found != nil && !slices.Contains(columns, found[0]) {
				columns = append(columns, found...)
			}
		}
	}
	return columns
}

// namedCoords finds coords, other than own, that have one column named for each role.
func namedCoords(names []string, own *coords) (*coords, []int) {
	for _, c := range allCoords {
		if c.roles == nil || own != nil && c.what == own.what {
			continue
		}
		if columns := c.resemble(names); len(columns) == len(c.roles) {
			return c, columns
		}
	}
	return nil, nil
}

// numberedOrder puts "x2" before "x10".
func numberedOrder(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }
