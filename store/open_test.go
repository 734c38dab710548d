package store_test

import (
	"bytes"
	"database/sql"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/store"
	"github.com/rmfbench/rmfbench/store/storetest"
)

// execute runs SQL on a file as another program would.
func execute(t testing.TB, path, statements string) {
	t.Helper()
	db := must(sql.Open("sqlite3", path))
	defer db.Close()
	_, err := db.Exec(statements)
	check(t, err)
}

// query returns the one value that a statement gives.
func query(t testing.TB, path, statement string) (value string) {
	t.Helper()
	db := must(sql.Open("sqlite3", path))
	defer db.Close()
	check(t, db.QueryRow(statement).Scan(&value))
	return value
}

// filled makes a closed store of six runs.
func filled(t testing.TB, path string) {
	t.Helper()
	st := must(store.Open(path))
	storetest.Fill(t, st, storetest.Spec{Points: 100, Samples: 2})
	check(t, st.Close())
}

// snapshot maps everything under a folder to its content.
func snapshot(t testing.TB, folder string) map[string]string {
	t.Helper()
	files := map[string]string{}
	check(t, filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path) // nothing, for a folder
		files[path] = string(content)
		return err
	}))
	return files
}

func TestUnusableFilesAreRefusedAndUnharmed(t *testing.T) {
	text := func(content string) func(string) { return func(path string) { writeFile(t, path, content) } }
	edited := func(edit func([]byte) []byte) func(string) {
		return func(path string) {
			filled(t, path)
			writeFile(t, path, string(edit(must(os.ReadFile(path)))))
		}
	}
	for name, c := range map[string]struct {
		make       func(path string)
		says       string
		onlyToOpen bool // a reader meets the damage later
	}{
		"one byte": {make: text("\n"), says: "not a store"},
		"text":     {make: text(strings.Repeat("lat,lon\n", 1000)), says: "not a store"},
		"folder":   {make: func(path string) { check(t, os.Mkdir(path, 0o777)) }, says: "is a folder"},
		"foreign":  {make: func(path string) { execute(t, path, `CREATE TABLE runs (x)`) }, says: "not a store"},
		"foreign in WAL mode": {says: "not a store", make: func(path string) {
			execute(t, path, `PRAGMA journal_mode = wal; CREATE TABLE runs (x)`)
		}},
		"newer": {says: "install a newer one", make: func(path string) {
			filled(t, path)
			execute(t, path, `PRAGMA user_version = 3`)
		}},
		"a table dropped": {says: "damaged", make: func(path string) {
			filled(t, path)
			execute(t, path, `DROP TABLE scores`)
		}},
		"truncated": {make: edited(func(b []byte) []byte { return b[:len(b)/2] }), says: "damaged"},
		"overwritten": {says: "damaged", onlyToOpen: true, make: edited(func(b []byte) []byte {
			return append(b[:len(b)-8192], bytes.Repeat([]byte{0xff}, 8192)...)
		})},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			path := filepath.Join(folder, "bench.db")
			c.make(path)
			before := snapshot(t, folder)
			openers := []func(string) (*store.Store, error){store.Open, store.OpenShard}
			if !c.onlyToOpen {
				openers = append(openers, store.OpenExisting)
			}
			for _, open := range openers {
				if _, err := open(path); !fault.IsInput(err) || !strings.Contains(err.Error(), c.says) || !strings.Contains(err.Error(), path) {
					t.Errorf("got %v, want bad input that says %q", err, c.says)
				}
			}
			if !maps.Equal(snapshot(t, folder), before) {
				t.Error("the folder changed")
			}
		})
	}
}

func TestAForeignLogIsNotFoldedIn(t *testing.T) {
	live, path := filepath.Join(t.TempDir(), "live.db"), filepath.Join(t.TempDir(), "crashed.db")
	db := must(sql.Open("sqlite3", live))
	defer db.Close()
	must(db.Exec(`PRAGMA journal_mode = wal; CREATE TABLE theirs (x)`))
	for _, suffix := range []string{"", "-wal"} {
		writeFile(t, path+suffix, string(must(os.ReadFile(live+suffix))))
	}
	if _, err := store.Open(path); !fault.IsInput(err) {
		t.Errorf("got %v", err)
	}
	for _, suffix := range []string{"", "-wal"} {
		if !bytes.Equal(must(os.ReadFile(path+suffix)), must(os.ReadFile(live+suffix))) {
			t.Errorf("%s changed", path+suffix)
		}
	}
}

func TestMissingAndImpossibleStores(t *testing.T) {
	folder := t.TempDir()
	if _, err := store.OpenExisting(filepath.Join(folder, "runs", "bench.db")); !errors.Is(err, store.ErrMissing) || !fault.IsInput(err) {
		t.Errorf("a missing store: %v", err)
	}
	equal(t, "files made", len(must(os.ReadDir(folder))), 0)
	writeFile(t, filepath.Join(folder, "file"), "")
	for _, path := range []string{"", filepath.Join(folder, "file", "bench.db")} {
		if _, err := store.Open(path); !fault.IsInput(err) {
			t.Errorf("%q: %v", path, err)
		}
	}
}

func TestAwkwardPaths(t *testing.T) {
	t.Chdir(t.TempDir())
	names := []string{"a b/c#d %41&é.db"}
	if runtime.GOOS != "windows" {
		names = append(names, "what?mode=ro", ":memory:", "file:x.db")
	}
	for _, name := range names {
		filled(t, name)
		if must(os.Stat(name)).Size() == 0 {
			t.Errorf("%s is empty", name)
		}
		st := must(store.OpenExisting(name))
		equal(t, name, len(content(st)), 6)
		check(t, st.Close())
	}
}

func TestALinkLeadsToTheSameLocks(t *testing.T) {
	st := storetest.Open(t)
	link := filepath.Join(t.TempDir(), "link.db")
	if err := os.Symlink(st.Path(), link); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	must(claim(st, "k"))
	other := must(store.Open(link))
	defer other.Close()
	if _, err := claim(other, "k"); !errors.Is(err, store.ErrBusy) {
		t.Errorf("got %v", err)
	}
}

func TestJournalModes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bench.db")
	for _, c := range []struct {
		open func(string) (*store.Store, error)
		want string
	}{{store.OpenShard, "delete"}, {store.OpenExisting, "delete"}, {store.Open, "wal"}, {store.OpenOnNetwork, "delete"}} {
		check(t, must(c.open(path)).Close())
		equal(t, "journal", query(t, path, `PRAGMA journal_mode`), c.want)
	}
}

func TestAShardJoinsALocalStoreInUse(t *testing.T) {
	st := storetest.Open(t)
	must(claim(st, "k"))
	shard := must(store.OpenShard(st.Path()))
	defer shard.Close()
	equal(t, "the other's run", must(shard.Find("k")).Status, store.Running)
}

func TestAnotherHostsRunIsNotTakenForDead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bench.db")
	status := func(open func(string) (*store.Store, error)) store.Status {
		st := must(open(path))
		defer st.Close()
		return must(st.Find("1")).Status
	}
	filled(t, path)
	const elsewhere = `UPDATE runs SET status = 'running', host = 'node7', lock = '1-x' WHERE id = 1`
	execute(t, path, elsewhere)
	equal(t, "on a network", status(store.OpenOnNetwork), store.Running)
	equal(t, "on a local disk, whose locks tell", status(store.OpenExisting), store.Interrupted)
	equal(t, "for the task that owns it", status(store.OpenShardOnNetwork), store.Interrupted)

	execute(t, path, elsewhere)
	st := must(store.OpenOnNetwork(path))
	defer st.Close()
	if _, err := st.Claim(must(st.Find("1")).Identity, store.Provenance{}, ""); !errors.Is(err, store.ErrBusy) || !strings.Contains(err.Error(), "node7") {
		t.Errorf("claiming it: %v", err)
	}
	equal(t, "a live run's release", must(st.Release(must(claim(st, "live")).Run().Host)), 0)
	equal(t, "release", must(st.Release("node7")), 1)
	equal(t, "afterwards", must(st.Find("1")).Status, store.Interrupted)
}
