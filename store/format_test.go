package store_test

import (
	"database/sql"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/store"
	"github.com/rmfbench/rmfbench/store/storetest"
)

func versionOne(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "bench.db")
	execute(t, path, string(must(os.ReadFile("testdata/version-1.sql"))))
	return path
}

func TestVersionOneKeepsOpening(t *testing.T) {
	for _, open := range []func(string) (*store.Store, error){store.OpenExisting, store.Open} {
		st := must(open(versionOne(t)))
		runs, sweep := must(st.Runs(store.Filter{Experiments: []string{"first"}})), must(st.Sweeps())[0]
		equal(t, "statuses", []store.Status{runs[0].Status, runs[1].Status, runs[2].Status}, []store.Status{store.Done, store.Diverged, store.Interrupted})
		equal(t, "a result", []any{runs[0].Metrics["mmd"], runs[0].Metrics["nll"], runs[0].Settings["train.lr"], runs[0].Finished.Sub(runs[0].Started).Seconds()},
			[]any{0.125, math.Inf(1), 0.005, 9.0})
		equal(t, "NaN", math.IsNaN(must(st.Curves(2))["loss"][1].Value), true)
		equal(t, "data", must(st.Data(runs[0].Data)).Train, 800)
		equal(t, "floor", must(st.References(runs[0].Data, runs[0].Scorer))["mmd_floor"], 0.05)
		equal(t, "sweep", []any{sweep.Tables, len(sweep.Entries), sweep.Entries[3].Variant}, []any{[]int{1}, 4, "train.lr=0.005"})

		check(t, must(st.Claim(runs[2].Identity, store.Provenance{}, "first")).Finish(store.Outcome{Status: store.Done}))
		check(t, st.SaveSweep(&sweep))
		equal(t, "id of the same sweep", sweep.ID, int64(1))
		check(t, st.Close())
	}
}

// A change to the schema needs a new format version, a migration and a new fixture.
func TestTheSchemaIsThatOfItsVersion(t *testing.T) {
	const describe = `SELECT group_concat(sql, char(10)) || (SELECT user_version FROM pragma_user_version) FROM (SELECT sql FROM sqlite_schema ORDER BY name)`
	equal(t, "schema", query(t, storetest.Open(t).Path(), describe), query(t, versionOne(t), describe))
}

func TestTheManualsQueries(t *testing.T) {
	db := must(sql.Open("sqlite3", versionOne(t)))
	defer db.Close()
	var answers []string
	for _, block := range regexp.MustCompile("(?s)```sql\r?\n(.*?)```").FindAllStringSubmatch(string(must(os.ReadFile("../docs/store.md"))), -1) {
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
		"rmf volcano 2 running rmf volcano 3 missing",
		"2 rmf volcano 6000",
	})
}
