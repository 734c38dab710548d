package dashboard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
)

// Beside the store's statuses, a page shows these.
const (
	waiting   store.Status = "waiting"   // a run that is planned but not begun, or not yet scored as its sweep asks
	collapsed store.Status = "collapsed" // a run that is done, with samples no better than noise
	stopped   store.Status = "stopped"   // a sweep that lacks runs, and has none running
	finished  store.Status = "finished"  // a sweep that lacks none

	partlyDiverged store.Status = "partly diverged" // a finished sweep with such runs, trials aside
)

// statuses are those of runs, in the order in which they are listed.
var statuses = []store.Status{store.Done, store.Running, store.Failed, store.Diverged, collapsed, store.Interrupted, waiting}

func statusOf(run store.Run, d store.Data) store.Status {
	alone := summary.Cell{Data: d, Done: []store.Run{run}}
	// A many-step method is not meant to be judged by one step, so its most steps count.
	if run.Status == store.Done && alone.Collapsed(metric.MMD.At(slices.Max(append(alone.NFEs(), 1)))) > 0 {
		return collapsed
	}
	return cmp.Or(run.Status, waiting)
}

// A tally counts the runs of one status.
type tally struct {
	Status store.Status
	Count  int
}

func tallies(runs []store.Run) (list []tally) {
	counts := map[store.Status]int{}
	for _, run := range runs {
		counts[run.Status]++
	}
	for _, status := range statuses {
		if counts[status] > 0 {
			list = append(list, tally{status, counts[status]})
		}
	}
	return list
}

// An advice says what happened to a run, and what to do next.
type advice struct {
	Run           store.Run
	Count         int // of a sweep's runs with that status, of which Run is the first
	What          string
	Error         string
	Next, Command string
}

// advise explains a run's status. s is a sweep that plans it, or nil.
func advise(run store.Run, s *summary.Summary) advice {
	a := advice{Run: run, Error: run.Error}
	if s != nil {
		a.Command = s.Command()
	}
	switch run.Status {
	case store.Diverged:
		a.What = "Its numbers grew without bound. That is a result, so the same command does not try it again."
		a.lowerRate(s)
	case collapsed:
		a.What = "It finished, but its samples are hardly closer to the data than noise is. The tables count it in their means."
		a.Next = "A many-step method such as rfm does this at one step, so add larger numbers to score.nfe. " +
			"Otherwise read its loss curve: if that was still falling, raise train.steps, and if it jumped, lower train.lr."
		a.Command = ""
	case store.Failed:
		a.What, a.Next = "It ended with an error, and has no result.", "Mend the cause, then try it again:"
	case store.Interrupted:
		a.What = fmt.Sprintf("It was stopped or killed after %d steps.", run.Steps)
		a.Next = "To go on, from its last checkpoint if it has one:"
	case waiting:
		a.What, a.Next = "It has not begun, or is trained but lacks a score that this sweep asks for.", "To run what is missing:"
	}
	if before, asks := strings.CutSuffix(a.Next, ":"); asks && a.Command == "" {
		a.Next = before + ": give its experiment file to bench run."
	}
	return a
}

// lowerRate advises on a run that diverged.
func (a *advice) lowerRate(s *summary.Summary) {
	const safeRate = 2e-3
	rate, trains := a.Run.Settings["train.lr"].(float64)
	tuning := s != nil && slices.ContainsFunc(s.Entries, func(e store.Entry) bool { return e.Run == a.Run.Key && (e.Trial || e.Tuned) })
	switch {
	case !trains:
		a.Next, a.Command = "The samples came from another program, so look at its settings.", ""
	case tuning:
		a.Next = fmt.Sprintf("Its train.lr was %g. Tuning passes over a trial that diverges; if many do, or a reported seed does, lower the rates under [tune].", rate)
		a.Command = ""
	default:
		a.Next = fmt.Sprintf("The usual cause is too high a learning rate, and its train.lr was %g. Try a lower one:", rate)
		if a.Command != "" {
			a.Command += fmt.Sprintf(" --set train.lr=%.2g", min(rate/4, safeRate))
		}
	}
}

// Ending is the end of the error, where a program says what went wrong.
func (a advice) Ending() string {
	const shown = 4
	lines := strings.Split(strings.TrimSpace(a.Error), "\n")
	if len(lines) > shown {
		lines = append([]string{"…"}, lines[len(lines)-shown:]...)
	}
	return strings.Join(lines, "\n")
}
