// Package sweep runs a plan: it works out which models and evaluations the store
// lacks, makes them on all cores, and records them.
package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/rmfbench/rmfbench/bench/score"
	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/network/engines"
	"github.com/rmfbench/rmfbench/store"
)

// Options say how to run a plan. Only Engine affects its numbers.
type Options struct {
	Engine  string // empty means "cpu"
	Jobs    int    // the most runs at once; zero suits the machine
	DataDir string
	Shard   Shard
	// RerunPrograms trusts no stored result of an outside program, whose libraries may have changed.
	RerunPrograms bool
	Command       string    // a shell command that repeats this sweep, for reports to quote
	Log           io.Writer // progress
}

// A Sweep is a plan with its data loaded and its runs identified.
type Sweep struct {
	// Record is the plan as the store keeps it. Run gives it an ID.
	Record store.Sweep

	options  Options
	backend  network.Backend
	sources  []string // the files that the plan and its data came from
	data     []*data
	places   []place // of the whole plan, in its order
	contests []*contest
}

// Prepare loads a plan's data and checks it. It asks nothing of this machine's
// hardware, since a cluster's login node has no GPU.
func Prepare(ctx context.Context, plan *experiments.Plan, options Options) (*Sweep, error) {
	options.Log = cmp.Or(options.Log, io.Discard)
	backend, err := engines.Find(options.Engine)
	if err != nil {
		return nil, err
	}
	s := &Sweep{options: options, backend: backend, sources: plan.Files()}
	s.Record = store.Sweep{
		Experiment: plan.Name, Command: options.Command, Overrides: plan.Sets, Scorer: score.Version(),
		Tables: plan.Report.Tables, Figures: plan.Report.Figures, Select: plan.Report.Select,
	}
	return s, s.build(ctx, plan)
}

// OpenStore opens the store to run in. It makes no new one for runs that this
// machine would then refuse.
func (s *Sweep) OpenStore(path string) (*store.Store, error) {
	if _, err := os.Stat(path); err != nil {
		if _, err := s.provision(s.tasks(s.options.Shard, anyPlace)); err != nil {
			return nil, err
		}
	}
	if s.options.Shard.Count > 0 {
		return store.OpenShard(path)
	}
	return store.Open(path)
}

// ErrFailedRuns means that a sweep went to its end, but some of its runs failed.
var ErrFailedRuns = errors.New("runs failed")

// Run does what the store lacks, waiting for the runs that another process has
// begun. A diverged run is a result. A failed one is stored, the sweep goes on,
// and the error at the end counts them.
func (s *Sweep) Run(ctx context.Context, st *store.Store) error {
	left, err := s.survey(st, s.options.Shard)
	if err != nil {
		return err
	}
	room, err := s.provision(left.all())
	if err == nil {
		err = s.announce(st, left)
	}
	if err == nil {
		err = s.Save(ctx, st)
	}
	if err != nil || len(left.todo) == 0 {
		return err
	}
	shown := newProgress(s.options.Log, left.all())
	err = s.dispatch(ctx, st, left.todo, room, shown)
	if err == nil && len(left.later) > 0 {
		err = s.runWinners(ctx, st, left, shown)
	}
	tally := shown.close(s.options.Log)
	switch {
	case ctx.Err() != nil:
		fmt.Fprintln(s.options.Log, "Stopped. The same command goes on from here.")
		return ctx.Err()
	case err == nil && tally[store.Failed] > 0:
		return fmt.Errorf("%d of %d %w, for the reasons above; the same command tries them again", tally[store.Failed], shown.total, ErrFailedRuns)
	}
	return err
}

// Save stores the plan and its data, and brings outside samples up to its scorer.
func (s *Sweep) Save(ctx context.Context, st *store.Store) error {
	for _, d := range s.data {
		if err := d.save(st); err != nil {
			return err
		}
	}
	if err := errors.Join(st.SaveSources(s.sources), st.SaveSweep(&s.Record)); err != nil {
		return err
	}
	return s.rescoreSamples(ctx, st)
}
