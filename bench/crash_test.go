package main

import (
	"database/sql"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rmfbench/rmfbench/store"
)

var kills = flag.Int("kills", 4, "how often TestKillsChangeNoResult kills the sweep; above 10, its runs are long enough to checkpoint")

// smallSweep is bench run on eight runs, a teacher and a student among them.
func smallSweep(db string, steps int, flags ...string) *exec.Cmd {
	return exec.Command("bench", append([]string{
		"run", "demo", "--db", db, "--set", "methods=[rfm,rmf-mt,alpha-rmf,rmf-distill]", "--set", "seeds=[0,1]",
		"--set", "network.width=16", "--set", "train.batch=64", "--set", "train.validations=4",
		"--set", fmt.Sprint("train.steps=", steps), "--set", "report.picture=false",
	}, flags...)...)
}

func succeed(t *testing.T, command *exec.Cmd) {
	t.Helper()
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func storedRuns(t *testing.T, db string) map[string]store.Run {
	st, err := store.Open(db)
	if err != nil {
		t.Fatal(err)
	}
	defer st.Close()
	runs, err := st.Runs(store.Filter{})
	if err != nil {
		t.Fatal(err)
	}
	byKey := map[string]store.Run{}
	for _, run := range runs {
		byKey[run.Key] = run
	}
	return byKey
}

// digest checks the file, and sums its curves.
func digest(t *testing.T, db string) (text string) {
	connection, err := sql.Open("sqlite3", db)
	if err != nil {
		t.Fatal(err)
	}
	defer connection.Close()
	const query = `SELECT (SELECT integrity_check FROM pragma_integrity_check) || printf(' %d %.6f', count(*), total(value)) FROM curves`
	if err := connection.QueryRow(query).Scan(&text); err != nil || !strings.HasPrefix(text, "ok ") {
		t.Fatal(text, err)
	}
	return text
}

func TestKillsChangeNoResult(t *testing.T) {
	steps, longestLife := 2000, 400*time.Millisecond
	if *kills > 10 {
		steps, longestLife = 120_000, 3*time.Second
	}
	clean := filepath.Join(t.TempDir(), "clean.db")
	succeed(t, smallSweep(clean, steps))
	want := storedRuns(t, clean)

	for _, jobs := range []string{"1", "2"} {
		db, rng, hits, resumed := filepath.Join(t.TempDir(), "killed.db"), rand.New(rand.NewPCG(3, 3)), 0, 0
		for range *kills {
			sweep := smallSweep(db, steps, "--jobs", jobs)
			if err := sweep.Start(); err != nil {
				t.Fatal(err)
			}
			// Most lives are short, and some long enough to leave a checkpoint.
			share := rng.Float64()
			timer := time.AfterFunc(time.Duration(share*share*float64(longestLife)), func() { _ = sweep.Process.Kill() })
			if _ = sweep.Wait(); !timer.Stop() {
				hits++
			}
			for _, run := range storedRuns(t, db) {
				if run.Status != store.Done && run.Status != store.Interrupted {
					t.Fatalf("after a kill, run %d is %s", run.ID, run.Status)
				}
			}
			if checkpoints, _ := filepath.Glob(db + ".files/runs/*/checkpoint.safetensors"); checkpoints != nil {
				resumed++
			}
		}
		t.Logf("--jobs %s: %d kills hit a live sweep, and %d left a checkpoint", jobs, hits, resumed)
		succeed(t, smallSweep(db, steps, "--jobs", jobs))
		got := storedRuns(t, db)
		for key, run := range want {
			if got[key].Status != store.Done || !maps.Equal(got[key].Metrics, run.Metrics) {
				t.Errorf("--jobs %s: %s ends with %v, not %v", jobs, run.Method, got[key].Metrics, run.Metrics)
			}
		}
		if len(want) != 8 || len(got) != 8 || digest(t, db) != digest(t, clean) {
			t.Errorf("--jobs %s: %d runs and curves %s, against %d and %s", jobs, len(got), digest(t, db), len(want), digest(t, clean))
		}
	}
}

func TestSixteenProcessesDoAPlanOnce(t *testing.T) {
	db := filepath.Join(t.TempDir(), "new", "bench.db")
	logs, sweeps := make([]strings.Builder, 16), make([]*exec.Cmd, 16)
	for i := range sweeps {
		sweeps[i] = smallSweep(db, 200)
		sweeps[i].Stderr = &logs[i]
		if err := sweeps[i].Start(); err != nil {
			t.Fatal(err)
		}
	}
	trained := 0
	for i, sweep := range sweeps {
		if err := sweep.Wait(); err != nil {
			t.Errorf("%v\n%s", err, &logs[i])
		}
		trained += strings.Count(logs[i].String(), "(floor ")
	}
	if stored := len(storedRuns(t, db)); trained != 8 || stored != 8 {
		t.Errorf("%d runs were trained and %d stored, of 8", trained, stored)
	}
}
