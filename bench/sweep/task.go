package sweep

import (
	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/methods/train"
	"github.com/rmfbench/rmfbench/store"
)

// A task is one model of the plan, and the evaluations that are asked of it.
type task struct {
	store.Identity
	name, label string // for progress lines, and for tables
	data        *data
	evaluations []metric.Evaluation
	competes    bool // with other settings, so its validation score comes first
	trial       bool

	job       train.Job // unless there is a program
	program   *program
	teacher   *task
	steps     int
	stepFLOPs float64

	hardware string
	threads  int
	meter
}

// A place is a task's entry in the plan.
type place struct {
	*task
	run     experiments.Run
	contest *contest // if the run is a trial, or is tuned by trials
	unit    int      // numbers the places that a shard takes together
}

func (t *task) cores() int { return t.threads }

func (t *task) hasLikelihood() bool {
	if t.program != nil {
		return t.program.Densities
	}
	return t.job.Method.HasLikelihood(t.job.Manifold, t.job.Network)
}

// complete tells whether a stored run has all that the task asks for.
func (t *task) complete(run store.Run) bool { return settled(run, namesOf(t.evaluations...)) }

// settled tells whether a run has these evaluations, or has diverged and so never will.
func settled(run store.Run, evaluations []string) bool {
	return run.Status == store.Diverged || run.Status == store.Done && run.Has(evaluations)
}

// A Shard is part Index, from 1, of Count. The zero Shard is the whole plan.
type Shard struct{ Index, Count int }

func anyPlace(place) bool { return true }

// tasks lists those at some of a shard's places, each after its teacher. Shards take
// units in turn, which keeps students with their teacher and trials with their winners.
func (s *Sweep) tasks(shard Shard, include func(place) bool) (tasks []*task) {
	listed := map[*task]bool{nil: true}
	for _, at := range s.places {
		if shard.Count > 0 && at.unit%shard.Count != shard.Index-1 || !include(at) {
			continue
		}
		for _, t := range []*task{at.teacher, at.task} {
			if !listed[t] {
				tasks, listed[t] = append(tasks, t), true
			}
		}
	}
	return tasks
}

// Keys lists every run that a shard may need.
func (s *Sweep) Keys(shard Shard) []string { return keysOf(s.tasks(shard, anyPlace)) }

func keysOf(tasks []*task) []string {
	keys := make([]string, len(tasks))
	for i, t := range tasks {
		keys[i] = t.Key
	}
	return keys
}
