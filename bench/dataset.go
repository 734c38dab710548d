package main

import (
	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/experiments"
)

// openDataset loads a dataset and gives the seed of its split, as the experiment
// file defines them. Without a file, the dataset is built in and the split the paper's.
func openDataset(a *app, name, experiment string) (d *datasets.Dataset, splitSeed uint32, err error) {
	plan := &experiments.Plan{SplitSeed: datasets.DefaultSplitSeed}
	if experiment != "" {
		if plan, err = experiments.Load(experiment, nil); err != nil {
			return nil, 0, err
		}
	}
	d, err = datasets.Open(a.ctx, name, plan.Datasets, datasets.Options{Dir: a.Data, Progress: a.stderr})
	return d, plan.SplitSeed, err
}
