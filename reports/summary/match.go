package summary

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/store"
)

// A Comparison pairs the cells of two sweeps, or of two methods in one sweep.
type Comparison struct {
	A, B  *Summary
	Pairs []Pair
}

// A Pair is two cells on one dataset.
type Pair struct{ A, B Cell }

// Match resolves two names as sweeps, as Open does, or else as methods of the
// latest sweep that has both. With an experiment, they are always its methods.
func Match(st *store.Store, experiment, a, b string) (Comparison, error) {
	if a == "" || b == "" {
		return Comparison{}, fault.Input("name two methods or two sweeps")
	}
	all, err := Open(st, experiment)
	if err != nil {
		return Comparison{}, err
	}
	sweepsA, errA := selectSweeps(all.Sweeps, a)
	sweepsB, errB := selectSweeps(all.Sweeps, b)
	if experiment == "" && errA == nil && errB == nil {
		return all.matchSweeps(sweepsA[0], sweepsB[0])
	}
	s, err := all.Latest(func(s *Summary) bool { return len(matchMethods(s, a, b)) > 0 })
	if err != nil {
		return Comparison{}, err
	} else if s != nil {
		return Comparison{s, s, matchMethods(s, a, b)}, nil
	}
	knownA, knownB := all.checkMethod(a), all.checkMethod(b)
	switch {
	case knownA == nil && knownB == nil && strings.EqualFold(a, b):
		err = fault.Input("both names are %q; name two methods", a)
	case knownA == nil && knownB == nil:
		err = fault.Input("no sweep has both %q and %q on one dataset; put them in one experiment, or compare their sweeps", a, b)
	case experiment == "" && (errA == nil && knownB == nil || errB == nil && knownA == nil):
		err = fault.Input("one of %q and %q is a sweep and the other a method; name two of a kind", a, b)
	case experiment == "" && errA == nil:
		err = errB
	case experiment == "" && errB == nil:
		err = errA
	case knownA != nil:
		err = knownA
	default:
		err = knownB
	}
	return Comparison{}, err
}

// Differences judges each pair on some metrics; by default on the main ones that both sides have.
// The differences on one metric are a family.
func (c Comparison) Differences(names []string) (all []Difference, err error) {
	metrics := append(c.A.Distances(), metric.NLL, metric.NLLNovel)
	if len(names) > 0 {
		metrics = nil
	}
	for _, name := range names {
		m := metric.Parse(name)
		if !c.A.Has(m) && !c.B.Has(m) {
			return nil, fault.Unknown("metric", name, append(c.A.Metrics(), metric.StepsPerSecond.String(), metric.TrainingSeconds.String()))
		}
		metrics = append(metrics, m)
	}
	for i, m := range metrics {
		for _, p := range c.Pairs {
			if len(names) > 0 || i == 0 || p.A.Has(m) && p.B.Has(m) {
				all = append(all, Difference{A: Score{p.A, m}, B: Score{p.B, m}, Family: m.String()})
			}
		}
	}
	Judge(all)
	return all, nil
}

// Sides names a difference's two sides: by sweep if there are two, and otherwise by method.
func (c Comparison) Sides(d Difference) (a, b string) {
	if c.A != c.B {
		return fmt.Sprint("sweep ", c.A.Sweep.ID), fmt.Sprint("sweep ", c.B.Sweep.ID)
	}
	return d.Labels()
}

// checkMethod refuses a name that is no row of the sweeps loaded so far.
func (c *Catalog) checkMethod(name string) error {
	var names []string
	for _, s := range c.loaded {
		for _, row := range s.Rows() {
			if row.answersTo(name) {
				return nil
			}
			names = append(names, row.Method, s.Sweep.Experiment)
		}
	}
	slices.Sort(names)
	return fault.Unknown("method or experiment", name, slices.Compact(names))
}

func (c Cell) answersTo(name string) bool {
	return c.Method == name || c.Row == name || strings.EqualFold(c.Label(), name)
}

// matchMethods pairs the cells that answer to two names. If both have several
// rows, those that differ in both method and row are left out.
func matchMethods(s *Summary, a, b string) (pairs []Pair) {
	for _, d := range s.Data {
		var left, right []Cell
		for _, c := range s.Cells {
			if c.Dataset == d.Name && c.answersTo(a) {
				left = append(left, c)
			}
			if c.Dataset == d.Name && c.answersTo(b) {
				right = append(right, c)
			}
		}
		for _, x := range left {
			for _, y := range right {
				if !x.SameRow(y) && (len(left) == 1 || len(right) == 1 || x.Method == y.Method || x.Row == y.Row) {
					pairs = append(pairs, Pair{x, y})
				}
			}
		}
	}
	return pairs
}

// matchSweeps pairs the cells of the same row and dataset. Two sweeps of one row
// each are paired whatever its method.
func (c *Catalog) matchSweeps(a, b store.Sweep) (m Comparison, err error) {
	if a.ID == b.ID {
		return m, fault.Input("both names are sweep %d; %s~1 names the one before the latest", a.ID, a.Experiment)
	}
	own := func(c Cell) bool { return !c.Outside }
	if m.A, err = c.Load(a); err != nil {
		return m, err
	}
	if m.B, err = c.Load(b); err != nil {
		return m, err
	}
	m.A, m.B = m.A.Only(own), m.B.Only(own)
	rowsA, rowsB := m.A.Rows(), m.B.Rows()
	for _, x := range m.A.Cells {
		row := x
		if len(rowsA) == 1 && len(rowsB) == 1 {
			row = rowsB[0]
		}
		if y, ok := m.B.At(row, x.Dataset); ok {
			m.Pairs = append(m.Pairs, Pair{x, y})
		}
	}
	if len(m.Pairs) == 0 {
		return m, fault.Input("%s and %s have no method on the same dataset", m.A.Name(), m.B.Name())
	}
	return m, nil
}
