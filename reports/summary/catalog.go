package summary

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/store"
)

// ErrNone is wrapped by the error that says that no sweep has what was asked for.
var ErrNone = errors.New("no sweep")

// A Catalog chooses among a store's sweeps, and loads each at most once. It is
// not safe for concurrent use.
type Catalog struct {
	// Sweeps are the candidates, latest first. Named says that the user chose them.
	Sweeps []store.Sweep
	Named  bool

	store  *store.Store
	loaded map[int64]*Summary
}

// Open lists the sweeps that a name selects: an experiment's name, NAME~K for
// the K-th sweep before its latest, a sweep's number, or nothing for all.
func Open(st *store.Store, name string) (*Catalog, error) {
	sweeps, err := st.Sweeps()
	if err != nil {
		return nil, err
	}
	if len(sweeps) == 0 {
		return nil, fault.Input("%w is stored yet; start with: bench run demo", ErrNone)
	}
	if name != "" {
		if sweeps, err = selectSweeps(sweeps, name); err != nil {
			return nil, err
		}
	}
	return &Catalog{Sweeps: sweeps, Named: name != "", store: st, loaded: map[int64]*Summary{}}, nil
}

func selectSweeps(all []store.Sweep, name string) ([]store.Sweep, error) {
	of := func(experiment string) []store.Sweep {
		return slices.DeleteFunc(slices.Clone(all), func(s store.Sweep) bool { return s.Experiment != experiment })
	}
	if sweeps := of(name); len(sweeps) > 0 {
		return sweeps, nil
	}
	if id, err := strconv.ParseInt(name, 10, 64); err == nil {
		if i := slices.IndexFunc(all, func(s store.Sweep) bool { return s.ID == id }); i >= 0 {
			return all[i : i+1], nil
		}
		return nil, fault.Input("there is no sweep %d; bench report --list shows them all", id)
	}
	if at := strings.LastIndex(name, "~"); at > 0 {
		back, err := strconv.Atoi(name[at+1:])
		if sweeps := of(name[:at]); err == nil && back >= 0 && len(sweeps) > 0 {
			if back >= len(sweeps) {
				return nil, fault.Input("there is no %s: the oldest sweep is %s~%d; bench report --list shows them all", name, name[:at], len(sweeps)-1)
			}
			return sweeps[back : back+1], nil
		}
	}
	var names []string
	for _, s := range all {
		names = append(names, s.Experiment)
	}
	slices.Sort(names)
	return nil, fault.Unknown("experiment", name, slices.Compact(names))
}

// Load summarises a sweep.
func (c *Catalog) Load(sweep store.Sweep) (*Summary, error) {
	if s := c.loaded[sweep.ID]; s != nil {
		return s, nil
	}
	s, err := Load(c.store, sweep)
	if err == nil {
		c.loaded[sweep.ID] = s
	}
	return s, err
}

// All summarises every sweep.
func (c *Catalog) All() (all []*Summary, err error) {
	_, err = c.Latest(nil, func(s *Summary) bool {
		all = append(all, s)
		return false
	})
	return all, err
}

// Widened is the catalog with every sweep offering whatever its content fits.
func (c *Catalog) Widened() *Catalog {
	wide := *c
	wide.Named = true
	return &wide
}

// Latest returns the latest sweep that passes both tests, or nil. The first is
// made before loading it. A nil test passes all.
func (c *Catalog) Latest(admits func(store.Sweep) bool, fits func(*Summary) bool) (*Summary, error) {
	for _, sweep := range c.Sweeps {
		if admits != nil && !admits(sweep) {
			continue
		}
		if s, err := c.Load(sweep); err != nil || fits == nil || fits(s) {
			return s, err
		}
	}
	return nil, nil
}

// ForTable passes the sweeps that may offer one of the paper's tables: those that
// the user named, those meant for it, and those meant for nothing in particular.
func (c *Catalog) ForTable(n int) func(store.Sweep) bool {
	return func(s store.Sweep) bool { return c.open(s, n) || slices.Contains(s.Tables, n) }
}

// ForFigure is ForTable for a figure. Any sweep may offer one that has no number.
func (c *Catalog) ForFigure(id string) func(store.Sweep) bool {
	n, err := strconv.Atoi(id)
	return func(s store.Sweep) bool { return err != nil || c.open(s, n) || slices.Contains(s.Figures, n) }
}

// open reports whether a sweep may offer table or figure n without being meant
// for it. An ablation, which gives settings rows of their own, stands for none
// but the paper's own ablation of guidance.
func (c *Catalog) open(s store.Sweep, n int) bool {
	const guidance = 4
	ablation := slices.ContainsFunc(s.Entries, func(e store.Entry) bool { return e.Row != "" })
	return c.Named || !meant(s) && (!ablation || n == guidance)
}

func meant(s store.Sweep) bool { return len(s.Tables)+len(s.Figures) > 0 }

// MeantFirst is the catalog with the sweeps that name their tables or figures
// before all others, so that a later trial displaces none of them.
func (c *Catalog) MeantFirst() *Catalog {
	if c.Named {
		return c
	}
	sorted := *c
	sorted.Sweeps = slices.Concat(
		slices.DeleteFunc(slices.Clone(c.Sweeps), func(s store.Sweep) bool { return !meant(s) }),
		slices.DeleteFunc(slices.Clone(c.Sweeps), meant))
	return &sorted
}

// Latest returns the latest sweep that offers something, among those that
// experiment selects in Open. A nil offers takes any.
func Latest(st *store.Store, experiment string, offers func(*Summary) bool) (*Summary, error) {
	c, err := Open(st, experiment)
	if err != nil {
		return nil, err
	}
	s, err := c.Latest(nil, offers)
	if s == nil && err == nil {
		err = fault.Input("%w has the runs for that; bench report --list shows them all", ErrNone)
	}
	return s, err
}
