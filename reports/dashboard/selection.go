package dashboard

import (
	"errors"
	"net/http"
	"slices"
	"strconv"

	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
)

var errNoSweep = errors.New("no sweep is stored")

// A state is how far a sweep has come.
type state struct {
	*summary.Summary
	Status  store.Status
	Needed  []store.Run // in the plan's order, each with the status that pages show
	Tallies []tally
}

func stateOf(st *store.Store, sweep store.Sweep) (s state, err error) {
	if s.Summary, err = summary.Load(st, sweep); err != nil {
		return s, err
	}
	seen := map[string]bool{}
	for _, e := range s.Entries {
		if !seen[e.Run] {
			s.Needed, seen[e.Run] = append(s.Needed, s.run(e)), true
		}
	}
	s.Tallies, s.Status = tallies(s.Needed), finished
	if slices.ContainsFunc(s.Tallies, func(t tally) bool { return t.Status == store.Running }) {
		s.Status = store.Running
	} else if s.Missing > 0 {
		s.Status = stopped
	} else if !slices.ContainsFunc(s.Results, func(r store.Run) bool { return r.Status != store.Diverged }) {
		s.Status = store.Diverged
	} else if slices.ContainsFunc(s.Results, func(r store.Run) bool { return r.Status == store.Diverged && !r.Trial }) {
		s.Status = partlyDiverged
	}
	return s, nil
}

// run is an entry's, with the status that pages show. Its ID is 0 until it has begun.
func (s state) run(e store.Entry) store.Run {
	run := s.Runs[e.Run]
	d, _ := s.Dataset(e.Dataset)
	run.Status = statusOf(run, d)
	return run
}

func statesOf(st *store.Store, sweeps []store.Sweep) (states []state, err error) {
	states = make([]state, len(sweeps))
	for i := 0; i < len(sweeps) && err == nil; i++ {
		states[i], err = stateOf(st, sweeps[i])
	}
	return states, err
}

// A selection is the sweep that a request names, or the latest, with a menu of others.
type selection struct {
	state
	Menu  []state
	Older int    // sweeps that the menu leaves out
	Tab   string // the end of the page's path
}

// HasTrials reports whether the sweep tunes some method.
func (s selection) HasTrials() bool {
	return slices.ContainsFunc(s.Entries, func(e store.Entry) bool { return e.Trial })
}

func findSweep(st *store.Store, r *http.Request) (all []store.Sweep, i int, err error) {
	if all, err = st.Sweeps(); err != nil {
		return nil, 0, err
	}
	if id := r.PathValue("sweep"); id != "" {
		if i = slices.IndexFunc(all, func(s store.Sweep) bool { return strconv.FormatInt(s.ID, 10) == id }); i < 0 {
			err = errNoPage
		}
	} else if len(all) == 0 {
		err = errNoSweep
	}
	return all, i, err
}

func selectSweep(st *store.Store, r *http.Request, tab string) (s selection, err error) {
	const inMenu = 6 // each is loaded on every refresh
	all, i, err := findSweep(st, r)
	if err != nil {
		return s, err
	}
	s.Tab, s.Older = tab, max(0, len(all)-inMenu)
	if s.Menu, err = statesOf(st, all[:len(all)-s.Older]); err != nil {
		return s, err
	}
	if i < len(s.Menu) {
		s.state = s.Menu[i]
	} else {
		s.state, err = stateOf(st, all[i])
	}
	return s, err
}

func sweepsPage(st *store.Store, r *http.Request) (page, error) {
	all, _, err := findSweep(st, r)
	if err != nil {
		return page{}, err
	}
	states, err := statesOf(st, all)
	return page{"sweeps", "Sweeps", "sweep", states}, err
}
