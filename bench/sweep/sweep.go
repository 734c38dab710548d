// Package sweep runs a plan: it works out what is missing from the store, trains
// and scores that on all cores, and records it.
package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"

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
	Command string    // a shell command that repeats this sweep, for reports to quote
	Log     io.Writer // progress
}

// A Shard is part Index, from 1, of Count. The zero Shard is the whole plan.
type Shard struct{ Index, Count int }

// A Sweep is a plan with its data loaded and its runs identified.
type Sweep struct {
	// Record is the plan as the store keeps it. Run gives it an ID.
	Record  store.Sweep
	options Options
	backend network.Backend
	data    []*data
	tasks   []*task // of the whole plan; teachers come before their students
}

// Prepare loads a plan's data and checks it. It asks nothing of this machine's
// hardware, since a cluster's login node has no GPU.
func Prepare(ctx context.Context, plan *experiments.Plan, options Options) (*Sweep, error) {
	options.Log = cmp.Or(options.Log, io.Discard)
	backend, err := engines.Find(options.Engine)
	if err != nil {
		return nil, err
	}
	s := &Sweep{options: options, backend: backend}
	s.Record = store.Sweep{
		Experiment: plan.Name, Command: options.Command,
		Tables: plan.Report.Tables, Figures: plan.Report.Figures, Select: plan.Report.Select,
	}
	if s.data, err = loadData(ctx, plan, options); err != nil {
		return nil, err
	}
	return s, s.addTasks(plan)
}

// Keys lists the runs of a shard.
func (s *Sweep) Keys(shard Shard) []string {
	var keys []string
	for _, t := range s.shard(shard) {
		keys = append(keys, t.Key)
	}
	return keys
}

// shard deals out the runs in turn, keeping students with their teacher.
func (s *Sweep) shard(shard Shard) []*task {
	var tasks []*task
	for _, t := range s.tasks {
		if shard.Count == 0 || t.group%shard.Count == shard.Index-1 {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

// OpenStore opens the store to run in. It makes no new one for runs that this
// machine would then refuse.
func (s *Sweep) OpenStore(path string) (*store.Store, error) {
	if _, err := os.Stat(path); err != nil {
		if err := s.equip(s.shard(s.options.Shard)); err != nil {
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
	todo, err := s.survey(st)
	if err != nil {
		return err
	}
	for _, d := range s.data {
		if err := d.save(st); err != nil {
			return err
		}
	}
	if err := st.SaveSweep(&s.Record); err != nil || len(todo) == 0 {
		return err
	}
	shown := newProgress(s.options.Log, todo)
	err = s.dispatch(ctx, st, todo, shown)
	tally := shown.close(s.options.Log)
	switch {
	case ctx.Err() != nil:
		fmt.Fprintln(s.options.Log, "Stopped. The same command goes on from here.")
		return ctx.Err()
	case err == nil && tally[store.Failed] > 0:
		return fmt.Errorf("%d of %d %w; see bench runs --status failed", tally[store.Failed], len(todo), ErrFailedRuns)
	}
	return err
}

// equip asks the backend what each run would train on.
func (s *Sweep) equip(todo []*task) (err error) {
	for _, t := range todo {
		if t.program != nil {
			continue
		}
		precision, engines := t.job.Settings.Precision, 1
		if t.teacher != nil {
			engines++
		}
		if t.hardware, err = s.backend.Hardware(precision); err == nil && s.backend.Room != nil {
			t.room, err = s.backend.Room(t.job.Architecture(), precision, engines)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// share decides how many cores each of the runs gets, and how many may go at once.
// A run takes a core for each GFLOP of its step, so small networks run side by
// side and large ones alone; cores that the plan would leave idle are added. On a
// GPU a run needs one core, and the cards' room sets the limit.
func (s *Sweep) share(todo []*task) (cores, jobs int) {
	cores = runtime.GOMAXPROCS(0)
	jobs = min(cmp.Or(s.options.Jobs, cores), len(todo))
	for _, t := range todo {
		jobs = min(jobs, cmp.Or(t.room, jobs))
	}
	for _, t := range todo {
		t.threads = max(1, cores/jobs)
		if s.options.Jobs == 0 && t.room == 0 {
			t.threads = max(t.threads, min(cores, int(t.stepCost/1e9)))
		}
	}
	return max(cores, jobs), jobs
}
