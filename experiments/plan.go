// Package experiments holds the shipped experiment files and turns any such
// file into a plan.
package experiments

import (
	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/methods"
	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/train"
)

// A Plan is an experiment file, checked and expanded into runs.
type Plan struct {
	Name     string
	Runs     []Run                      // in the file's order: by dataset, method, variant and seed
	Datasets map[string]datasets.Source // the user's own files
	Programs map[string]Program         // the user's own methods
	Report   Report
	// SplitSeed decides the split that all runs share.
	SplitSeed uint32
}

// A Run is one model to train and score.
type Run struct {
	Method, Dataset string
	Seed            int64
	Settings        Settings
	// Variant names the run's place in the grid, such as "train.lr=0.005", and is
	// empty without one.
	Variant string
	// Row is the run's values of the keys in Report.Rows, spelled like Variant.
	Row string
}

// Settings are a run's tables of the experiment file, fully resolved.
type Settings struct {
	Network network.Settings `toml:"network"`
	Train   train.Settings   `toml:"train"`
	Score   Score            `toml:"score"`
	methods.Options
}

// Score is the [score] table.
type Score struct {
	NFE []int `toml:"nfe" default:"[1]" min:"1" max:"1000" help:"Numbers of network evaluations to score. 1 is always scored."`
	NLL bool  `toml:"nll" default:"false" help:"Compute the test NLL, for the methods that have one."`
}

// Report is the [report] table. It changes no run.
type Report struct {
	Tables  []int    `toml:"tables" min:"1" max:"11" help:"The paper's tables that this experiment is meant for. Without tables and figures, all that fit its runs."`
	Figures []int    `toml:"figures" min:"2" max:"8" help:"The paper's figures, likewise."`
	Select  string   `toml:"select" default:"mmd" enum:"mmd,mmd_fine" help:"The metric whose validation score decides a grid."`
	Rows    []string `toml:"rows" help:"Grid keys whose values each get a row, instead of being decided on validation."`
	Picture bool     `toml:"picture" default:"false" help:"Draw the samples beside the store when the sweep ends."`
}

// A Program is a [method.NAME] table: an outside program that takes part in a sweep.
type Program struct {
	Command []string
	Files   []string // further files whose content decides its numbers, as paths that can be opened
	Dir     string   // the experiment file's folder, where the command runs
}
