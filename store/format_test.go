package store_test

import (
	"database/sql"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/store"
	"github.com/rmfbench/rmfbench/store/storetest"
)

// frozen makes a store from testdata. Version 2 holds version 1, upgraded, and a tuned sweep.
func frozen(t *testing.T, version int) string {
	path := filepath.Join(t.TempDir(), "bench.db")
	execute(t, path, string(must(os.ReadFile(fmt.Sprintf("testdata/version-%d.sql", version)))))
	return path
}

// checkFirstSweep holds a store to what version-1.sql has.
func checkFirstSweep(t *testing.T, st *store.Store) {
	t.Helper()
	runs, sweep := must(st.Runs(store.Filter{Experiments: []string{"first"}})), must(st.Sweeps())[0]
	equal(t, "statuses", []store.Status{runs[0].Status, runs[1].Status, runs[2].Status}, []store.Status{store.Done, store.Diverged, store.Interrupted})
	equal(t, "a result", []any{runs[0].Metrics["mmd"], runs[0].Metrics["nll"], runs[0].Settings["train.lr"], runs[0].Finished.Sub(runs[0].Started).Seconds()},
		[]any{0.125, math.Inf(1), 0.005, 9.0})
	equal(t, "evaluations", runs[0].Evaluations, map[string]float64{"training": runs[0].TrainSeconds, "test": 0, "test_nll": 0, "val": 0})
	equal(t, "NaN", math.IsNaN(must(st.Curves(2))["loss"][1].Value), true)
	equal(t, "data", must(st.Data(runs[0].Data)).Train, 800)
	equal(t, "floor", must(st.References(runs[0].Data, runs[0].Scorer))["mmd_floor"], 0.05)
	equal(t, "sweep", []any{sweep.Tables, len(sweep.Entries), sweep.Entries[3].Variant, sweep.Select, sweep.Scorer}, []any{[]int{1}, 4, "train.lr=0.005", "mmd", "synthetic"})
	equal(t, "asked for", sweep.Entries[0].Evaluations, []string(nil)) // whatever the run has
	equal(t, "the sweep's metrics", must(st.SweepRuns(sweep))[runs[0].Key].Metrics, runs[0].Metrics)
}

func TestEveryVersionKeepsOpening(t *testing.T) {
	for version := 1; version <= 2; version++ {
		for _, open := range []func(string) (*store.Store, error){store.OpenExisting, store.Open} {
			st := must(open(frozen(t, version)))
			checkFirstSweep(t, st)
			c := must(st.Claim(must(st.Find("3")).Identity, store.Provenance{}, "first"))
			check(t, errors.Join(c.Evaluated(scored("test", "s", 2)), c.Finish(store.Outcome{Status: store.Done})))
			equal(t, "a new result", must(st.Find("3")).Metrics["mmd"], 2.0)
			check(t, st.Close())
		}
	}
}

func TestVersionTwoKeepsEveryScorer(t *testing.T) {
	st := must(store.OpenExisting(frozen(t, 2)))
	defer st.Close()
	sweep := must(st.Sweeps())[1]
	equal(t, "sweep", []any{sweep.Overrides, sweep.Entries[0].Trial, sweep.Entries[1].Tuned}, []any{[]string{"seeds=[0]"}, true, true})
	equal(t, "its scorer's", must(st.SweepRuns(sweep))["winner"].Jackknife["val_mmd"], []float64{0.25, math.Inf(1)})
	equal(t, "the latest scorer's", must(st.Find("winner")).Metrics, map[string]float64{"gflop": 3, "val_mmd": 0.5})
	equal(t, "data", must(st.Data("walk")), store.Data{Key: "walk", Name: "walk", Split: "blocks", Format: "{}"})
}

// A change to the schema needs a new format version, an upgrade and a new frozen store.
func TestTheSchemaIsThatOfItsVersion(t *testing.T) {
	describe := func(path string) string {
		text := query(t, path, `SELECT group_concat(sql, char(10)) || (SELECT user_version FROM pragma_user_version) FROM (SELECT sql FROM sqlite_schema ORDER BY name)`)
		return strings.Join(strings.Fields(regexp.MustCompile(`--.*`).ReplaceAllString(text, "")), " ")
	}
	upgraded := frozen(t, 1)
	check(t, must(store.Open(upgraded)).Close())
	equal(t, "a new store", describe(storetest.Open(t).Path()), describe(frozen(t, 2)))
	equal(t, "an upgraded store", describe(upgraded), describe(frozen(t, 2)))
}

func TestTheManualsQueries(t *testing.T) {
	path := frozen(t, 1)
	check(t, must(store.Open(path)).Close())
	db := must(sql.Open("sqlite3", path))
	defer db.Close()
	var answers []string
	for _, block := range regexp.MustCompile("(?s)```sql\r?\n(.*?)```").FindAllStringSubmatch(string(must(os.ReadFile("../docs/internals.md"))), -1) {
		rows := must(db.Query(strings.TrimSpace(block[1])))
		values := make([]sql.NullString, len(must(rows.Columns())))
		fields := make([]any, len(values))
		for i := range values {
			fields[i] = &values[i]
		}
		var answer []string
		for rows.Next() {
			check(t, rows.Scan(fields...))
			for _, value := range values {
				answer = append(answer, value.String)
			}
		}
		check(t, rows.Err())
		answers = append(answers, strings.Join(answer, " "))
	}
	equal(t, "answers", answers, []string{
		"rmf volcano  train.lr=0.005 0.125 1 1 4",
		"1 rmf volcano 0.005 0.125",
		"rmf volcano 2 interrupted rmf volcano 3 missing",
		"2 rmf volcano 6000",
		"1 synthetic 0.125 0",
	})
}
