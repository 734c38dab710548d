package sweep

import (
	"context"
	"fmt"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/internal/selection"
	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/store"
)

// A contest is the trials of one method and table row on one dataset.
type contest struct {
	trials []store.Entry
	paper  bool
}

// winners returns the variants that win each contest whose trials all have their result.
func (s *Sweep) winners(stored map[string]store.Run) map[*contest][]string {
	winners := map[*contest][]string{}
	for _, c := range s.contests {
		open := func(e store.Entry) bool { return !settled(stored[e.Run], e.Evaluations) }
		if !slices.ContainsFunc(c.trials, open) {
			winners[c] = selection.Winners(s.Record.Select, c.paper, c.trials, stored)
		}
	}
	return winners
}

// runWinners follows the trials with the runs that they have chosen.
func (s *Sweep) runWinners(ctx context.Context, st *store.Store, before backlog, shown *progress) error {
	left, err := s.survey(st, s.options.Shard)
	if err != nil {
		return err
	}
	todo := slices.DeleteFunc(left.todo, func(t *task) bool { return slices.Contains(before.todo, t) }) // those failed
	room, err := s.provision(todo)
	if err != nil {
		return err
	}
	shown.replace(before.later, todo)
	if len(left.later) > 0 {
		shown.say(fmt.Sprintf("No setting is chosen while one of its rivals has failed, so %s must wait.", words.Count(len(left.later), "run")))
	}
	return s.dispatch(ctx, st, todo, room, shown)
}

// Chosen returns, for each method and dataset with several settings, the run whose
// settings are best on validation for one kind of evaluation.
func (s *Sweep) Chosen(st *store.Store, e metric.Evaluation) (chosen []experiments.Run, err error) {
	stored, err := st.LookupAt(s.Keys(Shard{}), s.Record.Scorer)
	if err != nil {
		return nil, err
	}
	var order [][2]string
	rivals := map[[2]string][]int{} // indices of places and of their entries
	for i, at := range s.places {
		if !at.run.Competes() {
			continue
		}
		cell := [2]string{at.Method, at.Dataset}
		if rivals[cell] == nil {
			order = append(order, cell)
		} else if at.run.Row != s.places[rivals[cell][0]].run.Row {
			return nil, fault.Input("%s has a winner for each row, and a file can hold one; pick the row with --set, as in --set %s", at.Method, at.run.Row)
		}
		if !at.complete(stored[at.Key]) {
			return nil, fault.Input("%s has no result yet; first run: %s --db %s", at.name, s.Record.Command, shellescape.Quote(st.Path()))
		}
		rivals[cell] = append(rivals[cell], i)
	}
	for _, cell := range order {
		var entries []store.Entry
		for _, i := range rivals[cell] {
			entries = append(entries, s.Record.Entries[i])
		}
		variants, candidates := selection.Variants(entries, stored)
		rule, by := selection.Rule{Select: s.Record.Select, Paper: s.places[rivals[cell][0]].data.Paper}, e
		if !slices.Contains(selection.Evaluations(entries), e) { // as for a method that has no NLL
			by = oneStepTest
		}
		best, _ := rule.Best(by, candidates)
		i := slices.IndexFunc(entries, func(entry store.Entry) bool { return entry.Variant == variants[best] })
		chosen = append(chosen, s.places[rivals[cell][i]].run)
	}
	return chosen, nil
}
