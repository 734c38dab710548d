package summary_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/stream"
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
		if len(s.Cells) != 1 || got.Variant != c.want || got.Variants != 3 || got.Stat("mmd") != (summary.Stat{Mean: test[c.want], N: 3}) ||
			got.RivalsDiverged != c.diverged || got.RivalsMissing != c.missing || s.Missing != c.left {
			t.Errorf("with a seed %q: chose %q with %v, rivals %d and %d, missing %d", c.status, got.Variant, got.Stat("mmd"), got.RivalsDiverged, got.RivalsMissing, s.Missing)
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
	if c := s.Cells[1]; c.Label != "RMF (x=2)" || len(c.Done) != 2 || c.Done[0].Seed != 0 || len(c.Diverged) != 1 || c.Missing != 1 {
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
	if rows := s.Rows(); len(rows) != 2 || len(rows[0].Done) != 3 || !rows[1].Outside || !slices.Equal(rows[1].Values("mmd"), []float64{2}) {
		t.Errorf("got %+v", rows)
	}
	if !slices.Equal(s.Stale, []string{"stale"}) {
		t.Errorf("stale: %q", s.Stale)
	}
}

func TestChoosingSweeps(t *testing.T) {
	st := storetest.Open(t)
	if _, err := summary.Latest(st, "", nil); !errors.Is(err, summary.ErrNone) {
		t.Errorf("an empty store gave %v", err)
	}
	storetest.Fill(t, st, storetest.Spec{Experiment: "sphere", Tables: []int{1}})
	storetest.Fill(t, st, storetest.Spec{Experiment: "sphere", Tables: []int{1}, Seeds: []int64{7}})
	storetest.Fill(t, st, storetest.Spec{Experiment: "conflict", Figures: []int{5}})
	for name, want := range map[string]int64{"": 2, "sphere": 2, "sphere~1": 1, "1": 1, "conflict": 3} {
		c, err := summary.Open(st, name)
		if err != nil {
			t.Fatal(err)
		}
		if s, err := c.Latest(c.ForTable(1), nil); err != nil || s.Sweep.ID != want {
			t.Errorf("%q chose %v, %v; want sweep %d", name, s, err, want)
		}
	}
	for name, want := range map[string]string{"spher": `nearest is "sphere"`, "sphere~2": "oldest sweep is sphere~1", "9": "no sweep 9"} {
		if _, err := summary.Open(st, name); !fault.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", name, err)
		}
	}
}

func TestWelchAgreesWithSciPy(t *testing.T) {
	// scipy.stats.ttest_ind(b, a, equal_var=False).confidence_interval()
	got := summary.Welch(summary.Describe([]float64{1, 2, 4}), summary.Describe([]float64{5, 5.5, 6, 7, 9}), 0.95)
	if !(math.Abs(got.Low-1.1549899129122858) < 1e-9 && math.Abs(got.High-7.178343420421046) < 1e-9) {
		t.Errorf("got %+v", got)
	}
}

func TestWelchCoversTheTruth(t *testing.T) {
	const trials = 2000
	rng, alarms := stream.New(0, "welch"), 0
	draw := func(sd float64) summary.Stat {
		values := make([]float64, 5)
		for i := range values {
			values[i] = sd * rng.NormFloat64()
		}
		return summary.Describe(values)
	}
	for range trials {
		if summary.Welch(draw(1), draw(3), 0.95).Sign() != 0 {
			alarms++
		}
	}
	if alarms < 70 || alarms > 130 { // 100 ± three binomial deviations
		t.Errorf("%d false alarms in %d", alarms, trials)
	}
}

func TestCompareWithholdsVerdicts(t *testing.T) {
	cell := func(values ...float64) (c summary.Cell) {
		for _, v := range values {
			c.Done = append(c.Done, store.Run{Metrics: map[string]float64{"mmd": v}})
		}
		return c
	}
	survivors, elsewhere := cell(1, 1.1), cell(1, 1.1)
	survivors.Diverged, elsewhere.Data = make([]store.Run, 1), "other"
	for _, c := range []struct {
		b    summary.Cell
		want summary.Outcome
	}{
		{cell(1, 1.1), summary.Lower}, {cell(9, 9.1), summary.Higher}, {cell(4, 6), summary.WithinNoise}, {cell(1), summary.TooFewSeeds},
		{cell(1, math.NaN()), summary.Incomplete}, {survivors, summary.Incomplete}, {elsewhere, summary.OtherData}, {cell(), summary.Unmeasured},
	} {
		if got := summary.Compare(cell(5, 5.1), "mmd", c.b, "mmd").Outcome; got != c.want {
			t.Errorf("%v: got %q, want %q", c.b.Values("mmd"), got, c.want)
		}
	}
}
