package sweep

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rmfbench/rmfbench/bench/outside"
	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/network/engines"
	"github.com/rmfbench/rmfbench/store"
)

// A builder makes the task of each of a plan's runs. It is safe for concurrent use.
type builder struct {
	*Sweep
	ctx       context.Context
	plan      *experiments.Plan
	reference network.Backend
	loaded    map[string]*datasets.Dataset
	began     time.Time

	splits   memo[*data]         // by dataset and, with resplit, seed
	programs memo[*outside.Code] // by name
	flops    memo[float64]       // for each of train.steps, by shapeOf
	code     memo[string]        // fingerprints, likewise
}

// A memo computes each key's value once, however many goroutines ask.
type memo[V any] struct{ known sync.Map }

func (m *memo[V]) get(key any, compute func() (V, error)) (V, error) {
	once, _ := m.known.LoadOrStore(key, sync.OnceValues(compute))
	return once.(func() (V, error))()
}

// concurrently maps items to results. Its error is the first in their order, not the quickest.
func concurrently[In, Out any](items []In, f func(In) (Out, error)) ([]Out, error) {
	results, failures := make([]Out, len(items)), make([]error, len(items))
	var group errgroup.Group
	group.SetLimit(4 * everyCore()) // some wait for a download or a memo
	for i, item := range items {
		group.Go(func() error { results[i], failures[i] = f(item); return nil })
	}
	_ = group.Wait()
	return results, cmp.Or(failures...)
}

func (s *Sweep) build(ctx context.Context, plan *experiments.Plan) (err error) {
	b := &builder{Sweep: s, ctx: ctx, plan: plan, began: time.Now()}
	if b.reference, err = engines.Find("cpu-portable"); err != nil {
		return err
	}
	if err := b.loadData(); err != nil {
		return err
	}
	tasks, err := concurrently(plan.Runs, b.task)
	if err == nil {
		s.arrange(plan.Runs, tasks)
		s.enterTeachers()
	}
	return err
}

// arrange gives each run its place and entry. Runs with the same model share a task.
func (s *Sweep) arrange(runs []experiments.Run, tasks []*task) {
	byKey, units, contests := map[string]*task{}, map[any]int{}, map[[3]string]*contest{}
	shared := func(t *task) *task {
		byKey[t.Key] = cmp.Or(byKey[t.Key], t)
		return byKey[t.Key]
	}
	for i, run := range runs {
		t := shared(tasks[i])
		if t.teacher != nil {
			t.teacher = shared(t.teacher)
		}
		if !slices.Contains(s.data, t.data) {
			s.data = append(s.data, t.data)
		}
		t.name, t.competes, t.trial = nameOf(run), run.Competes(), run.Trial // it may have begun as a teacher
		at, entry := place{task: t, run: run}, t.ask(evaluationsOf(run, t.hasLikelihood())...)
		entry.Row, entry.Variant, entry.Trial, entry.Tuned = run.Row, run.Variant, run.Trial, run.Tuned
		var unit any = cmp.Or(t.teacher, t)
		if run.Trial || run.Tuned {
			cell := [3]string{run.Method, run.Dataset, run.Row}
			if contests[cell] == nil {
				contests[cell] = &contest{paper: t.data.Paper}
				s.contests = append(s.contests, contests[cell])
			}
			at.contest, unit = contests[cell], contests[cell]
		}
		if run.Trial {
			at.contest.trials = append(at.contest.trials, entry)
		}
		if _, known := units[unit]; !known {
			units[unit] = len(units)
		}
		at.unit = units[unit]
		s.places, s.Record.Entries = append(s.places, at), append(s.Record.Entries, entry)
	}
}

// enterTeachers adds an entry for each teacher that the plan does not ask for itself.
func (s *Sweep) enterTeachers() {
	entered := map[*task]bool{}
	for _, at := range s.places {
		entered[at.task] = entered[at.task] || !at.run.Tuned
	}
	for _, tuned := range []bool{false, true} {
		for _, at := range s.places {
			if t := at.teacher; t != nil && !entered[t] && at.run.Tuned == tuned {
				entry := t.ask(oneStepVal)
				entry.Teacher, entry.Tuned, entered[t] = true, tuned, true
				s.Record.Entries = append(s.Record.Entries, entry)
			}
		}
	}
}

// ask adds evaluations to those of the task, and returns an entry that asks for them.
func (t *task) ask(evaluations ...metric.Evaluation) store.Entry {
	for _, e := range evaluations {
		if !slices.Contains(t.evaluations, e) {
			t.evaluations = append(t.evaluations, e)
		}
	}
	return store.Entry{Run: t.Key, Method: t.Method, Dataset: t.Dataset, Seed: t.Seed, Data: t.Data, Label: t.label, Evaluations: namesOf(evaluations...)}
}

func (b *builder) task(run experiments.Run) (_ *task, err error) {
	t := &task{name: nameOf(run)}
	if t.data, err = b.split(run); err != nil {
		return nil, err
	}
	t.Identity = store.Identity{Method: run.Method, Dataset: run.Dataset, Seed: run.Seed, Data: t.data.record.Key, Scorer: b.Record.Scorer}
	fill := b.fillMethod
	if run.Settings.Definition == nil {
		fill = b.fillProgram
	}
	decisive, err := fill(t, run)
	t.Key = hashOf(t.Method, t.Data, t.Seed, t.Code, decisive)
	return t, err
}

func nameOf(run experiments.Run) string {
	which := fmt.Sprint("seed ", run.Seed)
	if run.Trial {
		which = "trial"
	}
	parts := []string{run.Method + " on " + run.Dataset, which, run.Row, run.Variant}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}
