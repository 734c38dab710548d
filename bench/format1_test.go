package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/methods/network"
)

// A releasedStore is a copy of testdata/format-1, which the first release made.
type releasedStore struct {
	workspace
	db string
}

func copyReleased(t *testing.T) releasedStore {
	s := releasedStore{workspace{t, t.TempDir()}, "bench.db"}
	s.check(os.CopyFS(s.folder, os.DirFS("testdata/format-1")))
	return s
}

func (s releasedStore) bench(args string) []byte { return s.succeed(args + " --db " + s.db) }

func (s releasedStore) file(name string) []byte {
	content, err := os.ReadFile(s.path(name))
	s.check(err)
	return content
}

// rows reads CSV by its header.
func (s releasedStore) rows(text []byte) (rows []map[string]string) {
	records, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil || len(records) < 2 {
		s.Fatalf("%v in %q", err, text)
	}
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, name := range records[0] {
			row[name] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

// alike reports whether the rows have the same text in these columns, or numbers that are near.
func alike(a, b map[string]string, tolerance float64, columns ...string) bool {
	return !slices.ContainsFunc(columns, func(name string) bool {
		x, errX := strconv.ParseFloat(a[name], 64)
		y, errY := strconv.ParseFloat(b[name], 64)
		return a[name] != b[name] && (errX != nil || errY != nil || !(math.Abs(x-y) <= tolerance))
	})
}

// checkRuns allows fields that the first release did not have.
func (s releasedStore) checkRuns() {
	var got, want []map[string]any
	if json.Unmarshal(s.bench("runs --json"), &got) != nil || json.Unmarshal(s.file("want/runs.json"), &want) != nil || len(got) != len(want) {
		s.Fatalf("%d runs, not %d", len(got), len(want))
	}
	for i := range want {
		for field, value := range want[i] {
			if !reflect.DeepEqual(got[i][field], value) {
				s.Errorf("run %d has the %s %v, not %v", i+1, field, got[i][field], value)
			}
		}
	}
	if !slices.EqualFunc(s.rows(s.bench("export --curves --format csv")), s.rows(s.file("want/curves.csv")), func(got, want map[string]string) bool {
		return alike(got, want, 0, "id", "curve", "step", "value")
	}) {
		s.Error("the curves differ")
	}
	checkpoints, _ := filepath.Glob(s.path(s.db + ".files/runs/*/checkpoint.safetensors"))
	if len(checkpoints) != 1 {
		s.Fatalf("the checkpoints are %v", checkpoints)
	}
	if _, err := network.ReadCheckpoint(checkpoints[0]); err != nil {
		s.Error(err)
	}
}

// checkTables looks for every number of the first release's tables, whatever their layout now.
func (s releasedStore) checkTables() {
	for _, experiment := range []string{"old", "prior", "guided", "band"} {
		got := s.rows(s.bench("report --format csv --experiment " + experiment))
		for _, want := range s.rows(s.file("want/" + experiment + ".csv")) {
			if want["mean"] != "" && !slices.ContainsFunc(got, func(row map[string]string) bool { return alike(row, want, 1e-12, "mean", "sd", "n") }) {
				s.Errorf("%s lacks the cell %s, %s of table %s", experiment, want["row"], want["column"], want["table"])
			}
		}
	}
}

func (s releasedStore) checkSamples() {
	const degrees = 1e-3 // float32 differs between instruction sets
	for _, args := range []string{"1", "2", "3", "4", "5", "6", "10 --label north"} {
		got := s.rows(s.bench("sample -n 4 --nfe 2 --seed 7 " + args))
		want := s.rows(s.file("want/sample-" + strings.Fields(args)[0] + ".csv"))
		if !slices.EqualFunc(got, want, func(a, b map[string]string) bool { return alike(a, b, degrees, slices.Collect(maps.Keys(b))...) }) {
			s.Errorf("run %s draws %v, not %v", args, got, want)
		}
	}
}

func TestTheFirstReleasesStoreGivesWhatItGave(t *testing.T) {
	for name, c := range map[string]struct {
		first, db string
		changes   bool
	}{
		"as it is": {"runs", "bench.db", false},
		"upgraded": {"rm --status failed", "bench.db", true},
		"merged":   {"merge bench.db", "new.db", false},
	} {
		t.Run(name, func(t *testing.T) {
			s := copyReleased(t)
			s.db = c.db
			before := s.file("bench.db")
			s.bench(c.first)
			s.checkRuns()
			s.checkTables()
			s.checkSamples()
			if changed := !bytes.Equal(s.file("bench.db"), before); changed != c.changes {
				t.Errorf("changed is %v for the old store", changed)
			}
		})
	}
}

func TestTheFirstReleasesBaselineStillGates(t *testing.T) {
	s := copyReleased(t)
	out := s.bench("check old.toml --set methods=[rmf] --set score.nfe=[1] --set score.nll=false --set seeds=[0,1,2,3,4] --baseline baseline.json --json")
	var result struct{ Verdict string }
	if err := json.Unmarshal(out, &result); err != nil || result.Verdict != "pass" {
		t.Errorf("%v in %s", err, out)
	}
}

func TestABackupRepairsAModel(t *testing.T) {
	s := copyReleased(t)
	models, _ := filepath.Glob(s.path("bench.db.files/runs/*/model.safetensors"))
	for _, path := range models {
		content, err := os.ReadFile(path)
		s.check(err)
		content[len(content)-1] ^= 1
		s.check(os.WriteFile(path, content, 0o666))
	}
	s.check(os.CopyFS(s.path("backup"), os.DirFS("testdata/format-1")))
	if out := string(s.bench("merge backup/bench.db")); !strings.Contains(out, "11 of them repaired") {
		t.Error(out)
	}
	s.checkSamples()
}
