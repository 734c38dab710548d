package sweep

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/store"
)

// survey returns the shard's runs that lack a result, and says what is reused and
// why the rest must run. It fails if this machine cannot run them. A nil store has nothing.
func (s *Sweep) survey(st *store.Store) ([]*task, error) {
	tasks := s.shard(s.options.Shard)
	stored := map[string]store.Run{}
	if st != nil {
		var err error
		if stored, err = st.Lookup(s.Keys(s.options.Shard)); err != nil {
			return nil, err
		}
	}
	todo := slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool { return stored[t.Key].Status.IsResult() })
	if err := s.equip(todo); err != nil {
		return nil, err
	}
	earlier, err := s.earlierRuns(st, todo)
	if err != nil {
		return nil, err
	}
	var reasons []string
	counts := map[string]int{}
	for _, t := range todo {
		reason := t.reason(stored[t.Key], earlier[t.place()])
		if counts[reason]++; counts[reason] == 1 {
			reasons = append(reasons, reason)
		}
	}
	name := s.Record.Experiment
	if shard := s.options.Shard; shard.Count > 0 {
		name += fmt.Sprintf(", shard %d/%d", shard.Index, shard.Count)
	}
	fmt.Fprintf(s.options.Log, "%s: %d planned, %d reused, %d to run\n", name, len(tasks), len(tasks)-len(todo), len(todo))
	if len(reasons) > 1 || len(reasons) == 1 && reasons[0] != "new" {
		for _, reason := range reasons {
			fmt.Fprintf(s.options.Log, "%6d %s\n", counts[reason], reason)
		}
	}
	return todo, nil
}

// A place is what a changed run has in common with the one that it replaces.
type place struct {
	method, dataset string
	seed            int64
}

func (t *task) place() place { return place{t.Method, t.Dataset, t.Seed} }

// earlierRuns finds this experiment's results that the plan no longer asks for.
func (s *Sweep) earlierRuns(st *store.Store, todo []*task) (map[place][]store.Run, error) {
	earlier := map[place][]store.Run{}
	if st == nil || len(todo) == 0 {
		return earlier, nil
	}
	planned := map[string]bool{}
	for _, t := range s.tasks {
		planned[t.Key] = true
	}
	runs, err := st.Runs(store.Filter{Experiments: []string{s.Record.Experiment}})
	for _, run := range runs {
		if at := (place{run.Method, run.Dataset, run.Seed}); run.Status.IsResult() && !planned[run.Key] {
			earlier[at] = append(earlier[at], run)
		}
	}
	return earlier, err
}

// reason says why the task must run, given its own record, if any, and the earlier
// results in its place. Of those it takes the latest that differs least.
func (t *task) reason(own store.Run, earlier []store.Run) string {
	switch own.Status {
	case store.Interrupted:
		return "interrupted, to be continued"
	case store.Failed:
		return "failed, to be tried again"
	case store.Running:
		return "running in another process"
	}
	var least []string
	var latest store.Run
	for _, run := range earlier {
		changes := t.changesSince(run.Identity)
		if least == nil || len(changes) < len(least) || len(changes) == len(least) && run.Finished.After(latest.Finished) {
			least, latest = changes, run
		}
	}
	if least == nil {
		return "new"
	}
	return "redone: " + strings.Join(least, "; ")
}

func (t *task) changesSince(old store.Identity) []string {
	var changes []string
	if old.Data != t.Data {
		changes = append(changes, "the data or split of "+t.Dataset+" changed")
	}
	if old.Code != t.Code {
		changes = append(changes, "the code of "+t.Method+" changed")
	}
	if old.Scorer != t.Scorer {
		changes = append(changes, "the scoring code changed")
	}
	for _, key := range slices.Sorted(maps.Keys(t.Settings)) {
		if was, had := old.Settings[key]; had && !reflect.DeepEqual(was, t.Settings[key]) {
			changes = append(changes, fmt.Sprintf("%s changed from %v to %v", key, was, t.Settings[key]))
		} else if !had {
			changes = append(changes, key+" is a new setting")
		}
	}
	return changes
}
