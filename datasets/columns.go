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
// it asks for none, the usual ones.
func (r *reader) isHeader(names []string) bool {
	asked := false
	for _, c := range append(slices.Clip(r.Columns), r.Label) {
		if c.Name != "" {
			if asked = true; named(names, c.Name) == nil {
				return false
			}
		}
	}
	// One word of a title can be the name of an angle or an axis.
	return asked || len(r.coords.recognise(names)) >= min(2, len(names))
}

// locate finds a column that the source names or numbers.
func (r *reader) locate(c Column) (int, error) {
	t := r.table
	if c.Name == "" {
		if c.Position < 1 || c.Position > t.Width {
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

func printable(names []string) (safe []string) {
	for _, name := range names {
		safe = append(safe, strings.Trim(table.Quote(name), `"`))
	}
	return safe
}

// chooseColumns sets the columns of the label and of the coordinates.
func (r *reader) chooseColumns() (err error) {
	if r.label = -1; r.Label != (Column{}) {
		if r.label, err = r.locate(r.Label); err != nil {
			return err
		}
	}
	if len(r.Columns) == 0 {
		r.columns, err = r.findColumns()
		return err
	}
	for _, c := range r.Columns {
		i, err := r.locate(c)
		if err != nil {
			return err
		}
		if i == r.label || slices.Contains(r.columns, i) {
			return r.table.Errorf("%s is asked for twice", r.table.Describe(i))
		}
		r.columns = append(r.columns, i)
	}
	if r.count != 0 && len(r.columns) != r.count {
		return r.table.Errorf("coords %q takes %d columns, not %d", r.coords.name, r.count, len(r.columns))
	}
	return r.checkOrder()
}

// checkOrder refuses columns whose own names put them in another order, as when
// longitude comes first, or a quaternion's w is at the wrong end.
func (r *reader) checkOrder() error {
	if r.table.Names == nil || r.coords.roles == nil {
		return nil
	}
	var names []string
	for _, c := range r.columns {
		names = append(names, r.table.Names[c])
	}
	order := r.coords.recognise(names)
	if len(order) != len(names) || slices.IsSorted(order) {
		return nil
	}
	for i := range order {
		order[i] = r.columns[order[i]]
	}
	return r.table.Errorf("%s are not in the order of coords %q; write %s", r.table.Describe(r.columns...), r.coords.name, setting(order))
}

// findColumns picks the coordinates when there is no doubt: by their usual
// names, or as all the numeric columns.
func (r *reader) findColumns() ([]int, error) {
	t := r.table
	numeric, doubtful := r.numericColumns()
	known := slices.DeleteFunc(r.coords.recognise(t.Names), func(c int) bool { return c == r.label })
	unknown := slices.DeleteFunc(slices.Clone(numeric), func(c int) bool {
		return slices.Contains(known, c) || slices.Contains(doubtful, c)
	})
	// A header of other names may hide another order, as "x, y" does.
	anonymous := t.Names == nil || len(r.coords.roles) != 2 || !slices.ContainsFunc(t.Names, func(s string) bool { return s != "" && !table.IsNumber(s) })
	switch {
	case r.count != 0 && len(known) == r.count, r.count == 0 && len(known) > 0 && len(unknown) == 0:
		return known, nil
	case r.count != 0 && len(numeric) == r.count && anonymous, r.count == 0 && len(numeric) > 0 && len(doubtful) == 0 && len(known) == 0:
		return numeric, nil
	}
	return nil, r.doubt(numeric, slices.Concat(known, unknown))
}

// doubt says why findColumns has no answer. The likely columns serve as an example.
func (r *reader) doubt(numeric, likely []int) error {
	t, name := r.table, r.coords.name
	switch {
	case len(numeric) == 0:
		return t.Errorf("no column holds numbers")
	case len(numeric) >= MinPoints && len(t.Head) < MinPoints && len(t.Head) == r.count:
		return t.Errorf("there are %s of %d numbers; transpose it, so that each point is one row", words.Count(len(t.Head), "row"), len(numeric))
	case r.samples:
		return t.Errorf("there are numbers in %s, but a point has the %d coordinates of coords %q; keep just those columns, or say which coords the file has", t.Describe(numeric...), r.count, name)
	case len(numeric) < r.count:
		return t.Errorf("coords %q takes %d columns, but there are numbers only in %s", name, r.count, t.Describe(numeric...))
	case r.count != 0:
		return t.Errorf("cannot tell which of %s are the %d coordinates of coords %q; write columns = [%s], putting each one's position or quoted name", t.Describe(numeric...), r.count, name, strings.Join(r.coords.header(0), ", "))
	case len(likely) == 0:
		likely = numeric
	}
	return t.Errorf("cannot tell which of %s are the coordinates of coords %q; list them in order, by name or position, as in %s", t.Describe(numeric...), name, setting(likely[:min(len(likely), 12)]))
}

func setting(columns []int) string {
	positions := make([]string, len(columns))
	for i, c := range columns {
		positions[i] = fmt.Sprint(c + 1)
	}
	return "columns = [" + strings.Join(positions, ", ") + "]"
}

// numericColumns lists the columns with numbers in their first rows, but for the
// label and the index that pandas writes. Doubtful ones look like a clock, a
// counter or a class: they only rise, or they alone are whole numbers.
func (r *reader) numericColumns() (numeric, doubtful []int) {
	var whole []int
	for c := range r.table.Width {
		var values []float64
		words := 0
		for _, row := range r.table.Head {
			if c >= len(row) || row[c] == "" || r.isMarker(row[c]) {
				continue
			}
			if v, _, _ := table.ParseNumber(row[c]); !table.IsNumber(row[c]) {
				words++
			} else if !math.IsNaN(v) {
				values = append(values, v)
			}
		}
		if 5*len(values) <= words || c == r.label || c == 0 && r.table.Names != nil && r.table.Names[0] == "" {
			continue
		}
		numeric = append(numeric, c)
		if slices.IsSorted(values) {
			doubtful = append(doubtful, c)
		}
		if !slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) }) {
			whole = append(whole, c)
		}
	}
	if len(whole) < len(numeric) {
		doubtful = append(doubtful, whole...)
	}
	return numeric, doubtful
}
