package summary

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/internal/selection"
	"github.com/rmfbench/rmfbench/store"
)

// Load reads a sweep's runs, and the outside runs that were scored on the same
// data by the same scorer.
func Load(st *store.Store, sweep store.Sweep) (*Summary, error) {
	runs, err := st.SweepRuns(sweep)
	if err != nil {
		return nil, err
	}
	s := &Summary{Sweep: sweep, Runs: runs, store: st}
	type place struct{ method, row, dataset string }
	var order []place
	rivals := map[place][]store.Entry{}
	splits := map[string][]string{} // of each dataset's reported runs
	for _, e := range sweep.Entries {
		if run := runs[e.Run]; run.Status == store.Done && !run.Has(e.Evaluations) {
			run.Status = ""
			runs[e.Run] = run
		}
		if e.Teacher {
			continue
		}
		p := place{e.Method, e.Row, e.Dataset}
		if rivals[p] = append(rivals[p], e); len(rivals[p]) == 1 {
			order = append(order, p)
		}
		if !e.Trial && !slices.Contains(splits[e.Dataset], e.Data) {
			splits[e.Dataset] = append(splits[e.Dataset], e.Data)
		}
	}
	for _, p := range order {
		d, known := s.Dataset(p.dataset)
		if !known {
			if d, err = st.Data(append(splits[p.dataset], rivals[p][0].Data)[0]); err != nil {
				return nil, err
			}
			s.Data = append(s.Data, d)
		}
		s.Cells = append(s.Cells, s.decide(d, rivals[p]))
	}
	s.count()
	err = s.addOutside(splits)
	for i, c := range s.Cells {
		s.Cells[i].nfes, s.Cells[i].work = c.findNFEs(), c.findWork()
	}
	return s, err
}

// decide makes the cell of one row's entries on a dataset, with a winner for each evaluation.
func (s *Summary) decide(d store.Data, entries []store.Entry) Cell {
	competing := slices.DeleteFunc(slices.Clone(entries), func(e store.Entry) bool { return e.Tuned })
	if len(competing) == 0 {
		competing = entries
	}
	variants, candidates := selection.Variants(competing, s.Runs)
	first := competing[0]
	winners := map[metric.Evaluation]Cell{}
	for _, evaluation := range selection.Evaluations(entries) {
		best, by := selection.Rule{Select: s.Sweep.Select, Paper: d.Paper}.Best(evaluation, candidates)
		c := Cell{
			Method: first.Method, Row: first.Row, Name: cmp.Or(first.Label, first.Method), Dataset: d.Name, Data: d,
			Variant: variants[best], ChosenBy: by, Variants: len(variants), Tuned: first.Trial, winners: winners,
		}
		var rest Cell
		for _, e := range entries {
			if !e.Trial && e.Variant == c.Variant {
				c.add(s.Runs[e.Run])
			} else if !e.Tuned {
				rest.add(s.Runs[e.Run])
			}
		}
		c.RivalsDiverged, c.RivalsMissing = len(rest.Diverged), rest.Missing
		winners[evaluation] = c
	}
	return winners[metric.Evaluation{NFE: 1}]
}

func (c *Cell) add(run store.Run) {
	insert := func(runs []store.Run) []store.Run {
		i, _ := slices.BinarySearchFunc(runs, run.Seed, func(r store.Run, seed int64) int { return cmp.Compare(r.Seed, seed) })
		return slices.Insert(runs, i, run)
	}
	switch run.Status {
	case store.Done:
		c.Done = insert(c.Done)
	case store.Diverged:
		c.Diverged = insert(c.Diverged)
	default:
		c.Missing++
	}
}

// count finds the entries that the sweep needs, which leaves out the reported seeds
// of the trials that have not won and the teachers that only those start from.
func (s *Summary) count() {
	type setting struct{ method, row, dataset, variant string }
	won := map[setting]bool{}
	for _, c := range s.Cells {
		for _, w := range c.winners {
			won[setting{w.Method, w.Row, w.Dataset, w.Variant}] = true
		}
	}
	counted := map[string]bool{}
	for _, e := range s.Sweep.Entries {
		run := s.Runs[e.Run]
		if e.Tuned && (e.Teacher && run.ID == 0 || !e.Teacher && !won[setting{e.Method, e.Row, e.Dataset, e.Variant}]) {
			continue
		}
		if s.Entries = append(s.Entries, e); counted[e.Run] {
			continue
		}
		counted[e.Run] = true
		if s.Planned++; run.Status.IsResult() {
			s.Results = append(s.Results, run)
		} else {
			s.Missing++
		}
	}
}

// addOutside makes a cell of each name's samples on each dataset, from the latest run of each seed.
func (s *Summary) addOutside(splits map[string][]string) error {
	stored, err := s.store.Runs(store.Filter{Outside: true})
	if err != nil || len(stored) == 0 {
		return err
	}
	slices.SortFunc(stored, func(a, b store.Run) int { return cmp.Or(a.Finished.Compare(b.Finished), cmp.Compare(a.ID, b.ID)) })
	var keys []string
	for _, run := range stored {
		keys = append(keys, run.Key)
	}
	scored, err := s.store.LookupAt(keys, s.Sweep.Scorer)
	if err != nil {
		return err
	}
	for _, d := range s.Data {
		latest := map[string]map[int64]store.Run{}
		var stale []string
		for _, key := range keys {
			run := scored[key]
			if !slices.Contains(splits[d.Name], run.Data) || !run.Status.IsResult() {
				continue
			} else if run.Status == store.Done && len(run.Metrics) == 0 {
				stale = append(stale, run.Method)
				continue
			} else if latest[run.Method] == nil {
				latest[run.Method] = map[int64]store.Run{}
			}
			latest[run.Method][run.Seed] = run
		}
		for _, name := range slices.Sorted(maps.Keys(latest)) {
			c := Cell{Method: name, Name: name, Dataset: d.Name, Data: d, Variants: 1, Outside: true}
			for _, run := range latest[name] {
				c.add(run)
			}
			s.Cells = append(s.Cells, c)
		}
		for _, name := range stale {
			if latest[name] == nil && !slices.Contains(s.Stale, name) {
				s.Stale = append(s.Stale, name)
			}
		}
	}
	return nil
}
