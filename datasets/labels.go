package datasets

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/rmfbench/rmfbench/datasets/table"
	"github.com/rmfbench/rmfbench/internal/words"
)

const longestLabel = 100

// classes numbers the labels of a file.
type classes struct {
	names []string
	index map[string]int // of each spelling met
}

// find returns the index of a cell's class, which it adds if new.
func (c *classes) find(cell string) (int, error) {
	if i, ok := c.index[cell]; ok {
		return i, nil
	}
	name := className(cell)
	i := slices.IndexFunc(c.names, func(other string) bool {
		return strings.EqualFold(strings.TrimSuffix(other, "."), strings.TrimSuffix(name, "."))
	})
	switch {
	case i >= 0 && c.names[i] != name:
		return 0, fmt.Errorf("the label %s differs from %s only in letter case or a full stop; spell one class one way, and two classes further apart", table.Quote(name), table.Quote(c.names[i]))
	case i >= 0:
	case strings.ContainsRune(name, utf8.RuneError):
		return 0, fmt.Errorf("the label %s is not in UTF-8; save the file as UTF-8", table.Quote(name))
	case strings.ContainsFunc(name, unicode.IsControl) || utf8.RuneCountInString(name) > longestLabel:
		return 0, fmt.Errorf("the label %s should be up to %d printable characters", table.Quote(name), longestLabel)
	case len(c.names) == MaxClasses:
		return 0, fmt.Errorf("there are more than the limit of %d classes; the label should be a column with a few repeated values", MaxClasses)
	default:
		i, c.names = len(c.names), append(c.names, strings.Clone(name))
	}
	if c.index == nil {
		c.index = map[string]int{}
	}
	c.index[strings.Clone(cell)] = i // a clone lets go of the file's text
	return i, nil
}

// className spells alike the labels that look alike, "2.0" and "2" included.
func className(cell string) string {
	name := norm.NFKC.String(strings.Join(strings.Fields(cell), " "))
	if whole, zeros, ok := strings.Cut(strings.Replace(name, ",", ".", 1), "."); ok && isWhole(whole) {
		if v, err := strconv.ParseFloat(whole+"."+zeros, 64); err == nil && v == float64(int32(v)) {
			return strconv.Itoa(int(v))
		}
	}
	if guarded, ok := strings.CutPrefix(name, "'"); ok && words.Spreadsheet(guarded) == name {
		return guarded
	}
	return name
}

func isWhole(text string) bool {
	_, err := strconv.Atoi(text)
	return err == nil
}

// sort puts the classes in order, as numbers if they all are, and renumbers the labels.
func (c *classes) sort(labels []int) {
	sorted := slices.Sorted(slices.Values(c.names))
	if !slices.ContainsFunc(sorted, func(name string) bool { return !isWhole(name) }) {
		slices.SortFunc(sorted, numberedOrder)
	}
	moved := make([]int, len(sorted))
	for i, name := range c.names {
		moved[i] = slices.Index(sorted, name)
	}
	for i, label := range labels {
		labels[i] = moved[label]
	}
	c.names, c.index = sorted, nil
}

// groups numbers the groups of a file as they appear. Spellings that may be one
// group are one, since to join two leaks nothing.
type groups struct {
	names []string       // in lower case
	index map[string]int // of each spelling met
}

func (g *groups) find(cell string) int {
	if i, ok := g.index[cell]; ok {
		return i
	}
	if g.index == nil {
		g.index = map[string]int{}
	}
	name := strings.Clone(strings.ToLower(strings.TrimRight(className(cell), ".\x00"))) // a clone lets go of the file's text
	i, ok := g.index[name]
	if !ok {
		i, g.names = len(g.names), append(g.names, name)
	}
	g.index[name], g.index[strings.Clone(cell)] = i, i
	return i
}
