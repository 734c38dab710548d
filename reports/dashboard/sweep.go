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

// waiting is the status of a run that is planned but not begun.
const waiting store.Status = "waiting"

// A slot is a planned run. Its ID is 0 until it has begun.
type slot struct {
	ID, Seed int64
	Status   store.Status
	Note     string // its setting of the grid
}

// A tally counts the runs of one status.
type tally struct {
	Status store.Status
	Count  int
}

func tallies(counts map[store.Status]int) (list []tally) {
	for _, status := range []store.Status{store.Done, store.Diverged, store.Running, store.Failed, store.Interrupted, waiting} {
		if counts[status] > 0 {
			list = append(list, tally{status, counts[status]})
		}
	}
	return list
}

type progressRow struct {
	Label string
	Cells []slots // for each dataset
}

type slots []slot

// Tallies stand in for the slots of a cell that has too many to show one by one.
func (s slots) Tallies() []tally {
	const mostShown = 20
	if len(s) <= mostShown {
		return nil
	}
	counts := map[store.Status]int{}
	for _, slot := range s {
		counts[slot.Status]++
	}
	return tallies(counts)
}

type progress struct {
	selection
	runs      map[string]store.Run // those that the sweep needs, by key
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
	p.count()
	p.arrange()
	results, err := tables.Results(p.Summary, tables.Panel.Table)
	if err != nil {
		return page{}, err
	}
	for i := range results {
		results[i].Commands = nil // the page gives the command once, and only if nothing is running
	}
	p.Tables, err = tableHTML(results...)
	return page{"sweep", fmt.Sprintf("%s: %d of %d", p.Sweep.Experiment, p.Finished, p.Planned), "sweep", p}, err
}

func (p *progress) count() {
	p.runs = map[string]store.Run{}
	for _, e := range p.Entries {
		run := p.Runs[e.Run]
		run.Status = cmp.Or(run.Status, waiting)
		p.runs[e.Run] = run
	}
	counts := map[store.Status]int{}
	for _, run := range p.runs {
		if counts[run.Status]++; run.Status == store.Running || run.Status == store.Failed {
			p.Active = append(p.Active, run)
		}
	}
	slices.SortFunc(p.Active, func(a, b store.Run) int { return cmp.Or(cmp.Compare(b.Status, a.Status), cmp.Compare(a.ID, b.ID)) })
	const mostActive = 32
	p.Active = p.Active[:min(len(p.Active), mostActive)]
	p.Tallies = tallies(counts)
	p.Stopped, p.Remaining = p.Missing > 0 && counts[store.Running] == 0, remaining(p.runs)
}

// remaining guesses how many seconds a sweep still needs, or is 0 if it cannot.
// Running runs keep their own pace, and one yet to come takes as long as the
// mean of those that are done or running.
func remaining(runs map[string]store.Run) float64 {
	var seconds, steps float64 // give a pace to a run that has reported no step yet
	for _, run := range runs {
		seconds, steps = seconds+run.Seconds, steps+float64(run.Steps)
	}
	var known, total, running, queued, left, longest float64
	for _, run := range runs {
		switch run.Status {
		case store.Done:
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
		cell := &p.Grid[rows[label]].Cells[column(p.Data, e)]
		*cell = append(*cell, slot{p.runs[e.Run].ID, e.Seed, p.runs[e.Run].Status, e.Variant})
	}
}
