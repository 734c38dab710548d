package summary

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/store"
)

// Choose narrows a catalog to the sweeps that have some methods, given by key or label, and its
// summaries to those methods, in that order. With none it keeps all. rename may give methods
// and datasets other names for readers. Call it before any sweep is loaded.
func (c *Catalog) Choose(methods []string, rename func(string) string) error {
	c.methods, c.rename = methods, rename
	if len(methods) == 0 {
		return nil
	}
	var keys []string
	var having []store.Sweep
	unknown := slices.Clone(methods)
	for _, sweep := range c.Sweeps {
		s, err := Load(c.store, sweep)
		if err != nil {
			return err
		}
		for _, cell := range s.Cells {
			keys = append(keys, cell.Method)
		}
		has := func(name string) bool {
			return slices.ContainsFunc(s.Cells, func(cell Cell) bool { return cell.goesBy(name) })
		}
		unknown = slices.DeleteFunc(unknown, has)
		if len(slices.DeleteFunc(slices.Clone(methods), has)) == 0 {
			having, c.loaded[sweep.ID] = append(having, sweep), c.chosen(s)
		}
	}
	if len(unknown) > 0 {
		return fault.Unknown("method", unknown[0], slices.Compact(slices.Sorted(slices.Values(keys))))
	}
	if c.Sweeps = having; having == nil {
		return fault.Input("%w has all of %s; run them in one experiment", ErrNone, words.List(methods))
	}
	return nil
}

func (c Cell) goesBy(name string) bool {
	return strings.EqualFold(name, c.Method) || strings.EqualFold(name, c.Name)
}

// chosen applies Choose to a summary that was just loaded.
func (c *Catalog) chosen(s *Summary) *Summary {
	if len(c.methods) > 0 {
		place := func(cell Cell) int { return slices.IndexFunc(c.methods, cell.goesBy) }
		s = s.Only(func(cell Cell) bool { return place(cell) >= 0 })
		slices.SortStableFunc(s.Cells, func(a, b Cell) int { return cmp.Compare(place(a), place(b)) })
		s.Chosen = true
	}
	if c.rename == nil {
		return s
	}
	rename := func(key, name string) string {
		if given := c.rename(key); given != key {
			return given
		}
		return c.rename(cmp.Or(name, key))
	}
	for i, d := range s.Data {
		s.Data[i].Title = rename(d.Name, d.Title)
	}
	renamed := func(cell Cell) Cell {
		cell.Name, cell.Data.Title = rename(cell.Method, cell.Name), rename(cell.Dataset, cell.Data.Title)
		return cell
	}
	for i, cell := range s.Cells {
		s.Cells[i] = renamed(cell)
		for evaluation, winner := range cell.winners {
			cell.winners[evaluation] = renamed(winner)
		}
	}
	return s
}
