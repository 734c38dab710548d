package store_test

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"testing"

	"github.com/rmfbench/rmfbench/store"
	"github.com/rmfbench/rmfbench/store/storetest"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// must is for calls that only set a test up or look at its result.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal(t testing.TB, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func claim(st *store.Store, key string) (*store.Claim, error) {
	return st.Claim(store.Identity{Key: key, Method: "rmf", Dataset: "fire"}, store.Provenance{}, "test")
}

func TestRunReadsBackAsStored(t *testing.T) {
	st := storetest.Open(t)
	identity := store.Identity{Key: "abc", Method: "rmf", Dataset: "a'\"<b>", Seed: math.MinInt64, Data: "d", Code: "c", Scorer: "s",
		Settings: map[string]any{"train.lr": 0.1, "on": true, "list": []any{1.0, "x"}}}
	provenance := store.Provenance{Commit: "123", Dirty: true, Engine: "cpu", ISA: "avx2", CPU: "Zen", Threads: 3}
	c := must(st.Claim(identity, provenance, "one"))
	samples := store.Points{Ambient: 2, Values: []float64{0.1, 0.2, 0.3, math.Inf(1)}, Labels: []int{1, 0}}
	check(t, c.SaveSamples(samples))
	metrics := map[string]float64{"whole": 2, "third": 1.0 / 3, "tiny": 5e-324, "high": math.Inf(1), "low": math.Inf(-1), "nan": math.NaN()}
	curves := store.Curves{"loss": {{1, 1}, {2, math.Inf(1)}, {3, math.NaN()}}}
	check(t, c.Evaluated(store.Evaluation{Name: "test", Scorer: "s", Metrics: metrics}))
	check(t, c.Finish(store.Outcome{Progress: store.Progress{Steps: 3, Seconds: 2, TrainSeconds: 1, Curves: curves}, Status: store.Done}))

	r := must(st.Find("abc"))
	equal(t, "identity", r.Identity, identity)
	equal(t, "provenance", r.Provenance, provenance)
	equal(t, "progress", []any{r.Status, r.Steps, r.Seconds, r.TrainSeconds, r.Started}, []any{store.Done, 3, 2.0, 1.0, c.Run().Started})
	equal(t, "samples", must(st.Samples("abc")), samples)
	loss := must(st.Curves(r.ID))["loss"]
	equal(t, "loss", loss[:2], curves["loss"][:2])
	if !math.IsNaN(loss[2].Value) || !math.IsNaN(r.Metrics["nan"]) {
		t.Errorf("NaN came back as %v and %v", loss[2].Value, r.Metrics["nan"])
	}
	delete(metrics, "nan")
	delete(r.Metrics, "nan")
	equal(t, "metrics", r.Metrics, metrics)
	if _, err := claim(st, "abc"); !errors.Is(err, store.ErrFinished) {
		t.Errorf("claiming a result: %v", err)
	}
}

func TestSweepsAndDataReadBackAsStored(t *testing.T) {
	st := storetest.Open(t)
	spec := storetest.Spec{Tables: []int{1, 6}, Samples: 6, Points: 200,
		Datasets: []storetest.Dataset{{Name: "mix", Manifold: "so3", Ambient: 9, Classes: []string{"a", "b"}}}}
	first := storetest.Fill(t, st, spec)
	second := storetest.Fill(t, st, storetest.Spec{Experiment: "other", Tables: []int{2, 3}})
	equal(t, "sweeps", must(st.Sweeps()), []store.Sweep{second, first})

	spec.Seeds = []int64{2, 1, 0}
	again := storetest.Fill(t, st, spec)
	equal(t, "id of the reordered sweep", again.ID, first.ID)
	equal(t, "sweeps", must(st.Sweeps()), []store.Sweep{again, second})

	key := first.Entries[0].Data
	equal(t, "classes", must(st.Data(key)).Classes, []string{"a", "b"})
	equal(t, "labels", must(st.TestPoints(key)).Labels, []int{0, 1, 0, 1, 0, 1})
	equal(t, "floor", must(st.References(key, storetest.Scorer))["mmd_floor"], 0.05)
	equal(t, "another scorer's references", must(st.References(key, "other")), map[string]float64(nil))
	equal(t, "points", len(must(st.Curves(1, "cosine"))["cosine"]), 200)
}

func TestATunedSweepReadsBackAsStored(t *testing.T) {
	st := storetest.Open(t)
	data := store.Data{Key: "d", Paper: true, Split: "blocks", Format: `{"coords":"latlon"}`}
	check(t, st.SaveData(data, store.Points{}))
	equal(t, "data", must(st.Data("d")), data)

	sweep := store.Sweep{Experiment: "e", Scorer: "s", Overrides: []string{"seeds=[0, 1]"}, Entries: []store.Entry{
		{Run: "trial", Trial: true, Evaluations: []string{"val", "val_nll"}},
		{Run: "winner", Tuned: true, Evaluations: []string{"test"}},
		{Run: "loser", Tuned: true}, {Run: "teacher", Teacher: true}, {Run: "missing"},
	}}
	check(t, st.SaveSweep(&sweep))
	equal(t, "sweeps", must(st.Sweeps()), []store.Sweep{sweep})
	must(claim(st, "trial"))
	must(claim(st, "winner"))
	equal(t, "trials", []bool{must(st.Find("trial")).Trial, must(st.Find("winner")).Trial}, []bool{true, false})
	equal(t, "planned", query(t, st.Path(), `SELECT group_concat(status) FROM planned`), "running,missing")

	sweep.Scorer = "newer"
	check(t, st.SaveSweep(&sweep))
	equal(t, "id with another scorer", sweep.ID, int64(1))
	sweep.Entries[1].Evaluations = []string{"test", "test_nfe4"}
	check(t, st.SaveSweep(&sweep))
	equal(t, "id with another evaluation", sweep.ID, int64(2))
}

func TestFilters(t *testing.T) {
	st := storetest.Open(t)
	for _, spec := range []storetest.Spec{
		{Experiment: "a", Seeds: []int64{0, 1}}, {Experiment: "b", Seeds: []int64{1}}, {Experiment: "a", Seeds: []int64{2}},
	} {
		spec.Methods = []string{"rmf"}
		storetest.Fill(t, st, spec)
	}
	for _, c := range []struct {
		filter store.Filter
		seeds  []int64
	}{
		{store.Filter{Experiments: []string{"a"}}, []int64{0, 1, 2}},
		{store.Filter{Latest: true}, []int64{1, 2}},
		{store.Filter{Experiments: []string{"a"}, Latest: true}, []int64{2}},
		{store.Filter{Seeds: []int64{0, 2}, Datasets: []string{"volcano"}, Methods: []string{"rmf", "x"}}, []int64{0, 2}},
		{store.Filter{Settings: map[string]string{"train.lr": "5e-3", "train.times": "pair", "score.nfe": "[ 1 ]"}}, []int64{0, 1, 2}},
		{store.Filter{Settings: map[string]string{"train.lr": "0.05"}}, nil},
		{store.Filter{Settings: map[string]string{"absent": "null"}}, nil},
		{store.Filter{Methods: []string{"rmf' OR 1 --"}}, nil},
		{store.Filter{Outside: true}, nil},
	} {
		var seeds []int64
		for _, r := range must(st.Runs(c.filter)) {
			seeds = append(seeds, r.Seed)
		}
		equal(t, fmt.Sprintf("%+v", c.filter), seeds, c.seeds)
	}
	shared := must(st.Find("2"))
	equal(t, "the shared run", [][]string{shared.Experiments, shared.LatestIn}, [][]string{{"b", "a"}, {"b"}})
}
