package dashboard

import (
	"cmp"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"slices"
	"strconv"

	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
)

var errNoSweep = errors.New("no sweep is stored")

// A selection is the sweep that a request names, or the latest, among all.
type selection struct {
	*summary.Summary
	All []store.Sweep
	Tab string
}

func selectSweep(st *store.Store, r *http.Request) (selection, error) {
	all, err := st.Sweeps()
	if err != nil {
		return selection{}, err
	}
	i := 0
	if id := r.PathValue("sweep"); id != "" {
		if i = slices.IndexFunc(all, func(s store.Sweep) bool { return strconv.FormatInt(s.ID, 10) == id }); i < 0 {
			return selection{}, errNoPage
		}
	} else if len(all) == 0 {
		return selection{}, errNoSweep
	}
	s, err := summary.Load(st, all[i])
	return selection{Summary: s, All: all}, err
}

// waiting is the status of a run that is planned but not begun.
const waiting store.Status = "waiting"

// A slot is a planned run. Its ID is 0 until it has begun.
type slot struct {
	store.Run
	Note string // its setting of the grid
}

// A tally counts the runs of one status.
type tally struct {
	Status store.Status
	Count  int
}

type progressRow struct {
	Label string
	Cells [][]slot // for each dataset
}

type progress struct {
	selection
	Finished  int
	Tallies   []tally
	Active    []store.Run // running, then failed
	Remaining float64     // seconds, or 0 if that cannot be told
	Stopped   bool        // some runs have no result, and none is running
	Grid      []progressRow
	Tables    template.HTML
}

func sweepPage(st *store.Store, r *http.Request) (page, error) {
	chosen, err := selectSweep(st, r)
	if err != nil {
		return page{}, err
	}
	p := progress{selection: chosen, Finished: chosen.Planned - chosen.Missing}
	runs, err := plannedRuns(st, chosen.Summary)
	if err != nil {
		return page{}, err
	}
	p.count(runs)
	p.arrange(runs)
	p.Tables, err = tableHTML(tables.Results(p.Summary)...)
	return page{"sweep", fmt.Sprintf("%s: %d of %d", p.Sweep.Experiment, p.Finished, p.Planned), "sweep", p}, err
}

// plannedRuns returns every run of the sweep by key, begun or not. It reads only
// those that the summary does not hold already.
func plannedRuns(st *store.Store, s *summary.Summary) (map[string]store.Run, error) {
	held := map[string]store.Run{}
	for _, c := range s.Cells {
		for _, run := range slices.Concat(c.Done, c.Diverged) {
			held[run.Key] = run
		}
	}
	var others []string
	for _, e := range s.Sweep.Entries {
		if held[e.Run].ID == 0 {
			others = append(others, e.Run)
		}
	}
	runs, err := st.Lookup(others)
	if err != nil {
		return nil, err
	}
	for _, e := range s.Sweep.Entries {
		if run, ok := held[e.Run]; ok {
			runs[e.Run] = run
		} else if _, begun := runs[e.Run]; !begun {
			runs[e.Run] = store.Run{Identity: store.Identity{Seed: e.Seed}, Status: waiting}
		}
	}
	return runs, nil
}

func (p *progress) count(runs map[string]store.Run) {
	counts := map[store.Status]int{}
	var spent, underway float64
	for _, run := range runs {
		counts[run.Status]++
		switch run.Status {
		case store.Done:
			spent += run.Seconds
		case store.Running:
			underway += float64(run.Steps) / float64(plannedSteps(run))
			p.Active = append(p.Active, run)
		case store.Failed:
			p.Active = append(p.Active, run)
		}
	}
	slices.SortFunc(p.Active, func(a, b store.Run) int { return cmp.Or(cmp.Compare(b.Status, a.Status), cmp.Compare(a.ID, b.ID)) })
	const mostActive = 32
	p.Active = p.Active[:min(len(p.Active), mostActive)]
	for _, status := range []store.Status{store.Done, store.Diverged, store.Running, store.Failed, store.Interrupted, waiting} {
		if counts[status] > 0 {
			p.Tallies = append(p.Tallies, tally{status, counts[status]})
		}
	}
	done, running := float64(counts[store.Done]), float64(counts[store.Running])
	if p.Stopped = p.Missing > 0 && running == 0; done > 0 && running > 0 {
		left := float64(p.Missing-counts[store.Failed]) - underway
		p.Remaining = max(left*spent/done/running, 0)
	}
}

// arrange sets the runs in a grid of table rows and datasets, in the plan's order.
func (p *progress) arrange(runs map[string]store.Run) {
	rows := map[string]int{}
	for _, e := range p.Sweep.Entries {
		label := cmp.Or(e.Label, e.Method)
		if e.Teacher {
			label += " (teacher)"
		} else if e.Row != "" {
			label += " (" + e.Row + ")"
		}
		if _, known := rows[label]; !known {
			rows[label] = len(p.Grid)
			p.Grid = append(p.Grid, progressRow{label, make([][]slot, len(p.Data))})
		}
		cell := &p.Grid[rows[label]].Cells[slices.IndexFunc(p.Data, func(d store.Data) bool { return d.Key == e.Data })]
		*cell = append(*cell, slot{runs[e.Run], e.Variant})
	}
}
