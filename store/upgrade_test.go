package store_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/store"
	"github.com/rmfbench/rmfbench/store/storetest"
)

const version = `PRAGMA user_version`

func TestReadingAndMergingLeaveFormatOneAsItIs(t *testing.T) {
	path := frozen(t, 1)
	before := snapshot(t, filepath.Dir(path))
	old, merged := must(store.OpenExisting(path)), storetest.Open(t)
	must(old.Remove(store.Filter{IDs: []int64{1}}, true))
	must(old.IsSource(path))
	must(merged.Merge(t.Context(), old, nil))
	checkFirstSweep(t, merged)
	equal(t, "unchanged", maps.Equal(snapshot(t, filepath.Dir(path)), before), true)

	check(t, old.SaveReferences("data", "s", map[string]float64{"mmd_floor": 1}))
	equal(t, "after caching a floor", query(t, path, version), "1")
	check(t, must(store.Open(path)).Close())
	checkFirstSweep(t, old) // another process has upgraded it
	check(t, old.Close())
}

func TestAnUpgradeFillsInWhatFormatOneImplied(t *testing.T) {
	path := frozen(t, 1)
	execute(t, path, `
		UPDATE sweeps SET command = 'bench run ''a --set b'' --set seeds=0 --set ''name=it''"''"''s --set x'' --engine cpu';
		UPDATE sqlite_sequence SET seq = 7;
		INSERT INTO metrics VALUES (1, 'cosine_mean', NULL), (1, 'mmd_fine_nfe4', 2);
		CREATE VIEW mine AS SELECT count(*) FROM metrics;
		INSERT INTO data SELECT value ->> 0, value ->> 0, value ->> 1, '', 0, '', 0, '', 0, 0, 0, 0, '[]', '[]'
		FROM json_each('[["fire", "Fire"], ["band-5", "Band 5"], ["so3-mixture", "Mixture"], ["blobs", "Blobs"], ["rna", "rna"]]')`)
	st := must(store.Open(path))
	defer st.Close()
	equal(t, "overrides", must(st.Sweeps())[0].Overrides, []string{"seeds=0", "name=it's --set x"})
	equal(t, "the paper's", query(t, path, `SELECT group_concat(key) FROM data WHERE paper`), "band-5,fire,so3-mixture")
	equal(t, "sources", query(t, path, `SELECT group_concat(scorer || '/' || evaluation) FROM scores WHERE name IN ('cosine_mean', 'mmd_fine_nfe4')`),
		"/training,synthetic/test_nfe4")
	equal(t, "a user's view", query(t, path, `SELECT * FROM mine`), "7")
	sweep := store.Sweep{}
	check(t, st.SaveSweep(&sweep))
	equal(t, "ids are not used again", []int64{sweep.ID, must(claim(st, "k")).Run().ID}, []int64{8, 8})
}

// Each shard knows only what its own runs have, and the later copy of the sweep wins.
func TestOldShardsMergeIntoOneSweep(t *testing.T) {
	st, idle := storetest.Open(t), frozen(t, 1)
	execute(t, idle, `PRAGMA foreign_keys = on; DELETE FROM runs; UPDATE sweeps SET updated = '2026-02-02T10:00:00.000000Z'`)
	for _, path := range []string{frozen(t, 1), idle} {
		shard := must(store.OpenExisting(path))
		must(st.Merge(t.Context(), shard, nil))
		check(t, shard.Close())
	}
	sweep := must(st.Sweeps())[0]
	equal(t, "mmd", must(st.SweepRuns(sweep))[sweep.Entries[0].Run].Metrics["mmd"], 0.125)
}

func TestAnUpgradeLeavesAnOlderProgramAtWork(t *testing.T) {
	path := frozen(t, 1)
	lock := flock.New(filepath.Join(path+".files", "locks", query(t, path, `SELECT max(lock) FROM runs`)))
	check(t, os.MkdirAll(filepath.Dir(lock.Path()), 0o777))
	check(t, lock.Lock())
	defer lock.Close()
	if _, err := store.Open(path); !fault.IsInput(err) || !strings.Contains(err.Error(), "older bench is still running") {
		t.Errorf("got %v", err)
	}
	equal(t, "version", query(t, path, version), "1")
}

func TestAKilledUpgradeLosesNothing(t *testing.T) {
	const extra = 3000 // metrics, so that the upgrade takes a while
	rng, path := rand.New(rand.NewPCG(1, 2)), frozen(t, 1)
	execute(t, path, fmt.Sprintf(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
		INSERT INTO metrics SELECT 1, 'mmd_class_' || i, i FROM n`, extra))
	intact := func() {
		equal(t, "integrity", query(t, path, `PRAGMA integrity_check`), "ok")
		equal(t, "metrics", query(t, path, `SELECT count(*) FROM results WHERE run = 1`), fmt.Sprint(extra+5))
	}
	for life := time.Millisecond; query(t, path, version) == "1"; life += life / 3 {
		kill := started(t, process(t, "upgrade", path))
		time.Sleep(life + time.Duration(rng.Int64N(int64(life))))
		kill()
		intact()
	}
	st := must(store.OpenExisting(path))
	defer st.Close()
	checkFirstSweep(t, st)
}

func TestManyProcessesUpgradeAtOnce(t *testing.T) {
	path := frozen(t, 1)
	reader := must(store.OpenExisting(path))
	defer reader.Close()
	var all sync.WaitGroup
	for range 16 {
		all.Go(func() {
			if err := process(t, "upgrade", path).Run(); err != nil {
				t.Error(err)
			}
			checkFirstSweep(t, reader)
		})
		checkFirstSweep(t, reader)
	}
	all.Wait()
	equal(t, "version", query(t, path, version), "2")
}
