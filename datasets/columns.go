package datasets

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/datasets/table"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/words"
)

// isHeader reports whether a line has the names that the source asks for or, if
// it asks for none, the format's or the usual ones.
func (r *reader) isHeader(names []string) bool {
	asked, usual := []Column{r.Label, r.Group}, byNames(names, r.format.Names()) != nil
	for _, p := range r.pieces {
		// One word of a title can be the name of an angle or an axis.
		asked, usual = append(asked, p.Columns...), usual || len(p.coords.resemble(names)) >= min(2, len(names))
	}
	if asked = slices.DeleteFunc(asked, func(c Column) bool { return c.Name == "" }); len(asked) > 0 {
		return !slices.ContainsFunc(asked, func(c Column) bool { return named(names, c.Name) == nil })
	}
	other, _ := namedCoords(names, nil)
	return usual || other != nil
}

// locate finds a column that the source names or numbers, or returns -1 for none.
func (r *reader) locate(c Column) (int, error) {
	t := r.table
	if c.Name == "" {
		if c.Position > t.Width {
			return 0, t.Errorf("there is no column %d; the columns are numbered from 1 to %d", c.Position, t.Width)
		}
		return c.Position - 1, nil
	}
	switch found := named(t.Names, c.Name); {
	case t.Names == nil:
		return 0, t.Errorf("no header with a name for each of the %d columns has %s; give the column's position from 1", t.Width, table.Quote(c.Name))
	case found == nil:
		return 0, t.Errorf("%v", fault.Unknown("column", c.Name, printable(t.Names)))
	case len(found) > 1:
		return 0, t.Errorf("%s are all called %s; give the position of one", t.Describe(found...), table.Quote(c.Name))
	default:
		return found[0], nil
	}
}

// names are those of some columns, and empty without a header.
func (r *reader) names(columns []int) []string {
	names := make([]string, len(columns))
	for i := 0; i < len(columns) && r.table.Names != nil; i++ {
		names[i] = r.table.Names[columns[i]]
	}
	return names
}

// areNamed reports whether the columns have names that would tell them apart in what Write writes.
func (r *reader) areNamed(columns []int) bool {
	names := r.names(columns)
	return distinct(append(names, "", "label", "log_density")) && !slices.ContainsFunc(names, table.IsNumber)
}

// chooseColumns sets the columns of the label, the group and the coordinates.
func (r *reader) chooseColumns() (err error) {
	t := r.table
	if r.label, err = r.locate(r.Label); err != nil {
		return err
	}
	if r.group, err = r.locate(r.Group); err != nil {
		return err
	}
	known := r.knownColumns()
	r.columns = nil
	for _, p := range r.pieces {
		p.from, p.columns = len(r.columns), nil
		for _, c := range p.Columns {
			i, err := r.locate(c)
			if err != nil {
				return err
			}
			if i == r.label || i == r.group || slices.Contains(r.columns, i) || slices.Contains(p.columns, i) {
				return t.Errorf("%s is asked for twice", t.Describe(i))
			}
			p.columns = append(p.columns, i)
		}
		switch {
		case p.columns != nil && p.count != 0 && len(p.columns) != p.count:
			return t.Errorf("coords %q takes %d columns, not %d", p.coords.name, p.count, len(p.columns))
		case p.columns != nil:
		case known != nil:
			p.columns = known[p.from:][:p.count]
		case len(r.pieces) > 1:
			return t.Errorf("a point has the columns %s; name them so, or keep just those", strings.Join(r.format.Names(), ", "))
		default:
			if p.columns, err = r.findColumns(p); err != nil {
				return err
			}
		}
		if err := r.checkNames(p); err != nil {
			return err
		}
		r.columns = append(r.columns, p.columns...)
	}
	return nil
}

// knownColumns finds the format's columns in a further table, or returns nil.
func (r *reader) knownColumns() []int {
	t, names := r.table, r.format.Names()
	if columns := byNames(t.Names, names); columns != nil {
		return columns
	}
	if layout := r.format.Layout; t.Width == layout.Width && !r.areNamed(layout.Columns) {
		return layout.Columns
	}
	if len(r.pieces) > 1 && t.Width == len(names) {
		return interval(0, t.Width)
	}
	return nil
}

// findColumns picks the coordinates when there is no doubt: by their usual
// names, or as all the numeric columns.
func (r *reader) findColumns(p *piece) ([]int, error) {
	t := r.table
	numeric, doubtful := r.numericColumns(p.count)
	known := slices.DeleteFunc(p.coords.recognise(t.Names), func(c int) bool { return c == r.label || c == r.group })
	alike := p.coords.resemble(t.Names)
	unknown := slices.DeleteFunc(slices.Clone(numeric), func(c int) bool {
		return slices.Contains(known, c) || slices.Contains(doubtful, c)
	})
	// A header of other names may hide another order, as "x, y" does.
	anonymous := t.Names == nil || len(p.coords.roles) != 2 || !slices.ContainsFunc(t.Names, func(s string) bool { return s != "" && !table.IsNumber(s) })
	switch {
	case p.count != 0 && len(known) == p.count, p.count == 0 && len(known) > 0 && len(unknown) == 0:
		return known, nil
	case len(alike) == p.count && p.coords.roles != nil && len(numeric) == p.count:
		return alike, nil
	case p.count != 0 && len(numeric) == p.count && anonymous, p.count == 0 && len(numeric) > 0 && len(doubtful) == 0 && len(known) == 0:
		return numeric, nil
	case len(alike) > 0 && (p.count == 0 || len(alike) == p.count):
		return nil, r.doubt(p, numeric, alike)
	case p.count == 0 && t.Names == nil && len(unknown) == len(numeric)-1:
		return nil, r.doubt(p, numeric, unknown)
	}
	return nil, r.doubt(p, numeric, nil)
}

// doubt says why findColumns has no answer. It offers the likely columns, if there are any.
func (r *reader) doubt(p *piece, numeric, likely []int) error {
	t, name := r.table, p.coords.name
	advice := "list them as columns, by name or position"
	switch other, columns := namedCoords(t.Names, p.coords); {
	case len(numeric) == 0:
		return t.Errorf("no column holds numbers")
	case len(numeric) >= MinPoints && len(t.Head) < MinPoints && len(t.Head) == p.count:
		return t.Errorf("there are %s of %d numbers; transpose it, so that each point is one row", words.Count(len(t.Head), "row"), len(numeric))
	case r.foreign:
		return t.Errorf("there are numbers in %s, but a point has the %d coordinates of coords %q; keep just those columns, or say which coords the file has", t.Describe(numeric...), p.count, name)
	case other != nil && (likely == nil || p.coords.mistakes(other)):
		return r.otherCoords(p, other, columns)
	case len(numeric) < p.count:
		return t.Errorf("coords %q takes %d columns, but there are numbers only in %s", name, p.count, t.Describe(numeric...))
	case len(likely) > 0:
		advice += ", as in " + columnsLine(likely)
	case p.count != 0:
		advice += ", in the order " + strings.Join(p.coords.header(p.count), ", ")
	}
	return t.Errorf("cannot tell which of %s are the coordinates of coords %q; %s", t.Describe(numeric...), name, advice)
}

func columnsLine(columns []int) string {
	positions := make([]string, len(columns))
	for i, c := range columns {
		positions[i] = fmt.Sprint(c + 1)
	}
	return "columns = [" + strings.Join(positions, ", ") + "]"
}

// numericColumns lists the columns with numbers in their first rows, but for the label,
// the group, the index that pandas writes, and times of day if the others are enough.
// Doubtful ones look like a clock, a counter or a class: they only rise, or they
// alone are whole numbers.
func (r *reader) numericColumns(needed int) (numeric, doubtful []int) {
	var whole, times []int
	for c := range r.table.Width {
		var values []float64
		words := 0
		for _, cell := range r.head(c) {
			if v, _, _ := table.ParseNumber(cell); !table.IsNumber(cell) {
				words++
			} else if !math.IsNaN(v) {
				values = append(values, v)
			}
		}
		if 5*len(values) <= words || c == r.label || c == r.group || c == 0 && r.table.Names != nil && r.table.Names[0] == "" {
			continue
		}
		numeric = append(numeric, c)
		if r.isClock(c) {
			times = append(times, c)
			continue
		}
		if slices.IsSorted(values) {
			doubtful = append(doubtful, c)
		}
		if !slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) }) {
			whole = append(whole, c)
		}
	}
	if len(numeric)-len(times) >= max(needed, 1) {
		numeric = slices.DeleteFunc(numeric, func(c int) bool { return slices.Contains(times, c) })
	}
	if len(whole) < len(numeric) {
		doubtful = append(doubtful, whole...)
	}
	return numeric, doubtful
}

// isClock reports whether a column is written like 20:15 or 13h07m.
func (r *reader) isClock(c int) bool {
	return slices.ContainsFunc(r.head(c), func(cell string) bool { return strings.ContainsAny(cell, ":h") && table.IsNumber(cell) })
}
