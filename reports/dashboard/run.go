package dashboard

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/reports/figures"
	"github.com/rmfbench/rmfbench/store"
)

// mostCompared is how many runs can be overlaid and still be told apart.
const mostCompared = 12

// details is the body of a run's page and of a comparison.
type details struct {
	Runs             []store.Run
	Pictures         []picture
	Scores, Settings []sheet
	// The rest is for one run.
	Data           store.Data
	Advice         advice
	Sweeps         []store.Sweep // that plan it, latest first
	Seeds, Methods string        // the addresses of comparisons with its neighbours in the first
	Unvalidated    bool          // it trained with no validation on the way
}

func describe(source figures.Source, runs []store.Run) details {
	return details{Runs: runs, Pictures: runPictures(source, runs), Scores: scoreSheets(runs), Settings: settingSheets(runs)}
}

func (s *server) runPage(st *store.Store, r *http.Request) (page, error) {
	run, err := st.Find(r.PathValue("run"))
	if err != nil {
		return page{}, err
	}
	d := describe(s.source(st), []store.Run{run})
	if d.Data, err = st.Data(run.Data); err != nil && !errors.Is(err, store.ErrNotFound) {
		return page{}, err
	}
	validations, _ := run.Settings["train.validations"].(float64)
	d.Unvalidated, run.Status = run.Steps > 0 && validations == 0, statusOf(run, d.Data)
	if d.Sweeps, err = st.Sweeps(); err != nil {
		return page{}, err
	}
	plans := func(e store.Entry) bool { return e.Run == run.Key }
	d.Sweeps = slices.DeleteFunc(d.Sweeps, func(s store.Sweep) bool { return !slices.ContainsFunc(s.Entries, plans) })
	var latest state
	if len(d.Sweeps) > 0 {
		if latest, err = stateOf(st, d.Sweeps[0]); err != nil {
			return page{}, err
		}
		own := latest.Sweep.Entries[slices.IndexFunc(latest.Sweep.Entries, plans)]
		d.Seeds = latest.comparison(own, func(e store.Entry) bool {
			return e.Method == own.Method && e.Row == own.Row && e.Variant == own.Variant
		})
		d.Methods = latest.comparison(own, func(e store.Entry) bool { return e.Seed == own.Seed })
	}
	d.Advice = advise(run, latest.Summary)
	return page{"run", fmt.Sprintf("Run %d", run.ID), "runs", d}, nil
}

// comparison is the address that overlays a run and others like it on its dataset, or empty if
// there are none. It leaves out those that diverged, whose loss would dwarf the rest.
func (s state) comparison(own store.Entry, like func(store.Entry) bool) string {
	ids := []string{strconv.FormatInt(s.Runs[own.Run].ID, 10)}
	for _, e := range s.Entries {
		other := s.Runs[e.Run]
		id := strconv.FormatInt(other.ID, 10)
		alike := e.Dataset == own.Dataset && e.Trial == own.Trial && e.Teacher == own.Teacher && like(e)
		if alike && other.ID != 0 && other.Status != store.Diverged && len(ids) < mostCompared && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	if len(ids) == 1 {
		return ""
	}
	return "/compare?" + url.Values{"run": ids}.Encode()
}

func (s *server) comparePage(st *store.Store, r *http.Request) (page, error) {
	runs, err := namedRuns(st, r)
	if err != nil {
		return page{}, err
	}
	return page{"compare", "Comparison", "runs", describe(s.source(st), runs)}, nil
}

// namedRuns finds the runs of a query's "run" values, in that order and once each.
func namedRuns(st *store.Store, r *http.Request) (runs []store.Run, err error) {
	names := r.URL.Query()["run"]
	if len(names) == 0 || len(names) > mostCompared {
		return nil, fault.Input("tick between 1 and %d runs to compare, not %d", mostCompared, len(names))
	}
	for _, name := range names {
		run, err := st.Find(name)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(runs, func(have store.Run) bool { return have.ID == run.ID }) {
			runs = append(runs, run)
		}
	}
	return runs, nil
}
