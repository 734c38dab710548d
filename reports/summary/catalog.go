package summary

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/metric"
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

	store   *store.Store
	loaded  map[int64]*Summary
	methods []string
	rename  func(string) string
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
		s = c.chosen(s)
		c.loaded[sweep.ID] = s
	}
	return s, err
}

// All summarises every sweep.
func (c *Catalog) All() (all []*Summary, err error) {
	for _, sweep := range c.Sweeps {
		s, err := c.Load(sweep)
		if err != nil {
			return nil, err
		}
		all = append(all, s)
	}
	return all, nil
}

// Latest returns the latest sweep that fits, or nil.
func (c *Catalog) Latest(fits func(*Summary) bool) (*Summary, error) {
	for _, sweep := range c.Sweeps {
		if s, err := c.Load(sweep); err != nil || fits(s) {
			return s, err
		}
	}
	return nil, nil
}

// Fullest returns the parts that part takes of the sweeps, latest first; it gives nil for a
// sweep that does not fit. Unless the user named the sweeps, a part is left out if an earlier
// one shares a dataset with it and holds clearly more training that came to something.
func (c *Catalog) Fullest(admits func(store.Sweep) bool, part func(*Summary) *Summary) (parts []*Summary, err error) {
	for _, sweep := range slices.Backward(c.Sweeps) {
		if !admits(sweep) {
			continue
		}
		s, err := c.Load(sweep)
		if err != nil {
			return nil, err
		}
		p := part(s)
		if p == nil {
			continue
		}
		if i := slices.IndexFunc(parts, p.cutDownFrom); i < 0 || c.Named {
			parts = slices.Insert(parts, 0, new(*p))
		} else if sweep.Updated.After(parts[i].Sweep.Updated) {
			parts[i].PassedOver = sweep.ID
		}
	}
	return parts, nil
}

func (s *Summary) cutDownFrom(other *Summary) bool {
	const margin = 0.9 // for early stopping, and the odd seed that diverges
	shared := slices.ContainsFunc(s.Data, func(d store.Data) bool { _, ok := other.Dataset(d.Name); return ok })
	return shared && s.work() < margin*other.work()
}

func (s *Summary) work() (total float64) {
	for _, c := range s.Cells {
		total += c.work
	}
	return total
}

// findWork is proportional to the arithmetic of the finished runs, of which the collapsed
// count for little. It is read from settings, because not every stored run has gflop.
func (c Cell) findWork() (total float64) {
	if c.Outside {
		return 0
	}
	for _, run := range c.Done {
		work := max(float64(run.Steps), 1)
		for _, key := range []string{"train.batch", "network.layers", "network.width", "network.width"} {
			factor, _ := run.Settings[key].(float64)
			work *= max(factor, 1)
		}
		if collapsed(run, metric.MMD, c.Data.Paper) {
			work /= 100
		}
		total += work
	}
	return total
}
