// Package summary turns a sweep's runs into cells, with statistics over seeds.
package summary

import "github.com/rmfbench/rmfbench/store"

// A Cell is one row of a table on one dataset: the runs of a single setting, over seeds.
type Cell struct {
	Method, Row string // together they name the table's row
	Label       string // of the row, for readers
	Dataset     string
	Data        string      // the key of the dataset's split
	Variant     string      // the grid's setting with the best validation score
	Variants    int         // how many settings competed
	Done        []store.Run // by seed
	Diverged    []store.Run
	Missing     int // planned seeds without a result: not begun, running, interrupted or failed
	Outside     bool

	// The grid's other settings hold this many runs that diverged, and this many
	// without a result. Until those have one, Variant may change.
	RivalsDiverged, RivalsMissing int
}

// Speed is read like a metric, but is a timing: optimiser steps per second.
const Speed = "steps_per_second"

// Values lists a metric over the finished seeds that have it.
func (c Cell) Values(metric string) []float64 {
	var values []float64
	for _, run := range c.Done {
		if v, ok := run.Metrics[metric]; ok {
			values = append(values, v)
		} else if metric == Speed && run.TrainSeconds > 0 {
			values = append(values, float64(run.Steps)/run.TrainSeconds)
		}
	}
	return values
}

// Stat summarises a metric over the finished seeds that have it.
func (c Cell) Stat(metric string) Stat { return Describe(c.Values(metric)) }

// Seeds counts the planned seeds.
func (c Cell) Seeds() int { return len(c.Done) + len(c.Diverged) + c.Missing }

// Settings are those that the cell's runs share, or nil before any has a result.
func (c Cell) Settings() map[string]any {
	for _, runs := range [][]store.Run{c.Done, c.Diverged} {
		if len(runs) > 0 {
			return runs[0].Settings
		}
	}
	return nil
}

// SameRow reports whether two cells belong in one row of a table.
func (c Cell) SameRow(other Cell) bool {
	return c.Method == other.Method && c.Row == other.Row && c.Outside == other.Outside
}
