package store_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/rmfbench/rmfbench/internal/fault"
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
	if _, err := st.Merge(&expiring{t.Context(), 2}, source, nil); !errors.Is(err, context.Canceled) {
		t.Fatalf("interrupted merge: %v", err)
	}
	equal(t, "the rest", must(st.Merge(t.Context(), source, nil)), store.Merged{Results: 4, Kept: 2})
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
	equal(t, "with files", must(st.Merge(t.Context(), source, nil)), store.Merged{Kept: 1})
	equal(t, "model", string(must(os.ReadFile(st.ModelPath("k")))), "weights")
	equal(t, "files", len(must(os.ReadDir(st.RunFolder("k")))), 1)
}
