package sweep

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"sync/atomic"

	"github.com/rmfbench/rmfbench/bench/outside"
	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/methods"
	"github.com/rmfbench/rmfbench/methods/train"
	"github.com/rmfbench/rmfbench/store"
)

// A task is one run of the plan.
type task struct {
	store.Identity
	name     string // for progress lines
	data     *data
	score    experiments.Score
	job      train.Job            // unless there is a program
	program  *experiments.Program // an outside method
	teacher  *task
	group    int // numbers the runs that a shard takes together
	hardware string
	room     int // runs like it that the devices take at once; zero on the CPU
	threads  int

	steps    int
	stepCost float64      // in operations
	resumed  atomic.Int64 // the steps that earlier attempts took
	taken    atomic.Int64 // for progress, while it runs
}

// builder turns a plan's runs into tasks, each key once.
type builder struct {
	*Sweep
	plan   *experiments.Plan
	byKey  map[string]*task
	code   map[string]string // by method
	groups int
}

func (s *Sweep) addTasks(plan *experiments.Plan) error {
	b := builder{Sweep: s, plan: plan, byKey: map[string]*task{}, code: map[string]string{}}
	planned := map[string]bool{}
	for _, run := range plan.Runs {
		t, err := b.add(run)
		if err != nil {
			return err
		}
		planned[t.Key] = true
		entry := t.entry()
		entry.Row, entry.Variant = run.Row, run.Variant
		s.Record.Entries = append(s.Record.Entries, entry)
	}
	for _, t := range s.tasks {
		if !planned[t.Key] {
			entry := t.entry()
			entry.Teacher = true
			s.Record.Entries = append(s.Record.Entries, entry)
		}
	}
	return nil
}

func (t *task) entry() store.Entry {
	entry := store.Entry{Run: t.Key, Method: t.Method, Dataset: t.Dataset, Seed: t.Seed, Data: t.Data, Label: t.Method}
	if t.program == nil {
		entry.Label = t.job.Method.Label
	}
	return entry
}

func (b *builder) add(run experiments.Run) (*task, error) {
	t := &task{name: fmt.Sprintf("%s on %s, seed %d", run.Method, run.Dataset, run.Seed), score: run.Settings.Score, steps: 1, stepCost: 1}
	for _, setting := range []string{run.Row, run.Variant} {
		if setting != "" {
			t.name += ", " + setting
		}
	}
	for _, d := range b.data {
		if d.Name == run.Dataset {
			t.data = d
		}
	}
	t.Identity = store.Identity{
		Method: run.Method, Dataset: run.Dataset, Seed: run.Seed, Data: t.data.record.Key, Scorer: Scorer(),
	}
	fill := b.fillNetwork
	if _, ok := b.plan.Programs[run.Method]; ok {
		fill = b.fillProgram
	}
	if err := fill(t, run); err != nil {
		return nil, err
	}
	t.Key = hashOf(t.Identity)
	if known := b.byKey[t.Key]; known != nil {
		return known, nil
	}
	if t.group = b.groups; t.teacher != nil {
		t.group = t.teacher.group
	} else {
		b.groups++
	}
	b.byKey[t.Key] = t
	b.tasks = append(b.tasks, t)
	return t, nil
}

func (b *builder) fillProgram(t *task, run experiments.Run) (err error) {
	program := b.plan.Programs[run.Method]
	if b.code[run.Method] == "" {
		if err := outside.Check(program); err != nil {
			return err
		}
		b.code[run.Method], err = outside.Hash(program)
	}
	t.program, t.Code, t.Settings = &program, b.code[run.Method], map[string]any{}
	return err
}

func (b *builder) fillNetwork(t *task, run experiments.Run) error {
	method, err := methods.Find(run.Method)
	if err != nil {
		return err
	}
	if err := method.Check(t.data.Manifold, run.Settings.Options); err != nil {
		return err
	}
	if b.code[run.Method] == "" {
		b.code[run.Method] = embedded().forEngine(b.backend.Name).trainer(run.Method, methods.Keys())
	}
	t.Code, t.Settings = b.code[run.Method], run.Settings.Flat(run.Method)
	t.Settings["engine"] = b.backend.Name
	t.job = train.Job{
		Method: method, Options: run.Settings.Options, Settings: run.Settings.Train, Network: run.Settings.Network, Seed: run.Seed,
		Manifold: t.data.Manifold, Points: t.data.split.Train.Points, Labels: t.data.split.Train.Labels, Classes: len(t.data.Classes),
		Backend: b.backend, Threads: func() int { return t.threads },
	}
	t.steps, t.stepCost = t.job.Steps(), t.job.Operations()
	if method.Taught {
		if t.teacher, err = b.add(run.Teacher()); err == nil {
			t.Code = hashOf(t.Code, t.teacher.Code)
		}
	}
	return err
}

// hashOf hashes values by their JSON, in which a map's keys are sorted.
func hashOf(values ...any) string {
	text, err := json.Marshal(values)
	if err != nil {
		panic(err) // settings are checked to be finite
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}
