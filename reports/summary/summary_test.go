package summary_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
	"github.com/rmfbench/rmfbench/store/storetest"
)

func load(t *testing.T, st *store.Store, spec storetest.Spec) *summary.Summary {
	t.Helper()
	s, err := summary.Load(st, storetest.Fill(t, st, spec))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestGridIsDecidedOnValidationAlone(t *testing.T) {
	// "b" validates best but tests worst, and "c" comes second on validation.
	validation, test := map[string]float64{"a": 3, "b": 1, "c": 2}, map[string]float64{"a": 1, "b": 3, "c": 2}
	for _, c := range []struct {
		status                  store.Status // of one of b's seeds
		want                    string
		diverged, missing, left int
	}{
		{store.Done, "b", 0, 0, 0}, {store.Diverged, "c", 1, 0, 0}, {store.Failed, "c", 0, 1, 1}, {"", "c", 0, 1, 1},
	} {
		s := load(t, storetest.Open(t), storetest.Spec{Methods: []string{"rmf"}, Variants: []string{"a", "b", "c"},
			Edit: func(e *store.Entry, r *store.Run, _ store.Curves) {
				r.Metrics["val_mmd"], r.Metrics["mmd"] = validation[e.Variant], test[e.Variant]
				if e.Variant == "b" && e.Seed == 1 {
					r.Status = c.status
				}
			}})
		got := s.Cells[0]
		if len(s.Cells) != 1 || got.Variant != c.want || got.Variants != 3 || got.Stat(metric.MMD) != (summary.Stat{Mean: test[c.want], N: 3}) ||
			got.RivalsDiverged != c.diverged || got.RivalsMissing != c.missing || s.Missing != c.left {
			t.Errorf("with a seed %q: chose %q with %v, rivals %d and %d, missing %d", c.status, got.Variant, got.Stat(metric.MMD), got.RivalsDiverged, got.RivalsMissing, s.Missing)
		}
	}
}

func TestRowsTeachersAndUnfinishedSeeds(t *testing.T) {
	s := load(t, storetest.Open(t), storetest.Spec{Rows: []string{"x=1", "x=2"}, Seeds: []int64{3, 2, 1, 0},
		Edit: func(e *store.Entry, r *store.Run, _ store.Curves) {
			e.Teacher = e.Method == "rfm"
			r.Status = []store.Status{store.Done, store.Done, store.Diverged, store.Interrupted}[e.Seed]
		}})
	if len(s.Cells) != 2 || s.Planned != 16 || s.Missing != 4 {
		t.Fatalf("%d cells, %d of %d missing", len(s.Cells), s.Missing, s.Planned)
	}
	if c := s.Cells[1]; c.Label() != "RMF (x=2)" || len(c.Done) != 2 || c.Done[0].Seed != 0 || len(c.Diverged) != 1 || c.Missing != 1 {
		t.Errorf("got %+v", c)
	}
}

func TestOutsideRunsJoinOnlyTheSameDataAndScorer(t *testing.T) {
	st := storetest.Open(t)
	for _, file := range []struct {
		variant, scorer, dataset string
		mmd                      float64
	}{{"old", storetest.Scorer, "volcano", 1}, {"new", storetest.Scorer, "volcano", 2}, {"x", "another", "volcano", 3}, {"y", storetest.Scorer, "fire", 4}} {
		storetest.Fill(t, st, storetest.Spec{Methods: []string{"rmf"}, Variants: []string{file.variant}, Seeds: []int64{0}, Datasets: []storetest.Dataset{{Name: file.dataset}},
			Edit: func(_ *store.Entry, r *store.Run, _ store.Curves) {
				r.Outside, r.Scorer, r.Metrics["mmd"] = true, file.scorer, file.mmd
				if file.scorer != storetest.Scorer {
					r.Method = "stale"
				}
			}})
	}
	s := load(t, st, storetest.Spec{Methods: []string{"rmf"}})
	if rows := s.Rows(); len(rows) != 2 || len(rows[0].Done) != 3 || !rows[1].Outside || !slices.Equal(rows[1].Values(metric.MMD), []float64{2}) {
		t.Errorf("got %+v", rows)
	}
	if !slices.Equal(s.Stale, []string{"stale"}) {
		t.Errorf("stale: %q", s.Stale)
	}
}

func TestChoosingSweeps(t *testing.T) {
	st := storetest.Open(t)
	if _, err := summary.Open(st, ""); !errors.Is(err, summary.ErrNone) {
		t.Errorf("an empty store gave %v", err)
	}
	storetest.Fill(t, st, storetest.Spec{Experiment: "sphere", Tables: []int{1}})
	storetest.Fill(t, st, storetest.Spec{Experiment: "sphere", Tables: []int{1}, Seeds: []int64{7}})
	storetest.Fill(t, st, storetest.Spec{Experiment: "conflict", Figures: []int{5}})
	for name, want := range map[string]int64{"": 3, "sphere": 2, "sphere~1": 1, "1": 1, "conflict": 3} {
		c, err := summary.Open(st, name)
		if err != nil {
			t.Fatal(err)
		}
		if s, err := c.Latest(func(*summary.Summary) bool { return true }); err != nil || s.Sweep.ID != want {
			t.Errorf("%q chose %v, %v; want sweep %d", name, s, err, want)
		}
	}
	for name, want := range map[string]string{"spher": `nearest is "sphere"`, "sphere~2": "oldest sweep is sphere~1", "9": "no sweep 9"} {
		if _, err := summary.Open(st, name); !fault.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", name, err)
		}
	}
}

func TestEachNFEAndTheNLLShowTheirOwnTrial(t *testing.T) {
	wins := map[string]string{"mmd": "a", "mmd_nfe8": "b", "nll": "c"}
	s := load(t, storetest.Open(t), storetest.Spec{Methods: []string{"rfm"}, Variants: []string{"loser", "a", "b", "c"}, Tuned: true, Resplit: true,
		Edit: func(e *store.Entry, r *store.Run, _ store.Curves) {
			r.Metrics = map[string]float64{}
			for name, winner := range wins {
				r.Metrics["val_"+name] = 2
				if e.Variant == winner && e.Trial || e.Variant != winner && e.Tuned { // only trials may decide
					r.Metrics["val_"+name] = 1
				}
				if e.Tuned {
					r.Metrics[name] = float64(e.Variant[0])
				}
			}
			if e.Tuned && e.Variant == "loser" {
				r.Status = ""
			}
		}})
	if len(s.Cells) != 1 || len(s.Data) != 1 || s.Planned != 4+3*3 || s.Missing != 0 {
		t.Fatalf("%d cells on %d datasets, %d of %d missing", len(s.Cells), len(s.Data), s.Missing, s.Planned)
	}
	for name, winner := range wins {
		m := metric.Parse(name)
		if c := s.Cells[0]; c.For(m).Variant != winner || c.For(m).ChosenBy != m.On(metric.Val) || c.Stat(m) != (summary.Stat{Mean: float64(winner[0]), N: 3}) {
			t.Errorf("%s shows %q, with %v", name, c.For(m).Variant, c.Stat(m))
		}
	}
}

func TestARunThatLacksAnEvaluationIsMissing(t *testing.T) {
	s := load(t, storetest.Open(t), storetest.Spec{Edit: func(e *store.Entry, _ *store.Run, _ store.Curves) {
		if e.Seed == 0 {
			e.Evaluations = []string{"test", "test_nfe4"}
		}
	}})
	if s.Missing != 2 || s.Cells[0].Missing != 1 {
		t.Errorf("%d missing, %d of them in the first cell", s.Missing, s.Cells[0].Missing)
	}
}

func TestAcrossDatasets(t *testing.T) {
	// "a" scores 1, 2 and 4 times the floor, "b" always 3, and "c" diverges once. The last dataset is blind.
	ratio := map[string]float64{"x": 1, "y": 2, "z": 4, "blind": 100}
	s := load(t, storetest.Open(t), storetest.Spec{Methods: []string{"a", "b", "c"}, Resplit: true,
		Datasets: []storetest.Dataset{{Name: "x"}, {Name: "y"}, {Name: "z"}, {Name: "blind"}},
		Edit: func(e *store.Entry, r *store.Run, _ store.Curves) {
			floor := 0.01 * float64(1+e.Seed)
			r.Metrics["mmd_floor"], r.Metrics["mmd"] = floor, 3*floor
			if e.Method == "a" {
				r.Metrics["mmd"] = ratio[e.Dataset] * floor
			}
			if e.Dataset == "blind" {
				r.Metrics["mmd_centre"] = floor
			} else if e.Method == "c" && e.Seed == 0 {
				r.Status = store.Diverged
			}
		}})
	rows, data := s.Across(metric.MMD)
	if len(rows) != 2 || len(data) != 3 {
		t.Fatalf("%d rows over %d datasets", len(rows), len(data))
	}
	// One draw in 27 takes the same dataset three times, which is past 2.5% at either end.
	if got := fmt.Sprintf("%.3f %.3f %.3f", rows[0].Rank, rows[0].Ratio, rows[1].Ratio); got != "{1.333 1.000 2.000} {2.000 1.000 4.000} {3.000 3.000 3.000}" {
		t.Errorf("got %s", got)
	}
}
