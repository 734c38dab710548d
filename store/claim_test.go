package store_test

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/store"
	"github.com/rmfbench/rmfbench/store/storetest"
)

func TestAttemptsAddUp(t *testing.T) {
	st := storetest.Open(t)
	first := must(claim(st, "k"))
	check(t, first.Log(store.Progress{Steps: 30, Seconds: 3, TrainSeconds: 2, Curves: store.Curves{"loss": {{10, 1}, {20, 2}, {30, 3}}}}))
	writeFile(t, st.CheckpointPath("k"), "step 20")
	check(t, first.Finish(store.Outcome{Status: store.Failed, Error: "why"}))
	equal(t, "error", must(st.Find("k")).Error, "why")

	second := must(claim(st, "k"))
	r := second.Run()
	equal(t, "taken up", []any{r.Steps, r.Seconds, r.TrainSeconds, r.Error, r.Started}, []any{30, 3.0, 2.0, "", first.Run().Started})
	if first.Log(store.Progress{Steps: 99}) == nil {
		t.Error("a claim that had ended could still write")
	}
	must(os.Stat(st.CheckpointPath("k")))
	check(t, second.Rewind(20))
	check(t, second.Finish(store.Outcome{Status: store.Diverged, Progress: store.Progress{Steps: 25, Seconds: 5, Curves: store.Curves{"loss": {{25, 9}}}}}))
	check(t, second.Close())
	r = must(st.Find("k"))
	equal(t, "result", []any{r.Status, r.Steps, r.Seconds}, []any{store.Diverged, 25, 5.0})
	equal(t, "curves", must(st.Curves(r.ID)), store.Curves{"loss": {{10, 1}, {20, 2}, {25, 9}}})
	equal(t, "files", len(must(os.ReadDir(st.RunFolder("k")))), 0)
}

func TestANewRunIgnoresAStrayCheckpoint(t *testing.T) {
	st := storetest.Open(t)
	writeFile(t, st.CheckpointPath("k"), "from a store that was deleted")
	must(claim(st, "k"))
	equal(t, "files", len(must(os.ReadDir(st.RunFolder("k")))), 0)
}

func TestAFullDiskLosesOnlyTheWriteThatFailed(t *testing.T) {
	st := storetest.Open(t)
	storetest.Fill(t, st, storetest.Spec{})
	c := must(claim(st, "k"))
	check(t, st.LimitPages("1"))
	points := make([]store.Point, 5000)
	for i := range points {
		points[i].Step = i
	}
	err := c.Finish(store.Outcome{Status: store.Done, Progress: store.Progress{Curves: store.Curves{"loss": points}}})
	if err == nil || !strings.Contains(err.Error(), "is full") {
		t.Errorf("got %v", err)
	}
	r := must(st.Find("k"))
	equal(t, "the run", []any{r.Status, len(must(st.Curves(r.ID)))}, []any{store.Interrupted, 0})
	equal(t, "the others", len(must(st.Runs(store.Filter{Statuses: []store.Status{store.Done}}))), 6)
	equal(t, "integrity", query(t, st.Path(), `PRAGMA integrity_check`), "ok")
}

func TestKeysStayInsideTheFolder(t *testing.T) {
	st := storetest.Open(t)
	for _, key := range []string{"", "..", "../../x", "a/../../b", `a\..\b`, "/etc"} {
		name, inside := strings.CutPrefix(st.RunFolder(key), strings.TrimSuffix(st.RunFolder("k"), "k"))
		if !inside || name == "" || strings.ContainsAny(name, `./\`) {
			t.Errorf("%q leads to %s", key, st.RunFolder(key))
		}
	}
}

func TestFind(t *testing.T) {
	st := storetest.Open(t)
	for _, key := range []string{"abc1", "abc2", "99ff", "123456789a", "abc"} {
		must(claim(st, key))
	}
	for text, want := range map[string]int64{"2": 2, "abc1": 1, "99f": 3, "12345678": 4, "abc": 5} {
		equal(t, text, must(st.Find(text)).ID, want)
	}
	for _, text := range []string{"", "99", "%", "x", "-1"} {
		if _, err := st.Find(text); !errors.Is(err, store.ErrNotFound) {
			t.Errorf("%q: %v", text, err)
		}
	}
	if _, err := st.Find("ab"); err == nil || !strings.Contains(err.Error(), "3 runs") {
		t.Errorf("an ambiguous prefix: %v", err)
	}
}

func TestFloatSurvivesJSON(t *testing.T) {
	values := []store.Float{0.1, 6000, 1e-7, 1e21, -5e-324, store.Float(math.Inf(1)), store.Float(math.Inf(-1)), store.Float(math.NaN())}
	text := must(json.Marshal(values))
	equal(t, "JSON", string(text), `[0.1,6000,1e-07,1e+21,-5e-324,"Infinity","-Infinity","NaN"]`)
	var back []store.Float
	check(t, json.Unmarshal(text, &back))
	equal(t, "read back", back[:7], values[:7])
	equal(t, "NaN", math.IsNaN(float64(back[7])), true)
}
