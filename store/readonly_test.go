//go:build unix

package store_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/store"
)

func init() {
	roles["read"] = func(path string) error {
		const nobody = 65534
		if os.Getuid() == 0 { // whom permissions do not stop
			if err := syscall.Setuid(nobody); err != nil {
				return err
			}
		}
		if _, err := store.Open(path); !fault.IsInput(err) {
			return fmt.Errorf("opening for writing: %w", err)
		}
		st, err := store.OpenExisting(path)
		if err != nil {
			return err
		}
		if _, err := st.Remove(store.Filter{IDs: []int64{1}}, false); !fault.IsInput(err) {
			return fmt.Errorf("removing a run: %w", err)
		}
		fmt.Print(len(must(st.Runs(store.Filter{}))), len(must(st.Runs(store.Filter{Statuses: []store.Status{store.Running}}))))
		return st.Close()
	}
}

// forbidWriting lasts until the test ends.
func forbidWriting(t *testing.T, folder string) {
	chmod := func(mode fs.FileMode) {
		check(t, filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error { return os.Chmod(path, mode) }))
	}
	check(t, os.Chmod(filepath.Dir(folder), 0o755))
	chmod(0o555)
	t.Cleanup(func() { chmod(0o755) })
}

func TestReadingInAReadOnlyFolder(t *testing.T) {
	for state, want := range map[string]string{"closed": "6 0", "in use": "7 1", "killed": "7 0", "format 1": "3 0"} {
		t.Run(state, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "bench.db")
			if state == "format 1" {
				path = frozen(t, 1)
			} else {
				filled(t, path)
			}
			folder := filepath.Dir(path)
			if state == "in use" || state == "killed" {
				kill := started(t, process(t, "hang", path))
				if state == "in use" {
					defer kill()
				} else {
					kill()
				}
			}
			forbidWriting(t, folder)
			before := snapshot(t, folder)
			equal(t, "runs, and those running", string(must(process(t, "read", path).Output())), want)
			if !maps.Equal(snapshot(t, folder), before) {
				t.Error("the folder changed")
			}
		})
	}
}
