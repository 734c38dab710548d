package store_test

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/store"
	"github.com/rmfbench/rmfbench/store/storetest"
)

// scored is an evaluation that took a second and found that MMD.
func scored(name, scorer string, value float64) store.Evaluation {
	e := metric.ParseEvaluation(name)
	mmd := metric.MMD.On(e.Split).At(e.NFE).String()
	return store.Evaluation{Name: name, Scorer: scorer, Seconds: 1,
		Metrics: map[string]float64{mmd: value}, Jackknife: map[string][]float64{mmd: {value, math.Inf(1)}}}
}

var training = store.Evaluation{Name: metric.Training, Seconds: 5, Metrics: map[string]float64{"gflop": 3}}

func TestEveryScorersEvaluationsAreKept(t *testing.T) {
	st := storetest.Open(t)
	c := must(claim(st, "k"))
	test, nfe4, replaced := scored("test", "old", 1), scored("test_nfe4", "old", 2), scored("test", "new", 9)
	test.Metrics["mmd_floor"], nfe4.Metrics["mmd_floor"], replaced.Metrics["nll"] = 0.5, 0.5, 9
	for _, e := range []store.Evaluation{training, test, nfe4, replaced, scored("test", "new", 3)} {
		check(t, c.Evaluated(e))
	}
	check(t, c.Finish(store.Outcome{Status: store.Done}))
	const inSQL = `SELECT group_concat(metric || '=' || value, ' ' ORDER BY metric) FROM results`

	latest := must(st.Find("k"))
	equal(t, "the latest", []any{latest.Scorer, latest.Metrics}, []any{"new", map[string]float64{"gflop": 3, "mmd": 3}})
	equal(t, "in SQL", query(t, st.Path(), inSQL), "gflop=3.0 mmd=3.0")
	equal(t, "has", []bool{latest.Has([]string{"training", "test"}), latest.Has([]string{"test", "test_nfe4"})}, []bool{true, false})
	equal(t, "an unknown scorer's", must(st.LookupAt([]string{"k"}, "other"))["k"].Evaluations, map[string]float64{"training": 5})

	sweep := store.Sweep{Scorer: "old", Entries: []store.Entry{{Run: "k", Evaluations: []string{"test_nfe4", "val"}}}}
	asked := must(st.SweepRuns(sweep))["k"]
	equal(t, "a sweep's", []any{asked.Scorer, asked.Metrics, asked.Jackknife},
		[]any{"old", map[string]float64{"gflop": 3, "mmd_nfe4": 2, "mmd_floor": 0.5}, nfe4.Jackknife})
	check(t, st.SaveSweep(&sweep))
	equal(t, "once its scorer is used again", query(t, st.Path(), inSQL), "gflop=3.0 mmd=1.0 mmd_floor=0.5 mmd_nfe4=2.0")
}

func TestEvaluationsLastAsLongAsTheirModel(t *testing.T) {
	st := storetest.Open(t)
	c := must(claim(st, "k"))
	points := store.Points{Ambient: 1, Values: []float64{7}}
	check(t, errors.Join(c.SavePoints("../test", points), c.Evaluated(training), c.Evaluated(scored("val", "s", 1)), c.Close()))
	c = must(claim(st, "k"))
	equal(t, "after an interruption", c.Run().Evaluations, map[string]float64{"training": 5, "val": 1})
	equal(t, "points", must(st.RunPoints("k", "../test")), points)
	check(t, c.Rewind(0))
	equal(t, "before training again", len(must(st.Find("k")).Evaluations), 0)
	check(t, errors.Join(c.Evaluated(training), c.Finish(store.Outcome{Status: store.Diverged})))
	equal(t, "scores of a diverged run", query(t, st.Path(), `SELECT count(*) FROM scores`), "0")
}

func TestAReopenedRunStaysDone(t *testing.T) {
	st := storetest.Open(t)
	c := must(claim(st, "k"))
	for _, key := range []string{"k", "absent"} {
		if _, err := st.Reopen(key); !errors.Is(err, store.ErrNotFound) {
			t.Errorf("reopening %s, which is not done: %v", key, err)
		}
	}
	check(t, c.Finish(store.Outcome{Status: store.Done}))
	execute(t, st.Path(), `UPDATE runs SET host = 'trainer'`)
	before := must(st.Find("k"))

	c = must(st.Reopen("k"))
	if _, err := st.Reopen("k"); !errors.Is(err, store.ErrBusy) {
		t.Errorf("reopening it twice: %v", err)
	}
	equal(t, "removal", counts(must(st.Remove(store.Filter{Keys: []string{"k"}}, false))), [4]int{0, 1, 0, 0})
	check(t, c.Finish(store.Outcome{Status: store.Failed, Error: "why"}))
	equal(t, "afterwards", must(st.Find("k")), before)

	execute(t, st.Path(), `UPDATE runs SET lock = '1-killed'`)
	page, _, err := st.Page(store.Filter{Statuses: []store.Status{store.Done}}, store.Order{}, 0, 1)
	check(t, errors.Join(err, must(store.Open(st.Path())).Close()))
	equal(t, "after a kill", append(page, must(st.Find("k"))), []store.Run{before, before})
}

func TestSourcesAreKnownByPlaceOrOnceMovedByContent(t *testing.T) {
	first, st := storetest.Open(t), storetest.Open(t)
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{"kept": "a", "copy": "a", "edited": "b", "moved": "c", "empty": "", "other": "d"} {
		writeFile(t, name, content)
	}
	storetest.Fill(t, first, storetest.Spec{})
	check(t, first.SaveSources([]string{"kept", "edited", "moved", "empty", "demo", "."}))
	writeFile(t, "edited", "bb")
	check(t, errors.Join(os.Rename("moved", "here"), os.Rename("empty", "blank")))
	must(st.Merge(t.Context(), first, nil))
	for name, want := range map[string]bool{"kept": true, "edited": true, "here": true, "copy": false, "moved": false, "blank": false, "other": false} {
		equal(t, name, must(st.IsSource(must(filepath.Abs(name)))), want)
	}
	must(st.Remove(store.Filter{Experiments: []string{"test"}}, false))
	equal(t, "once no data is left", must(st.IsSource("kept")), false)
}

func TestRunsWithReadsTheSameNumbersInEitherFormat(t *testing.T) {
	for _, version := range []int{1, 2} {
		st := must(store.OpenExisting(frozen(t, version)))
		whole, some := must(st.Runs(store.Filter{})), must(st.RunsWith(store.Filter{}, []string{"mmd", "absent"}))
		equal(t, "runs", len(some), len(whole))
		equal(t, "metrics", some[0].Metrics, map[string]float64{"mmd": whole[0].Metrics["mmd"]})
		check(t, st.Close())
	}
}
