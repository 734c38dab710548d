package sweep

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"

	"github.com/rmfbench/rmfbench/bench/score"
	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/store"
)

// data is one split of a dataset, as its runs share it.
type data struct {
	*datasets.Dataset
	split  datasets.Split
	record store.Data
	judge  *score.Judge

	lock  sync.Mutex
	known map[metric.Split]map[string]float64 // references
}

// newData deals a dataset as the plan does for a seed.
func newData(d *datasets.Dataset, plan *experiments.Plan, seed int64) (*data, error) {
	split, err := d.Deal(plan.SplitSeed, plan.ResplitSeed(seed))
	if err != nil {
		return nil, err
	}
	return &data{Dataset: d, split: split, judge: score.New(d, split), known: map[metric.Split]map[string]float64{}, record: store.Data{
		Key: hashOf(d.Name, split.Hash), Name: d.Name, Title: d.Title, Hash: d.Hash, SplitSeed: plan.SplitSeed,
		Manifold: d.Manifold.Name(), Ambient: d.Manifold.Ambient(), Coords: d.Coords, Format: split.Format.String(),
		Train: d.Count(split.Train), Val: d.Count(split.Val), Test: d.Count(split.Test), Split: split.Kind,
		Skipped: d.Skipped, Classes: d.Classes, Notes: d.Notes, Paper: d.Paper,
	}}, nil
}

func (b *builder) loadData() error {
	var names []string
	for _, run := range b.plan.Runs {
		names = append(names, run.Dataset)
	}
	names = slices.Compact(names) // a plan goes dataset by dataset
	loaded, err := concurrently(names, func(name string) (*datasets.Dataset, error) {
		return b.plan.Registry.Datasets.Open(b.ctx, name, b.plan.Datasets, datasets.Options{Dir: b.options.DataDir, Progress: b.options.Log})
	})
	b.loaded = map[string]*datasets.Dataset{}
	for i, name := range names {
		b.loaded[name] = loaded[i]
	}
	return err
}

func (b *builder) split(run experiments.Run) (*data, error) {
	at := slot{dataset: run.Dataset}
	if b.plan.Resplit {
		at.seed = run.Seed
	}
	return b.splits.get(at, func() (*data, error) { return newData(b.loaded[run.Dataset], b.plan, run.Seed) })
}

func everyCore() int { return runtime.GOMAXPROCS(0) }

func (d *data) points(part datasets.Part) store.Points {
	return store.Points{Ambient: d.Manifold.Ambient(), Values: part.Points, Labels: part.Labels}
}

func (d *data) save(st *store.Store) error { return st.SaveData(d.record, d.points(d.split.Test)) }

// references returns the floors and noise levels of a split, and hands them to the judge.
// The first run to ask computes them on every core, since the others soon wait for it.
func (d *data) references(ctx context.Context, st *store.Store, split metric.Split) (map[string]float64, error) {
	d.lock.Lock()
	defer d.lock.Unlock()
	if d.known[split] != nil {
		return d.known[split], nil
	}
	references, err := st.References(d.record.Key, score.Version())
	maps.DeleteFunc(references, func(name string, _ float64) bool { return metric.Parse(name).Split != split })
	if err == nil && len(references) == 0 {
		if references, err = d.judge.ReferencesOn(ctx, split, everyCore); err == nil {
			err = st.SaveReferences(d.record.Key, score.Version(), references)
		}
	}
	if err == nil {
		d.known[split] = references
		d.judge.UseReferences(split, references)
	}
	return references, err
}
