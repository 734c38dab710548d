package sweep

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rmfbench/rmfbench/bench/outside"
	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/network/engines"
	"github.com/rmfbench/rmfbench/store"
)

// builder turns a plan's runs into tasks, each key once.
type builder struct {
	*Sweep
	ctx       context.Context
	plan      *experiments.Plan
	reference network.Backend
	splits    *splits
	byKey     map[string]*task
	flops     map[string]float64 // for each of train.steps, by shapeOf
	code      map[string]string  // fingerprints, likewise
	programs  map[string]*outside.Code
	began     time.Time
}

func (s *Sweep) build(ctx context.Context, plan *experiments.Plan) (err error) {
	b := builder{
		Sweep: s, ctx: ctx, plan: plan, began: time.Now(),
		byKey: map[string]*task{}, flops: map[string]float64{}, code: map[string]string{}, programs: map[string]*outside.Code{},
	}
	if b.reference, err = engines.Find("cpu-portable"); err != nil {
		return err
	}
	if b.splits, err = loadData(ctx, plan, s.options); err != nil {
		return err
	}
	units, contests := map[any]int{}, map[[3]string]*contest{}
	for _, run := range plan.Runs {
		t, asked, err := b.add(run, false)
		if err != nil {
			return err
		}
		at := place{task: t, run: run}
		entry := t.entry(asked)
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
	s.data = b.splits.dealt
	s.enterTeachers()
	return nil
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
				entry := t.entry(oneStepValidation)
				entry.Teacher, entry.Tuned, entered[t] = true, tuned, true
				s.Record.Entries = append(s.Record.Entries, entry)
			}
		}
	}
}

func (t *task) entry(asked []metric.Evaluation) store.Entry {
	return store.Entry{Run: t.Key, Method: t.Method, Dataset: t.Dataset, Seed: t.Seed, Data: t.Data, Label: t.label, Evaluations: namesOf(asked)}
}

// add returns the run's task, and the evaluations that this run asks of it.
func (b *builder) add(run experiments.Run, teaches bool) (_ *task, asked []metric.Evaluation, err error) {
	t := &task{name: nameOf(run), competes: run.Variant != "" && !run.Tuned}
	if t.data, err = b.splits.of(run); err != nil {
		return nil, nil, err
	}
	t.Identity = store.Identity{Method: run.Method, Dataset: run.Dataset, Seed: run.Seed, Data: t.data.record.Key, Scorer: b.Record.Scorer}
	fill := b.fillMethod
	if run.Settings.Definition == nil {
		fill = b.fillProgram
	}
	decisive, err := fill(t, run)
	if err != nil {
		return nil, nil, err
	}
	t.Key = hashOf(t.Method, t.Data, t.Seed, t.Code, decisive)
	t = cmp.Or(b.byKey[t.Key], t)
	b.byKey[t.Key] = t
	if asked = oneStepValidation; !teaches {
		asked = evaluationsOf(run, t.hasLikelihood())
	}
	for _, e := range asked {
		if !slices.Contains(t.evaluations, e) {
			t.evaluations = append(t.evaluations, e)
		}
	}
	return t, asked, nil
}

func nameOf(run experiments.Run) string {
	which := fmt.Sprint("seed ", run.Seed)
	if run.Trial {
		which = "trial"
	}
	parts := []string{run.Method + " on " + run.Dataset, which, run.Row, run.Variant}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}
