package dashboard

import (
	"cmp"
	"fmt"
	"html/template"
	"math"
	"net/http"
	"slices"

	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
)

// A slot is a planned run in the grid.
type slot struct {
	store.Run
	Text, Title string
}

type slots []slot

// Tallies stand in for the slots of a cell that has too many to show one by one.
func (s slots) Tallies() []tally {
	const mostShown = 20
	if len(s) <= mostShown {
		return nil
	}
	var runs []store.Run
	for _, slot := range s {
		runs = append(runs, slot.Run)
	}
	return tallies(runs)
}

type progressRow struct {
	Label string
	Cells []slots // for each dataset
}

type progress struct {
	selection
	Active    []store.Run
	Advice    []advice
	Remaining float64 // seconds, or 0 if that cannot be told
	Grid      []progressRow
	Tables    template.HTML
}

func sweepPage(st *store.Store, r *http.Request) (page, error) {
	chosen, err := selectSweep(st, r, "")
	if err != nil {
		return page{}, err
	}
	p := progress{selection: chosen, Remaining: remaining(chosen.Needed)}
	p.explain()
	p.arrange()
	results, err := tables.Results(p.Summary, tables.Panel.Table)
	if err == nil && len(p.Results) > 0 {
		p.Tables, err = tableHTML(slices.Concat(tables.Leaders(p.Summary), results))
	}
	return page{"sweep", fmt.Sprintf("%s: %d of %d", p.Sweep.Experiment, len(p.Results), p.Planned), "sweep", p}, err
}

// explain lists the runs under way, and gives advice on the first of each status that calls for it.
// The page itself says what a stopped sweep needs.
func (p *progress) explain() {
	const mostActive = 32
	for _, run := range p.Needed {
		if run.Status == store.Running && len(p.Active) < mostActive {
			p.Active = append(p.Active, run)
		}
	}
	for _, t := range p.Tallies {
		if t.Status == store.Failed || t.Status == store.Diverged || t.Status == collapsed {
			a := advise(p.Needed[slices.IndexFunc(p.Needed, func(r store.Run) bool { return r.Status == t.Status })], p.Summary)
			a.Count = t.Count
			p.Advice = append(p.Advice, a)
		}
	}
}

// remaining guesses how many seconds a sweep still needs, or is 0 if it cannot.
// Running runs keep their own pace, and one yet to come takes as long as the
// mean of those that are done or running.
func remaining(runs []store.Run) float64 {
	var seconds, steps float64 // give a pace to a run that has reported no step yet
	for _, run := range runs {
		seconds, steps = seconds+run.Seconds, steps+float64(run.Steps)
	}
	var known, total, running, queued, left, longest float64
	for _, run := range runs {
		switch run.Status {
		case store.Done, collapsed:
			known, total = known+1, total+run.Seconds
		case store.Running:
			pace := seconds / steps
			if running++; run.Steps > 0 {
				pace = run.Seconds / float64(run.Steps)
			}
			whole := pace * float64(plannedSteps(run))
			known, total = known+1, total+whole
			left, longest = left+whole-run.Seconds, max(longest, whole-run.Seconds)
		case waiting, store.Interrupted:
			queued++
		}
	}
	if running == 0 || steps == 0 {
		return 0
	}
	return math.Ceil(max(longest, (left+queued*total/known)/running))
}

// arrange sets the runs in a grid of table rows and datasets, in the plan's order.
func (p *progress) arrange() {
	rows := map[string]int{}
	for _, e := range p.Entries {
		label := cmp.Or(e.Label, e.Method)
		if e.Teacher {
			label += " (teacher)"
		} else if e.Row != "" {
			label += " (" + e.Row + ")"
		}
		if e.Trial {
			label += ", trials"
		}
		if _, known := rows[label]; !known {
			rows[label] = len(p.Grid)
			p.Grid = append(p.Grid, progressRow{label, make([]slots, len(p.Data))})
		}
		cell := &p.Grid[rows[label]].Cells[slices.IndexFunc(p.Data, func(d store.Data) bool { return d.Name == e.Dataset })]
		kind, number := "Seed", e.Seed
		if e.Trial {
			kind, number = "Trial", int64(len(*cell)+1)
		}
		s := slot{p.run(e), fmt.Sprint(number), fmt.Sprint(kind, " ", number)}
		if e.Variant != "" {
			s.Title += ", " + e.Variant
		}
		*cell = append(*cell, s)
	}
}

func trialsPage(st *store.Store, r *http.Request) (page, error) {
	chosen, err := selectSweep(st, r, "/trials")
	if err != nil {
		return page{}, err
	}
	p := progress{selection: chosen}
	p.Tables, err = tableHTML(tables.Trials(p.Summary, func(run store.Run) string { return fmt.Sprint("/runs/", run.ID) }))
	return page{"trials", p.Sweep.Experiment + ": trials", "sweep", p}, err
}
