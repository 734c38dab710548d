package store_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/output"
	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/store"
	"github.com/rmfbench/rmfbench/store/storetest"
)

func writeFile(t testing.TB, path, content string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o777))
	check(t, os.WriteFile(path, []byte(content), 0o666))
}

// content is everything about a store's runs but their ids and sweeps.
func content(st *store.Store) map[string][]any {
	all := map[string][]any{}
	for _, r := range must(st.Runs(store.Filter{})) {
		curves := must(st.Curves(r.ID))
		samples, _ := st.Samples(r.Key)
		r.ID, r.LatestIn = 0, nil
		all[r.Key] = []any{r, curves, samples, must(st.Data(r.Data)), must(st.TestPoints(r.Data)), must(st.References(r.Data, r.Scorer))}
	}
	return all
}

// attempt leaves the run "k" at that step, with a checkpoint unless it is empty.
func attempt(t *testing.T, st *store.Store, status store.Status, step int, checkpoint string) {
	t.Helper()
	c := must(claim(st, "k"))
	progress := store.Progress{Steps: step, Curves: store.Curves{"loss": {{step, 1}}}}
	if checkpoint != "" {
		writeFile(t, st.CheckpointPath("k"), checkpoint)
	}
	if status == store.Running {
		check(t, c.Log(progress))
	} else {
		check(t, c.Finish(store.Outcome{Status: status, Progress: progress}))
	}
}

// expiring is a context that ends once it has been asked so many times.
type expiring struct {
	context.Context
	left int
}

func (e *expiring) Err() error {
	if e.left--; e.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestMergeCopiesEverythingOnce(t *testing.T) {
	source, st := storetest.Open(t), storetest.Open(t)
	sweep := storetest.Fill(t, source, storetest.Spec{Points: 5, Samples: 4})
	before := content(source)
	for left := 0; ; left++ {
		if _, err := st.Merge(&expiring{t.Context(), left}, source, nil); err == nil {
			equal(t, "it was interrupted", left > 6, true)
			break
		} else if !errors.Is(err, context.Canceled) {
			t.Fatalf("interrupted merge: %v", err)
		}
	}
	equal(t, "a repeat", must(st.Merge(t.Context(), source, nil)), store.Merged{Kept: 6})
	equal(t, "destination", content(st), before)
	equal(t, "source", content(source), before)
	equal(t, "sweeps", must(st.Sweeps()), []store.Sweep{sweep})
	if _, err := st.Merge(t.Context(), st, nil); !fault.IsInput(err) {
		t.Errorf("merging a store into itself: %v", err)
	}
}

func TestMergeByKey(t *testing.T) {
	source, st := storetest.Open(t), storetest.Open(t)
	sweep := storetest.Fill(t, source, storetest.Spec{Samples: 4, Datasets: []storetest.Dataset{{Name: "a"}, {Name: "b"}}})
	key := sweep.Entries[0].Run
	equal(t, "no keys", must(st.Merge(t.Context(), source, []string{})), store.Merged{})
	equal(t, "one key", must(st.Merge(t.Context(), source, []string{key, "absent"})), store.Merged{Results: 1})
	equal(t, "run", content(st), map[string][]any{key: content(source)[key]})
	equal(t, "sweeps", len(must(st.Sweeps())), 0)
	if _, err := st.Data(sweep.Entries[11].Data); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("the other dataset: %v", err)
	}
}

func TestMergeKeepsTheFurthestCopy(t *testing.T) {
	type state struct {
		status     store.Status
		step       int
		checkpoint string
	}
	for name, c := range map[string]struct{ ours, theirs, want state }{
		"a result beats a checkpoint": {state{store.Interrupted, 9, "ours"}, state{store.Diverged, 3, ""}, state{store.Diverged, 3, ""}},
		"a result stays":              {state{store.Done, 5, ""}, state{store.Interrupted, 9, "theirs"}, state{store.Done, 5, ""}},
		"the first result stays":      {state{store.Done, 5, ""}, state{store.Diverged, 9, ""}, state{store.Done, 5, ""}},
		"more steps":                  {state{store.Interrupted, 2, "ours"}, state{store.Interrupted, 4, "theirs"}, state{store.Interrupted, 4, "theirs"}},
		"fewer steps":                 {state{store.Interrupted, 4, "ours"}, state{store.Failed, 2, "theirs"}, state{store.Interrupted, 4, "ours"}},
		"a checkpoint beats steps":    {state{store.Failed, 9, ""}, state{store.Interrupted, 4, "theirs"}, state{store.Interrupted, 4, "theirs"}},
		"live there":                  {state{store.Failed, 1, ""}, state{store.Running, 4, "theirs"}, state{store.Interrupted, 4, "theirs"}},
		"live here":                   {state{store.Running, 1, "ours"}, state{store.Done, 4, ""}, state{store.Running, 1, "ours"}},
	} {
		t.Run(name, func(t *testing.T) {
			source, st := storetest.Open(t), storetest.Open(t)
			attempt(t, st, c.ours.status, c.ours.step, c.ours.checkpoint)
			attempt(t, source, c.theirs.status, c.theirs.step, c.theirs.checkpoint)
			must(st.Merge(t.Context(), source, nil))
			r := must(st.Find("k"))
			checkpoint, _ := os.ReadFile(st.CheckpointPath("k"))
			equal(t, "run", state{r.Status, r.Steps, string(checkpoint)}, c.want)
			equal(t, "curves", must(st.Curves(r.ID)), store.Curves{"loss": {{c.want.step, 1}}})
			again := must(st.Merge(t.Context(), source, nil))
			equal(t, "copied by a repeat", again.Results+again.Unfinished, 0)
		})
	}
}

func TestMergeFetchesFilesThatCameLater(t *testing.T) {
	source, st := storetest.Open(t), storetest.Open(t)
	attempt(t, source, store.Done, 1, "")
	equal(t, "without files", must(st.Merge(t.Context(), source, nil)), store.Merged{Results: 1, Bare: 1})
	writeFile(t, source.ModelPath("k"), "weights")
	private := filepath.Join(t.TempDir(), "private")
	writeFile(t, private, "secret")
	_ = os.Symlink(private, filepath.Join(source.RunFolder("k"), "link")) // Windows may refuse
	equal(t, "with files", must(st.Merge(t.Context(), source, nil)), store.Merged{Kept: 1, Repaired: 1})
	equal(t, "model", string(must(os.ReadFile(st.ModelPath("k")))), "weights")
	equal(t, "files", len(must(os.ReadDir(st.RunFolder("k")))), 1)
}

// A holding is one store's copy of the run "k".
type holding struct {
	status store.Status
	model  float64  // every weight, and every score
	file   string   // "model", "points", or "" for none
	scored []string // by the scorer "s"
}

func (h holding) write(t *testing.T) *store.Store {
	st := storetest.Open(t)
	c := must(claim(st, "k"))
	switch h.file {
	case "model":
		a := network.Architecture{Settings: network.Settings{Kind: "plain", Layers: 2, Width: 2}, Inputs: 3, Outputs: 3}
		model := network.Checkpoint{Architecture: a, Parts: map[network.Part][]float64{network.Weights: slices.Repeat([]float64{h.model}, a.Size())}}
		check(t, output.File(st.ModelPath("k"), model.Write))
	case "points":
		check(t, c.SavePoints("test", store.Points{Ambient: 1, Values: []float64{h.model}}))
	}
	check(t, c.Evaluated(store.Evaluation{Name: "training"}))
	for _, name := range h.scored {
		e := scored(name, "s", h.model)
		e.Metrics["sample_seconds"] = float64(len(h.scored)) // differs between copies of one model
		check(t, c.Evaluated(e))
	}
	check(t, c.Finish(store.Outcome{Status: h.status}))
	return st
}

// runFiles maps the names of the run's files to their content.
func runFiles(st *store.Store) map[string]string {
	files := map[string]string{}
	entries, _ := os.ReadDir(st.RunFolder("k"))
	for _, entry := range entries {
		files[entry.Name()] = string(must(os.ReadFile(filepath.Join(st.RunFolder("k"), entry.Name()))))
	}
	return files
}

func TestMergeJoinsTheEvaluationsOfOneModelOnly(t *testing.T) {
	const done, stopped = store.Done, store.Interrupted
	val, test, both := []string{"val"}, []string{"test"}, []string{"val", "test"}
	extended, different, adopted := store.Merged{Kept: 1, Extended: 1}, store.Merged{Kept: 1, Different: 1}, store.Merged{Results: 1}
	for name, c := range map[string]struct {
		ours, theirs, want holding
		counts             store.Merged
	}{
		"one model":             {holding{done, 1, "model", val}, holding{done, 1, "model", test}, holding{done, 1, "model", both}, extended},
		"one set of points":     {holding{done, 1, "points", val}, holding{done, 1, "points", test}, holding{done, 1, "points", both}, extended},
		"unfinished there":      {holding{done, 1, "model", val}, holding{stopped, 1, "model", test}, holding{done, 1, "model", both}, extended},
		"unfinished here":       {holding{stopped, 1, "model", val}, holding{done, 1, "model", test}, holding{done, 1, "model", both}, adopted},
		"known by its scores":   {holding{done, 1, "", val}, holding{done, 1, "model", both}, holding{done, 1, "model", both}, extended},
		"two models":            {holding{done, 1, "model", val}, holding{done, 2, "model", test}, holding{done, 1, "model", val}, different},
		"two sets of points":    {holding{done, 1, "points", val}, holding{done, 2, "points", test}, holding{done, 1, "points", val}, different},
		"other scores":          {holding{done, 1, "", val}, holding{done, 2, "model", both}, holding{done, 1, "", val}, different},
		"nothing to compare":    {holding{done, 1, "", val}, holding{done, 2, "model", test}, holding{done, 1, "", val}, different},
		"another, finished":     {holding{stopped, 1, "model", val}, holding{done, 2, "model", test}, holding{done, 2, "model", test}, adopted},
		"another, with no file": {holding{stopped, 1, "model", val}, holding{done, 2, "", test}, holding{done, 2, "", test}, store.Merged{Results: 1, Bare: 1}},
		"diverged there":        {holding{stopped, 1, "model", val}, holding{store.Diverged, 1, "model", nil}, holding{store.Diverged, 1, "model", nil}, adopted},
		"diverged here":         {holding{store.Diverged, 1, "model", nil}, holding{stopped, 1, "model", val}, holding{store.Diverged, 1, "model", nil}, store.Merged{Kept: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			st, source := c.ours.write(t), c.theirs.write(t)
			equal(t, "counts", must(st.Merge(t.Context(), source, nil)), c.counts)
			state := func(st *store.Store) []any {
				r := must(st.LookupAt([]string{"k"}, "s"))["k"]
				delete(r.Metrics, "sample_seconds")
				return []any{r.Status, r.Evaluations, r.Metrics, r.Jackknife, runFiles(st)}
			}
			equal(t, "run", state(st), state(c.want.write(t)))
			again := must(st.Merge(t.Context(), source, nil))
			equal(t, "brought by a repeat", again.Results+again.Extended+again.Repaired, 0)
		})
	}
}

func TestMergeWaitsForAReopenedRun(t *testing.T) {
	st, source := holding{store.Done, 1, "model", nil}.write(t), holding{store.Done, 1, "model", []string{"val"}}.write(t)
	check(t, must(source.Reopen("k")).Evaluated(scored("test", "newer", 3)))
	c := must(st.Reopen("k"))
	equal(t, "while it is held", must(st.Merge(t.Context(), source, nil)), store.Merged{Busy: 1})
	check(t, c.Close())
	equal(t, "afterwards", must(st.Merge(t.Context(), source, nil)), store.Merged{Kept: 1, Extended: 1})
	equal(t, "the latest scorer's", must(st.Find("k")).Metrics, map[string]float64{"mmd": 3})
}

func TestMergeRepairsFilesAndSpreadsNoDamage(t *testing.T) {
	for name, c := range map[string]struct {
		kind, file string
		damage     func(string) string
	}{
		"a changed weight": {"model", "model.safetensors", func(s string) string { return s[:len(s)-1] + "x" }},
		"an empty model":   {"model", "model.safetensors", func(string) string { return "" }},
		"cut points":       {"points", "points-test.safetensors", func(s string) string { return s[:len(s)-1] }},
	} {
		t.Run(name, func(t *testing.T) {
			h := holding{store.Done, 1, c.kind, []string{"test"}}
			st, backup := h.write(t), h.write(t)
			sound := runFiles(backup)
			writeFile(t, filepath.Join(st.RunFolder("k"), c.file), c.damage(sound[c.file]))
			equal(t, "into the backup", must(backup.Merge(t.Context(), st, nil)), store.Merged{Kept: 1})
			h.model = 2
			equal(t, "from another model", must(st.Merge(t.Context(), h.write(t), nil)), store.Merged{Kept: 1, Different: 1})
			equal(t, "from the backup", must(st.Merge(t.Context(), backup, nil)), store.Merged{Kept: 1, Repaired: 1})
			equal(t, "files", []any{runFiles(st), runFiles(backup)}, []any{sound, sound})
		})
	}
}
