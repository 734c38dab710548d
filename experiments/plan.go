// Package experiments holds the shipped experiment files and turns any such
// file into a plan.
package experiments

import (
	"maps"
	"slices"

	"github.com/rmfbench/rmfbench/datasets"
)

// A Plan is an experiment file, checked and expanded into runs.
type Plan struct {
	Name     string
	File     string   // absolute; empty for a built-in experiment
	Sets     []string // each KEY=VALUE that changed it
	Registry Registry
	Runs     []Run                      // in the file's order: by dataset, method, variant and seed
	Datasets map[string]datasets.Source // the user's own files
	Programs map[string]Program         // the user's own methods
	Seeds    []int64
	Report   Report
	Gate     Gate
	Slurm    Slurm
	// SplitSeed decides the split that all runs share.
	SplitSeed uint32
	// Resplit gives each seed its own training and test points.
	Resplit bool

	document table // the file with every --set applied and every path absolute
}

// Files lists the user's files that the plan and its data come from.
func (p *Plan) Files() (files []string) {
	if p.File != "" {
		files = append(files, p.File)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Datasets)) {
		files = append(files, p.Datasets[name].Files()...)
	}
	return files
}

// ResplitSeed is what deals the test set of a run's seed, or nil if all seeds share one.
func (p *Plan) ResplitSeed(seed int64) *int64 {
	if p.Resplit {
		return &seed
	}
	return nil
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
	// Trial marks a run that is scored on validation alone, to choose a Variant.
	// Tuned marks one that is wanted only if its Variant is chosen.
	Trial, Tuned bool

	varied []key    // those of Variant
	given  Settings // as the file spells them, before they are resolved
}

// Competes tells whether validation chooses between this run's settings and others.
func (r Run) Competes() bool { return r.Variant != "" && !r.Tuned }

// Report is the [report] table. It changes no run.
type Report struct {
	Tables  []int    `toml:"tables" empty:"ok" min:"1" max:"1000" help:"The paper's tables that this experiment is meant for. Without tables and figures, all that fit its runs."`
	Figures []int    `toml:"figures" empty:"ok" min:"1" max:"1000" help:"The paper's figures, likewise."`
	Select  string   `toml:"select" enum:"mmd,mmd_fine,mmd_scaled,nn_accuracy" help:"The metric whose validation score decides a grid or a tuning. Without it, mmd on the paper's datasets and mmd_scaled on others."`
	Rows    []string `toml:"rows" empty:"ok" help:"Grid keys whose values each get a row, instead of being decided on validation."`
	Picture bool     `toml:"picture" default:"false" help:"Draw the samples beside the store when the sweep ends."`
}

// Gate is the [gate] table, which only bench check reads.
type Gate struct {
	ExtraSeeds []int64 `toml:"extra_seeds" empty:"ok" min:"0" max:"1e15" help:"Further seeds that only bench check --update runs. Without it, enough to make five."`
	Alarm      float64 `toml:"alarm" default:"0.005" above:"0" max:"0.5" help:"The accepted chance that an unchanged program fails the gate, over all comparisons."`
	Tolerance  float64 `toml:"tolerance" default:"0.001" min:"0" max:"1" help:"Added to every limit, in the metric's units."`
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
