package cli

import (
	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/experiments"
)

func (a *app) dataOptions() datasets.Options {
	return datasets.Options{Dir: a.Data, Progress: a.stderr}
}

// datasetPlan is the plan that --experiment names. Without one, the datasets are
// the built-in ones and the split is the paper's.
func datasetPlan(a *app, experiment string) (*experiments.Plan, error) {
	if experiment == "" {
		return &experiments.Plan{Registry: a.registry, SplitSeed: datasets.DefaultSplitSeed}, nil
	}
	return a.registry.Load(experiment, nil)
}

func (a *app) openDataset(name string, plan *experiments.Plan) (*datasets.Dataset, error) {
	return a.registry.Datasets.Open(a.ctx, name, plan.Datasets, a.dataOptions())
}
