package store_test

import (
	"errors"
	"io/fs"
	"os"
	"testing"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/store"
	"github.com/rmfbench/rmfbench/store/storetest"
)

func counts(r store.Removal) [4]int { return [4]int{len(r.Runs), len(r.Live), len(r.Shared), r.Sweeps} }

func TestRemovingAnExperimentSparesWhatAnotherPlans(t *testing.T) {
	st := storetest.Open(t)
	kept := storetest.Fill(t, st, storetest.Spec{Experiment: "kept", Methods: []string{"rmf"}, Samples: 2})
	gone := storetest.Fill(t, st, storetest.Spec{Experiment: "gone", Samples: 2, Datasets: []storetest.Dataset{{Name: "volcano"}, {Name: "own"}}})
	shared := must(st.Runs(store.Filter{Experiments: []string{"kept"}}))
	equal(t, "runs of the earlier experiment", len(shared), 3)
	equal(t, "their experiments", shared[0].Experiments, []string{"gone", "kept"})

	filter := store.Filter{Experiments: []string{"gone"}}
	equal(t, "dry run", counts(must(st.Remove(filter, true))), [4]int{9, 0, 3, 1})
	equal(t, "removal", counts(must(st.Remove(filter, false))), [4]int{9, 0, 3, 1})
	equal(t, "sweeps", must(st.Sweeps()), []store.Sweep{kept})
	equal(t, "experiments", must(st.Experiments()), []string{"kept"})
	equal(t, "runs with data and samples", len(content(st)), 3)
	must(st.Samples(kept.Entries[0].Run))
	last := gone.Entries[11]
	if _, err := os.Stat(st.RunFolder(last.Run)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a removed run's folder: %v", err)
	}
	if _, err := st.TestPoints(last.Data); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a removed dataset's points: %v", err)
	}
}

func TestRemoveSparesLiveRunsAndNeedsAFilter(t *testing.T) {
	st := storetest.Open(t)
	storetest.Fill(t, st, storetest.Spec{Edit: func(_ *store.Entry, r *store.Run, _ store.Curves) {
		r.Status = []store.Status{store.Done, store.Running, store.Failed}[r.Seed]
	}})
	if _, err := st.Remove(store.Filter{IDs: []int64{}}, false); !fault.IsInput(err) {
		t.Errorf("an empty filter: %v", err)
	}
	equal(t, "failed", counts(must(st.Remove(store.Filter{Statuses: []store.Status{store.Failed}}, false))), [4]int{2, 0, 0, 0})
	equal(t, "experiment", counts(must(st.Remove(store.Filter{Experiments: []string{"test"}}, false))), [4]int{2, 2, 0, 0})
	equal(t, "left", len(must(st.Runs(store.Filter{}))), 2)
	equal(t, "the next id", must(claim(st, "new")).Run().ID, int64(7))
}

func TestRemoveGivesSpaceBack(t *testing.T) {
	st := storetest.Open(t)
	storetest.Fill(t, st, storetest.Spec{Points: 3000})
	size := func() int64 {
		check(t, st.Close())
		st = must(store.Open(st.Path()))
		return must(os.Stat(st.Path())).Size()
	}
	full := size()
	must(st.Remove(store.Filter{Methods: []string{"rmf", "rfm"}}, false))
	if empty := size(); empty > full/4 {
		t.Errorf("%d bytes of %d remain", empty, full)
	}
	check(t, st.Close())
}

func TestAKilledRemovalIsFinishedByTheNextWriter(t *testing.T) {
	st := storetest.Open(t)
	sweep := storetest.Fill(t, st, storetest.Spec{Samples: 2})
	execute(t, st.Path(), `PRAGMA foreign_keys = on; INSERT INTO removed SELECT 'runs', key FROM runs WHERE id = 1; DELETE FROM runs WHERE id = 1`)
	must(st.Samples(sweep.Entries[0].Run))
	check(t, must(store.Open(st.Path())).Close())
	if _, err := st.Samples(sweep.Entries[0].Run); !errors.Is(err, fs.ErrNotExist) || !fault.IsInput(err) {
		t.Errorf("its samples: %v", err)
	}
	must(st.Samples(sweep.Entries[1].Run))
}

func TestRemoveSparesTheFilesOfARenamedStoreUnderTheSameKeys(t *testing.T) {
	st := storetest.Open(t)
	old := storetest.Fill(t, st, storetest.Spec{Methods: []string{"rmf"}, Samples: 2}).Entries[0]
	check(t, st.Close())
	check(t, os.Rename(st.Path(), st.Path()+".old"))

	st = must(store.Open(st.Path()))
	defer st.Close()
	own := storetest.Fill(t, st, storetest.Spec{Samples: 2}).Entries[5]
	equal(t, "removal", counts(must(st.Remove(store.Filter{Experiments: []string{"test"}}, false))), [4]int{6, 0, 0, 1})
	must(st.Samples(old.Run))
	must(st.TestPoints(old.Data))
	if _, err := st.Samples(own.Run); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the samples of its own run: %v", err)
	}
}
