package paper

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/reports/tables"
)

// Find makes what a user names: one of the paper's tables or a panel of it, as "1" or "1a",
// or else one of the latest sweep's Results, or its table of any metric on all its datasets.
func (r Report) Find(name string) ([]tables.Table, error) {
	if n, err := strconv.Atoi(strings.TrimRightFunc(name, unicode.IsLetter)); err == nil {
		panels, err := r.Table(n)
		if err != nil || name == strconv.Itoa(n) {
			return panels, err
		}
		return pick(panels, name, func(t tables.Table) string { return strings.TrimPrefix(t.Number, "Table ") })
	}
	s, err := r.Load(r.Sweeps[0])
	if err != nil {
		return nil, err
	}
	all, err := r.Results(s)
	if err != nil {
		return nil, err
	}
	if m := metric.Parse(name); m.Reference == metric.Model && !slices.ContainsFunc(all, func(t tables.Table) bool { return t.ID == name }) {
		for _, p := range tables.Present(s, m) {
			p.Groups[0] = slices.DeleteFunc(p.Groups[0], func(row tables.PanelRow) bool { return !s.Only(row.Cell.SameRow).Has(m) })
			all = append(all, r.fill(p, 0))
		}
	}
	return pick(all, name, func(t tables.Table) string { return t.ID })
}

func pick(all []tables.Table, wanted string, name func(tables.Table) string) ([]tables.Table, error) {
	var names []string
	for _, t := range all {
		if names = append(names, name(t)); name(t) == wanted {
			return []tables.Table{t}, nil
		}
	}
	return nil, fault.Unknown("table", wanted, names)
}
