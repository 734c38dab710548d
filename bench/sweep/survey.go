package sweep

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/store"
)

// A backlog is what a shard still lacks.
type backlog struct {
	planned int
	todo    []*task
	// later stands in for the winners of trials that have yet to end, to estimate their cost.
	later  []*task
	stored map[string]store.Run
}

func (b backlog) all() []*task { return slices.Concat(b.todo, b.later) }

// survey compares a shard with the store. A nil store has nothing.
func (s *Sweep) survey(st *store.Store, shard Shard) (left backlog, err error) {
	if st != nil {
		if left.stored, err = st.LookupAt(s.Keys(shard), s.Record.Scorer); err != nil {
			return left, err
		}
	}
	winners := s.winners(left.stored)
	wanted := s.tasks(shard, func(at place) bool { return !at.run.Tuned || slices.Contains(winners[at.contest], at.run.Variant) })
	left.later = s.tasks(shard, func(at place) bool {
		return at.run.Tuned && winners[at.contest] == nil && at.run.Variant == at.contest.trials[0].Variant
	})
	left.planned = len(wanted) + len(left.later)
	left.todo = slices.DeleteFunc(wanted, func(t *task) bool { return t.complete(left.stored[t.Key]) })
	for _, t := range left.todo {
		t.weigh(left.stored[t.Key])
	}
	for _, t := range left.later {
		t.weigh(store.Run{})
	}
	s.weighReferences(st, left.all())
	return left, nil
}

// Lacking lists the runs of a shard that still need training or an evaluation. Until
// its trials have ended, a tuned method's default settings stand in for its winners.
func (s *Sweep) Lacking(st *store.Store, shard Shard) ([]string, error) {
	left, err := s.survey(st, shard)
	return keysOf(left.all()), err
}

// announce says what is reused, and why the rest must run.
func (s *Sweep) announce(st *store.Store, left backlog) error {
	earlier, err := s.earlierRuns(st, left.todo)
	if err != nil {
		return err
	}
	var reasons []string
	counts := map[string]int{}
	for i, t := range left.all() {
		reason := "with the settings that win the trials"
		if i < len(left.todo) {
			reason = t.reason(left.stored[t.Key], earlier[t.slot()])
		}
		if counts[reason]++; counts[reason] == 1 {
			reasons = append(reasons, reason)
		}
	}
	name, todo := s.Record.Experiment, len(left.all())
	if shard := s.options.Shard; shard.Count > 0 {
		name += fmt.Sprintf(", shard %d/%d", shard.Index, shard.Count)
	}
	fmt.Fprintf(s.options.Log, "%s: %d planned, %d reused, %d to run\n", name, left.planned, left.planned-todo, todo)
	if len(reasons) > 1 || len(reasons) == 1 && reasons[0] != "new" {
		const most = 12
		for _, reason := range reasons[:min(most, len(reasons))] {
			fmt.Fprintf(s.options.Log, "%6d %s\n", counts[reason], reason)
			todo -= counts[reason]
		}
		if todo > 0 {
			fmt.Fprintf(s.options.Log, "%6d for other reasons\n", todo)
		}
	}
	return nil
}

// A slot is what a changed run has in common with the one that it replaces.
type slot struct {
	method, dataset string
	seed            int64
}

func (t *task) slot() slot { return slot{t.Method, t.Dataset, t.Seed} }

// earlierRuns finds this experiment's results that the plan no longer asks for, the latest first.
func (s *Sweep) earlierRuns(st *store.Store, todo []*task) (map[slot][]store.Run, error) {
	const most = 64 // in a slot, since each is compared with every new run there
	earlier := map[slot][]store.Run{}
	if st == nil || len(todo) == 0 {
		return earlier, nil
	}
	planned := map[string]bool{}
	for _, entry := range s.Record.Entries {
		planned[entry.Run] = true
	}
	runs, err := st.Runs(store.Filter{Experiments: []string{s.Record.Experiment}})
	var keys memo[string] // of the earlier splits, as they would be now
	for _, run := range slices.Backward(runs) {
		run.Data, _ = keys.get(run.Data, func() (string, error) {
			if i := slices.IndexFunc(s.data, func(d *data) bool { return d.Name == run.Dataset && d.wasStoredAs(st, run.Data) }); i >= 0 {
				return s.data[i].record.Key, nil
			}
			return run.Data, nil
		})
		if at := (slot{run.Method, run.Dataset, run.Seed}); run.Status.IsResult() && !planned[run.Key] && len(earlier[at]) < most {
			earlier[at] = append(earlier[at], run)
		}
	}
	return earlier, err
}

// reason says why the task must run, given its own record, if any, and the earlier
// results in its slot. Of those it takes the latest that differs least.
func (t *task) reason(own store.Run, earlier []store.Run) string {
	switch own.Status {
	case store.Done:
		return "trained already, to be scored"
	case store.Interrupted:
		return "interrupted, to be continued"
	case store.Failed:
		return "failed, to be tried again"
	case store.Running:
		return "running in another process"
	}
	var least []string
	for _, run := range earlier {
		if changes := t.changesSince(run.Identity); least == nil || len(changes) < len(least) {
			least = changes
		}
	}
	switch {
	case least == nil:
		return "new"
	case t.program != nil && t.program.distrusted:
		return "redone: a check trusts no earlier result of an outside program"
	}
	return "redone: " + strings.Join(least, "; ")
}

func (t *task) changesSince(old store.Identity) (changes []string) {
	if old.Data != t.Data {
		changes = append(changes, "the data or split of "+t.Dataset+" changed")
	}
	for key, is := range t.Settings {
		if was, had := old.Settings[key]; had && !reflect.DeepEqual(was, is) {
			changes = append(changes, fmt.Sprintf("%s changed from %v to %v", key, was, is))
		}
	}
	if slices.Sort(changes); changes == nil { // settings change the fingerprint too, so only now is the code to blame
		changes = []string{"the code of " + t.Method + " changed"}
	}
	return changes
}
