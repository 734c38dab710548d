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
	Seeds    []int64
	Report   Report
	Gate     Gate
	Slurm    Slurm
	// SplitSeed decides the split that all runs share.
	SplitSeed uint32

	document table // the file with every --set applied and every path absolute
}

// A Run is one model to train and score.
type Run struct {
	Method, Dataset string
	Seed            int64
	Settings        Settings
	// Variant names the run's place in the grid, such as "network.width=64,
	// train.lr=0.005", and is empty without one. It leaves out the keys of Row.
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
	Tables  []int    `toml:"tables" empty:"ok" min:"1" max:"11" help:"The paper's tables that this experiment is meant for. Without tables and figures, all that fit its runs."`
	Figures []int    `toml:"figures" empty:"ok" min:"2" max:"8" help:"The paper's figures, likewise."`
	Select  string   `toml:"select" default:"mmd" enum:"mmd,mmd_fine" help:"The metric whose validation score decides a grid."`
	Rows    []string `toml:"rows" empty:"ok" help:"Grid keys whose values each get a row, instead of being decided on validation."`
	Picture bool     `toml:"picture" default:"false" help:"Draw the samples beside the store when the sweep ends."`
}

// A Program is a [method.NAME] table: an outside program that takes part in a
// sweep. In a Plan its paths are absolute.
type Program struct {
	Command []string `toml:"command" help:"The program and its arguments, one to an item. No shell reads them."`
	Files   []string `toml:"files" empty:"ok" help:"Further files whose content decides its numbers."`
	Dir     string   `toml:"dir" default:"." help:"The folder in which it runs."`
}

// Gate is the [gate] table, which only bench check reads.
type Gate struct {
	ExtraSeeds []int64 `toml:"extra_seeds" empty:"ok" min:"0" max:"1e15" help:"Further seeds that only bench check --update runs, to measure the spread better."`
	Alarm      float64 `toml:"alarm" default:"0.005" above:"0" max:"0.5" help:"The accepted chance that an unchanged program fails the gate, over all comparisons."`
	Tolerance  float64 `toml:"tolerance" default:"0.001" min:"0" max:"1" help:"Added to every limit, in units of MMD."`
}

// Slurm is the [slurm] table, which only bench submit reads.
type Slurm struct {
	Partition string   `toml:"partition" help:"The partition. Without it, the cluster's default."`
	Account   string   `toml:"account" help:"The account to charge."`
	Time      string   `toml:"time" default:"1:00:00" help:"Time limit of a task: minutes, M:S, H:M:S, D-H, D-H:M or D-H:M:S."`
	CPUs      int      `toml:"cpus" default:"2" min:"1" max:"4096" help:"Cores for each task."`
	GPUs      int      `toml:"gpus" default:"0" min:"0" max:"64" help:"GPUs for each task."`
	Memory    string   `toml:"memory" help:"Memory for each task, such as 8G."`
	Tasks     int      `toml:"tasks" default:"0" min:"0" max:"100000" help:"Tasks in the array; 0 chooses from the work to be done."`
	Parallel  int      `toml:"parallel" default:"0" min:"0" max:"100000" help:"Most tasks that may run at once; 0 leaves it to Slurm."`
	Options   []string `toml:"options" empty:"ok" help:"Further sbatch options, such as --qos=long."`
	Setup     []string `toml:"setup" empty:"ok" help:"Shell lines that each task runs first, such as module load cuda."`
}
