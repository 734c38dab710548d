package main

import (
	"crypto/sha256"
	"database/sql"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/store"
)

// A workspace is a folder with the tiny experiment e.toml, which has a teacher and its student.
type workspace struct {
	*testing.T
	folder string
}

const tinyExperiment = `
methods = ["rmf-mt", "rfm", "rmf-distill"]
seeds = [0]
network = { layers = 2, width = 16 }
train = { steps = 1000, batch = 32, validations = 2 }
dataset.mine = { file = "points.csv", coords = "latlon" }
`

func newWorkspace(t *testing.T) workspace {
	w := workspace{t, t.TempDir()}
	points := "lat,lon\n"
	for i := range 100 {
		points += fmt.Sprintf("%d,%d\n", i*37%61-30, i*53%101)
	}
	w.check(os.WriteFile(w.path("points.csv"), []byte(points), 0o666))
	w.check(os.WriteFile(w.path("e.toml"), []byte(tinyExperiment), 0o666))
	return w
}

func (w workspace) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w workspace) path(name string) string { return filepath.Join(w.folder, name) }

// command is bench with these arguments, which hold no spaces.
func (w workspace) command(args string) *exec.Cmd {
	command := exec.CommandContext(w.Context(), "bench", strings.Fields(args)...)
	command.Dir, command.Env = w.folder, append(os.Environ(), "BENCH_CHECKPOINT_SECONDS=0.005")
	return command
}

func (w workspace) start(command *exec.Cmd) <-chan error {
	w.check(command.Start())
	exit := make(chan error, 1)
	go func() { exit <- command.Wait() }()
	return exit
}

// succeed returns the command's standard output.
func (w workspace) succeed(args string) []byte {
	w.Helper()
	var log strings.Builder
	command := w.command(args)
	command.Stderr = &log
	out, err := command.Output()
	if err != nil {
		w.Fatalf("bench %s: %v\n%s%s", args, err, out, &log)
	}
	return out
}

func (w workspace) store(name string) *store.Store {
	st, err := store.Open(w.path(name))
	w.check(err)
	w.Cleanup(func() { _ = st.Close() })
	return st
}

// open connects to a store as another program would.
func (w workspace) open(name string) *sql.DB {
	db, err := sql.Open("sqlite3", w.path(name)+"?_busy_timeout=60000")
	w.check(err)
	w.Cleanup(func() { _ = db.Close() })
	return db
}

// query returns the one value that a statement gives.
func (w workspace) query(db *sql.DB, statement string) string {
	w.Helper()
	var value sql.NullString
	w.check(db.QueryRow(statement).Scan(&value))
	return value.String
}

// audited makes an empty store that notes each evaluation that is stored, and each run that is removed.
func (w workspace) audited(name string) *sql.DB {
	w.check(w.store(name).Close())
	db := w.open(name)
	_, err := db.Exec(`
		CREATE TABLE stored (run, name);
		CREATE TABLE gone (method);
		CREATE TRIGGER storing AFTER INSERT ON evaluations BEGIN INSERT INTO stored VALUES (new.run, new.name); END;
		CREATE TRIGGER going AFTER DELETE ON runs BEGIN INSERT INTO gone VALUES (old.method); END`)
	w.check(err)
	return db
}

// checkAudit holds that nothing was done twice. Only the runs of rmf are ever removed.
func (w workspace) checkAudit(db *sql.DB) {
	w.Helper()
	if twice := w.query(db, `SELECT group_concat(run || ' ' || name) FROM (SELECT * FROM stored GROUP BY run, name HAVING count(*) > 1)`); twice != "" {
		w.Error("stored more than once:", twice)
	}
	if lost := w.query(db, `SELECT group_concat(method) FROM gone WHERE method != 'rmf'`); lost != "" {
		w.Error("removed:", lost)
	}
}

// checkSame compares two stores in all but their ids, times and sweeps.
func (w workspace) checkSame(name, clean string) {
	w.Helper()
	got, want := w.content(name), w.content(clean)
	for _, side := range []struct {
		verb        string
		these, from []string
	}{{"has", got, want}, {"lacks", want, got}} {
		for _, line := range side.these {
			if _, found := slices.BinarySearch(side.from, line); !found {
				w.Fatalf("unlike %s, %s %s %.300s", clean, name, side.verb, line)
			}
		}
	}
}

// content has a sorted line for each run, score, curve and file.
func (w workspace) content(name string) []string {
	lines := strings.Split(w.query(w.open(name), `SELECT group_concat(line, char(10)) FROM (
		SELECT integrity_check AS line FROM pragma_integrity_check
		UNION ALL SELECT concat_ws(' ', key, status, steps, lock) FROM runs
		UNION ALL SELECT concat_ws(' ', key, evaluation, name, quote(value), jackknife) FROM runs JOIN scores ON run = id WHERE name NOT LIKE '%seconds%'
		UNION ALL SELECT concat_ws(' ', key, name, group_concat(step || ':' || quote(value) ORDER BY step)) FROM runs JOIN curves ON run = id GROUP BY id, name)`), "\n")
	files := os.DirFS(w.path(name + ".files"))
	w.check(fs.WalkDir(files, ".", func(path string, _ fs.DirEntry, err error) error {
		content, _ := fs.ReadFile(files, path) // nothing, for a folder
		lines = append(lines, fmt.Sprintf("%s %x", path, sha256.Sum256(content)))
		return err
	}))
	slices.Sort(lines)
	return lines
}
