package sweep

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/rmfbench/rmfbench/bench/score"
	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/store"
)

// data is a dataset as its runs share it.
type data struct {
	*datasets.Dataset
	split  datasets.Split
	record store.Data
	judge  *score.Judge

	lock   sync.Mutex
	floors map[string]float64
}

func newData(d *datasets.Dataset, splitSeed uint32) *data {
	split := d.Split(splitSeed)
	return &data{Dataset: d, split: split, record: describe(d, split, splitSeed), judge: score.New(d, split)}
}

func everyCore() int { return runtime.GOMAXPROCS(0) }

func loadData(ctx context.Context, plan *experiments.Plan, options Options) ([]*data, error) {
	var names []string
	for _, run := range plan.Runs {
		if !slices.Contains(names, run.Dataset) {
			names = append(names, run.Dataset)
		}
	}
	loaded, failures := make([]*data, len(names)), make([]error, len(names))
	var group errgroup.Group
	group.SetLimit(4 * runtime.GOMAXPROCS(0))
	for i, name := range names {
		group.Go(func() error {
			d, err := datasets.Open(ctx, name, plan.Datasets, datasets.Options{Dir: options.DataDir, Progress: options.Log})
			if failures[i] = err; err == nil {
				loaded[i] = newData(d, plan.SplitSeed)
			}
			return nil
		})
	}
	_ = group.Wait()
	for _, err := range failures { // the first in the plan's order, not the quickest
		if err != nil {
			return nil, err
		}
	}
	return loaded, nil
}

// describe is a split of a dataset as the store keeps it.
func describe(d *datasets.Dataset, split datasets.Split, splitSeed uint32) store.Data {
	return store.Data{
		Key: hashOf(d.Name, d.Hash, splitSeed), Name: d.Name, Title: d.Title, Hash: d.Hash, SplitSeed: splitSeed,
		Manifold: d.Manifold.Name(), Ambient: d.Manifold.Ambient(), Coords: d.Coords,
		Train: d.Count(split.Train), Val: d.Count(split.Val), Test: d.Count(split.Test),
		Skipped: d.Skipped, Classes: d.Classes, Notes: d.Notes,
	}
}

func (d *data) points(part datasets.Part) store.Points {
	return store.Points{Ambient: d.Manifold.Ambient(), Values: part.Points, Labels: part.Labels}
}

func (d *data) save(st *store.Store) error { return st.SaveData(d.record, d.points(d.split.Test)) }

// references returns the floors and noise levels. The first run to ask computes
// them on every core, since the others soon wait for it.
func (d *data) references(ctx context.Context, st *store.Store) (map[string]float64, error) {
	d.lock.Lock()
	defer d.lock.Unlock()
	if d.floors != nil {
		return d.floors, nil
	}
	floors, err := st.References(d.record.Key, Scorer())
	if err == nil && floors == nil {
		if floors, err = d.judge.References(ctx, everyCore); err == nil {
			err = st.SaveReferences(d.record.Key, Scorer(), floors)
		}
	}
	if err == nil {
		d.floors = floors
	}
	return floors, err
}
