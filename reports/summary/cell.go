// Package summary turns a sweep's runs into cells, with statistics over seeds and
// the verdicts that every report shares.
package summary

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/store"
)

// A Cell is one row of a table on one dataset: the runs of a single setting, over seeds.
// Where settings compete, it holds the winner at 1 NFE, and For gives the other winners.
type Cell struct {
	Method, Row string // together they name the table's row
	Name        string // of the method, for readers
	Dataset     string
	Data        store.Data  // with resplit, the first seed's
	Done        []store.Run // by seed
	Diverged    []store.Run
	Missing     int // planned seeds without a result: not begun, running, interrupted or failed
	Outside     bool

	Variant  string        // the setting with the best validation score,
	ChosenBy metric.Metric // by this metric,
	Variants int           // among this many
	Tuned    bool          // by trials, rather than on the reported seeds
	// The other settings, or the trials, hold this many runs that diverged and this
	// many without a result. Until those have one, Variant may change.
	RivalsDiverged, RivalsMissing int

	winners map[metric.Evaluation]Cell
	nfes    []int
	work    float64
}

// section matches the "distill." of "distill.cmt=0.5", which a label can do without.
var section = regexp.MustCompile(`(^|, )[a-z]+\.`)

// Label names the cell's row for readers.
func (c Cell) Label() string {
	if c.Row == "" {
		return c.Name
	}
	return c.Name + " (" + c.Setting() + ")"
}

// Setting is Row, for readers.
func (c Cell) Setting() string { return section.ReplaceAllString(c.Row, "$1") }

// For returns the cell of the setting that won on validation at the metric's NFE, or by NLL.
func (c Cell) For(m metric.Metric) Cell {
	if winner, ok := c.winners[m.On(metric.Test).Evaluation()]; ok {
		return winner
	}
	return c
}

// Value reads a run's metric, or works it out from the run's timings.
func Value(run store.Run, m metric.Metric) (float64, bool) {
	switch m {
	case metric.StepsPerSecond:
		return float64(run.Steps) / run.TrainSeconds, run.TrainSeconds > 0
	case metric.TrainingSeconds:
		own := cmp.Or(run.Evaluations[metric.Training], run.TrainSeconds)
		teacher, _ := metric.TeacherSeconds.In(run.Metrics)
		return own + teacher, own > 0
	}
	return m.In(run.Metrics)
}

// Values lists a metric over the finished seeds of its winner that have it.
func (c Cell) Values(m metric.Metric) (values []float64) {
	for _, run := range c.For(m).Done {
		if v, ok := Value(run, m); ok {
			values = append(values, v)
		}
	}
	return values
}

// Stat summarises Values.
func (c Cell) Stat(m metric.Metric) Stat { return Describe(c.Values(m)) }

// Has reports whether some finished seed has a metric.
func (c Cell) Has(m metric.Metric) bool { return len(c.Values(m)) > 0 }

// Seeds counts the planned seeds.
func (c Cell) Seeds() int { return len(c.Done) + len(c.Diverged) + c.Missing }

// First is the run that stands for a cell: its lowest finished seed or, if every
// seed diverged, the lowest of those. It is the zero Run before any has a result.
func (c Cell) First() store.Run {
	if runs := slices.Concat(c.Done, c.Diverged); len(runs) > 0 {
		return runs[0]
	}
	return store.Run{}
}

// SameRow reports whether two cells belong in one row of a table.
func (c Cell) SameRow(other Cell) bool {
	return c.Method == other.Method && c.Row == other.Row && c.Outside == other.Outside
}

// NFEs lists the numbers of network evaluations at which the cell was scored, ascending.
func (c Cell) NFEs() []int { return slices.Clone(c.nfes) }

func (c Cell) findNFEs() (counts []int) {
	for _, m := range c.metrics() {
		if m.Distance() && m.Split == metric.Test && m.Reference == metric.Model {
			counts = append(counts, m.Evaluation().NFE)
		}
	}
	slices.Sort(counts)
	return slices.Compact(counts)
}

// metrics lists what the finished runs of any winner have measured.
func (c Cell) metrics() (all []metric.Metric) {
	seen := map[string]bool{}
	add := func(runs []store.Run) {
		for _, run := range runs {
			for name := range run.Metrics {
				if !seen[name] {
					all, seen[name] = append(all, metric.Parse(name)), true
				}
			}
		}
	}
	add(c.Done)
	for _, winner := range c.winners {
		add(winner.Done)
	}
	return all
}

// Guided reports whether a cell on labelled data is of conditional networks.
func (c Cell) Guided() bool { return c.Has(metric.MMD.NoLabel()) }

// Trained reports whether a cell's runs took optimiser steps here, as baselines without
// a network and outside programs do not.
func (c Cell) Trained() bool { return c.First().Steps > 0 }

// Blind reports whether a metric cannot tell a model from noise on some seed's split.
func (c Cell) Blind(m metric.Metric) bool {
	return slices.ContainsFunc(c.For(m).Done, func(run store.Run) bool { return m.Blind(run.Metrics) })
}

// Copies reports whether the samples behind a metric are mostly training points, which
// score the floor with nothing learned. Real data has twins too: that is copies_floor.
func (c Cell) Copies(m metric.Metric) bool {
	if !m.Distance() || m.Reference != metric.Model {
		return false
	}
	if share := c.Stat(metric.Copies.At(m.NFE)); share.N > 0 {
		twins, _ := metric.Copies.Of(metric.Floor).In(c.For(m).First().Metrics)
		if share.Mean > (1+twins)/2 {
			return true
		}
	}
	return c.Stat(metric.Memorisation.At(m.NFE)).Mean > 0.9
}

// Collapsed counts the seeds behind a metric that ended at noise level.
func (c Cell) Collapsed(m metric.Metric) (n int) {
	for _, run := range c.For(m).Done {
		if collapsed(run, m, c.Data.Paper) {
			n++
		}
	}
	return n
}

// collapsed reports whether a run's NLL is no better than the prior's, or its samples
// came less than a quarter of the way from noise to the floor. Samples are judged by
// one MMD, whichever metric is shown, since the others also saturate on a blurred model.
func collapsed(run store.Run, m metric.Metric, paper bool) bool {
	if m.Direction() != metric.Lower {
		return false
	}
	by := metric.NLL.On(m.Split)
	if m.Distance() {
		kernels := slices.DeleteFunc(metric.Leading(paper), func(m metric.Metric) bool { return m == metric.NNAccuracy })
		by = metric.Lead(kernels, m.Split, run.Metrics).At(m.NFE)
	}
	score, scored := by.In(run.Metrics)
	level, known := by.Of(metric.Noise).In(run.Metrics)
	if floor, _ := by.Of(metric.Floor).In(run.Metrics); by.Distance() {
		level -= (level - floor) / 4
	}
	return scored && known && !by.Blind(run.Metrics) && score >= level
}
