package summary

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"

	"github.com/rmfbench/rmfbench/store"
)

// A Summary is what a sweep has measured so far.
type Summary struct {
	Sweep store.Sweep
	Data  []store.Data // in the plan's order
	Cells []Cell       // likewise, then those of samples made elsewhere
	// Planned counts the sweep's runs, and Missing those without a result.
	Planned, Missing int
	// Results are its other runs, with the teachers and every setting of a grid.
	Results []store.Run
	// Stale names the outside samples of its data that only another scorer has scored.
	Stale []string
}

// Load reads a sweep's runs, and the outside runs that were scored on the same
// data by the same scorer.
func Load(st *store.Store, sweep store.Sweep) (*Summary, error) {
	var keys []string
	var data []store.Data
	seen := map[string]bool{}
	for _, e := range sweep.Entries {
		keys = append(keys, e.Run)
		if !seen[e.Data] {
			seen[e.Data] = true
			d, err := st.Data(e.Data)
			if err != nil {
				return nil, err
			}
			data = append(data, d)
		}
	}
	runs, err := st.Lookup(keys)
	if err != nil {
		return nil, err
	}
	outside, err := st.Runs(store.Filter{Outside: true})
	if err != nil {
		return nil, err
	}
	return New(sweep, data, runs, outside), nil
}

// New is Load for records in hand. The sweep's runs are given by key.
func New(sweep store.Sweep, data []store.Data, runs map[string]store.Run, outside []store.Run) *Summary {
	s := &Summary{Sweep: sweep, Data: data}
	type place struct{ method, row, dataset string }
	var order []place
	rivals := map[place][]Cell{}
	planned := map[string]bool{}
	for _, e := range sweep.Entries {
		run := runs[e.Run]
		if !planned[e.Run] {
			planned[e.Run] = true
			s.Planned++
			if run.Status.IsResult() {
				s.Results = append(s.Results, run)
			} else {
				s.Missing++
			}
		}
		if e.Teacher {
			continue
		}
		p := place{e.Method, e.Row, e.Dataset}
		if rivals[p] == nil {
			order = append(order, p)
		}
		i := slices.IndexFunc(rivals[p], func(c Cell) bool { return c.Variant == e.Variant })
		if i < 0 {
			i = len(rivals[p])
			rivals[p] = append(rivals[p], Cell{Method: e.Method, Row: e.Row, Label: label(e), Dataset: e.Dataset, Data: e.Data, Variant: e.Variant})
		}
		rivals[p][i].add(run)
	}
	for _, p := range order {
		s.Cells = append(s.Cells, decide(rivals[p], s.Selector()))
	}
	s.Cells = append(s.Cells, outsideCells(data, runs, outside)...)
	for _, run := range outside {
		_, shown := s.At(Cell{Method: run.Method, Outside: true}, run.Dataset)
		ours := slices.ContainsFunc(s.Results, func(r store.Run) bool { return r.Data == run.Data })
		if ours && !shown && run.Status.IsResult() && !slices.Contains(s.Stale, run.Method) {
			s.Stale = append(s.Stale, run.Method)
		}
	}
	for _, c := range s.Cells {
		bySeed := func(a, b store.Run) int { return cmp.Compare(a.Seed, b.Seed) }
		slices.SortFunc(c.Done, bySeed)
		slices.SortFunc(c.Diverged, bySeed)
	}
	return s
}

// section matches the "distill." of "distill.cmt=0.5", which a label can do without.
var section = regexp.MustCompile(`(^|, )[a-z]+\.`)

func label(e store.Entry) string {
	if e.Row == "" {
		return cmp.Or(e.Label, e.Method)
	}
	return cmp.Or(e.Label, e.Method) + " (" + section.ReplaceAllString(e.Row, "$1") + ")"
}

func (c *Cell) add(run store.Run) {
	switch run.Status {
	case store.Done:
		c.Done = append(c.Done, run)
	case store.Diverged:
		c.Diverged = append(c.Diverged, run)
	default:
		c.Missing++
	}
}

// decide picks a grid's setting without looking at a test score. More finished
// seeds come first, so that no setting wins by the absence of its worst; then
// fewer diverged ones; then the lower mean validation score; then the plan's order.
func decide(rivals []Cell, metric string) Cell {
	score := func(c Cell) float64 {
		if s := c.Stat(metric); s.Finite() && s.N == len(c.Done) {
			return s.Mean
		}
		return math.Inf(1)
	}
	winner := slices.MinFunc(rivals, func(a, b Cell) int {
		return cmp.Or(cmp.Compare(len(b.Done), len(a.Done)), cmp.Compare(len(a.Diverged), len(b.Diverged)), cmp.Compare(score(a), score(b)))
	})
	winner.Variants = len(rivals)
	for _, c := range rivals {
		if c.Variant != winner.Variant {
			winner.RivalsDiverged += len(c.Diverged)
			winner.RivalsMissing += c.Missing
		}
	}
	return winner
}

// outsideCells keeps the latest result of each name, dataset and seed, among
// those that share a split and a scorer with one of the sweep's runs.
func outsideCells(data []store.Data, runs map[string]store.Run, outside []store.Run) (cells []Cell) {
	type judge struct{ data, scorer string }
	judges := map[judge]bool{}
	for _, run := range runs {
		judges[judge{run.Data, run.Scorer}] = true
	}
	outside = slices.SortedFunc(slices.Values(outside), func(a, b store.Run) int {
		return cmp.Or(a.Finished.Compare(b.Finished), cmp.Compare(a.ID, b.ID))
	})
	for _, d := range data {
		latest := map[string]map[int64]store.Run{}
		for _, run := range outside {
			if run.Data != d.Key || !judges[judge{run.Data, run.Scorer}] || !run.Status.IsResult() {
				continue
			}
			if latest[run.Method] == nil {
				latest[run.Method] = map[int64]store.Run{}
			}
			latest[run.Method][run.Seed] = run
		}
		for _, name := range slices.Sorted(maps.Keys(latest)) {
			c := Cell{Method: name, Label: name, Dataset: d.Name, Data: d.Key, Variants: 1, Outside: true}
			for _, run := range latest[name] {
				c.add(run)
			}
			cells = append(cells, c)
		}
	}
	return cells
}

// Name says which sweep this is, in words that --experiment takes too.
func (s *Summary) Name() string { return fmt.Sprintf("sweep %d (%s)", s.Sweep.ID, s.Sweep.Experiment) }

// Selector names the validation metric that decides the sweep's grids.
func (s *Summary) Selector() string { return "val_" + cmp.Or(s.Sweep.Select, "mmd") }

// Rows returns the first cell of each row, in order.
func (s *Summary) Rows() []Cell {
	var rows []Cell
	for _, c := range s.Cells {
		if !slices.ContainsFunc(rows, c.SameRow) {
			rows = append(rows, c)
		}
	}
	return rows
}

// At returns the cell that shares a row with another, on a dataset.
func (s *Summary) At(row Cell, dataset string) (Cell, bool) {
	for _, c := range s.Cells {
		if c.Dataset == dataset && c.SameRow(row) {
			return c, true
		}
	}
	return Cell{}, false
}

// Has reports whether any finished run has a metric.
func (s *Summary) Has(metric string) bool {
	return slices.ContainsFunc(s.Cells, func(c Cell) bool { return len(c.Values(metric)) > 0 })
}

// Metrics lists the names of the finished runs' metrics, sorted.
func (s *Summary) Metrics() []string {
	names := map[string]bool{}
	for _, c := range s.Cells {
		for _, run := range c.Done {
			for name := range run.Metrics {
				names[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// Reference returns a metric that is the same for all runs on a dataset, such as "mmd_floor".
func (s *Summary) Reference(dataset, metric string) (float64, bool) {
	for _, c := range s.Cells {
		if c.Dataset != dataset {
			continue
		}
		if values := c.Values(metric); len(values) > 0 {
			return values[0], true
		}
	}
	return 0, false
}

// Only narrows a summary to some of its cells, and the datasets that keep one.
func (s *Summary) Only(keep func(Cell, store.Data) bool) *Summary {
	part := *s
	part.Data, part.Cells = nil, nil
	for _, d := range s.Data {
		before := len(part.Cells)
		for _, c := range s.Cells {
			if c.Dataset == d.Name && keep(c, d) {
				part.Cells = append(part.Cells, c)
			}
		}
		if len(part.Cells) > before {
			part.Data = append(part.Data, d)
		}
	}
	return &part
}
