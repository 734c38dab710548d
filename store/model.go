// Package store keeps sweeps, runs, curves and evaluations in one SQLite file, and
// models and samples in a folder beside it.
package store

import "time"

// Status is where a run stands.
type Status string

// The statuses. Done and Diverged are results; the other runs are taken up again.
const (
	Done        Status = "done"
	Running     Status = "running"
	Interrupted Status = "interrupted"
	Diverged    Status = "diverged"
	Failed      Status = "failed"
)

// Statuses lists them all.
func Statuses() []Status { return []Status{Done, Running, Interrupted, Diverged, Failed} }

// IsResult reports whether a run of this status is never done again.
func (s Status) IsResult() bool { return s == Done || s == Diverged }

// An Identity is everything that decides a run's model, and Key is its hash.
type Identity struct {
	Key             string
	Method, Dataset string
	Seed            int64
	// Data is the Key of the dataset's split.
	Data string
	// Settings are resolved and flat, such as "train.lr", with "engine" among
	// them. Values are string, bool, float64 or []any of those, as JSON gives them.
	Settings map[string]any
	// Code identifies the code that trains the model.
	Code string
	// Scorer identifies the code that gave the run's Metrics. It is no part of Key.
	Scorer string
}

// Provenance says where a run came from.
type Provenance struct {
	Commit  string // of the program's source; empty if unknown
	Dirty   bool
	Engine  string
	ISA     string // instruction set or device
	CPU     string
	Threads int // the most that the run could use
}

// A Run is one model, with its evaluations by one scorer. Sweeps that plan the same run share it.
type Run struct {
	ID int64
	Identity
	Provenance
	Experiment        string   // the sweep that last planned it
	Experiments       []string // that one, then the others that plan it
	LatestIn          []string // those whose latest sweep plans it
	Host              string   // of its latest attempt
	Status            Status
	Error             string // why it failed or diverged
	Started, Finished time.Time
	Seconds           float64 // of work, over all attempts
	TrainSeconds      float64 // the part of that spent in optimiser steps
	Steps             int     // taken so far
	// Outside marks samples that were made elsewhere and stored by bench score.
	// They belong to no sweep, and stand in the tables of any that has their Data.
	Outside bool
	Trial   bool // every sweep that plans it does so for tuning
	Metrics map[string]float64
	// Evaluations holds the seconds of each that has ended, by name, metric.Training included.
	Evaluations map[string]float64
	// Jackknife holds, for some test metrics, the values with each group of test points left out in turn.
	// Only LookupAt and SweepRuns read it.
	Jackknife map[string][]float64

	claimed bool // by a live process, whatever the Status
}

// A Sweep is one plan: the runs that an experiment file asked for, begun or not.
type Sweep struct {
	ID         int64
	Key        string // hashes Experiment and the set of Entries, so shards and repeats share it
	Experiment string
	Command    string   // a shell command that runs what is missing
	Tables     []int    // the paper's tables and figures that it is meant for;
	Figures    []int    // both empty means all that fit
	Select     string   // "val_" and this name the metric that decides a grid; empty for the leading one
	Scorer     string   // of its metrics
	Overrides  []string // the KEY=VALUE of each --set
	Updated    time.Time
	Entries    []Entry // in the plan's order
}

// An Entry is a run's place in a sweep.
type Entry struct {
	Run             string // the run's Key
	Method, Dataset string
	Seed            int64
	Data            string
	Label           string // the method's name in tables, such as "αRMF"
	Row             string // settings that get a table row of their own, such as "distill.cmt=0.5"
	Variant         string // settings that are decided on validation, such as "train.lr=0.005"
	Teacher         bool   // trained only for other runs to start from; in no table
	// Trial marks a tuning run, which has a seed of its own and is scored on validation
	// alone. Tuned marks a run that is done only if the trial of its Variant wins.
	Trial, Tuned bool
	Evaluations  []string // what the sweep asks of the run; none stands for whatever it has
}

// Data describes one split of one dataset.
type Data struct {
	Key              string // hashes Name and the points of each part
	Name, Title      string
	Hash             string // of the points
	SplitSeed        uint32
	Manifold         string
	Ambient          int
	Coords           string
	Train, Val, Test int // numbers of points
	Skipped          int
	Classes          []string
	Notes            []string
	Paper            bool   // one of the paper's datasets, on which the paper's metric leads
	Split            string // how the points were dealt, as in "blocks"; empty for the paper's split
	Format           string // JSON that turns points back into the user's columns and units
}

// A Point is one value of a curve.
type Point struct {
	Step  int
	Value float64
}

// Curves maps names such as "loss", "cosine" and "val_mmd" to points in step order.
type Curves map[string][]Point

// Points are rows of ambient coordinates, kept beside the store.
type Points struct {
	Ambient int
	Values  []float64
	// Labels index Data.Classes, or are nil. In a run's samples, the label
	// len(Classes) marks those drawn without one.
	Labels []int
}
