package output

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rmfbench/rmfbench/internal/fault"
)

func writing(text string, err error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, _ = io.WriteString(w, text)
		return err
	}
}

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	path, broken := filepath.Join(t.TempDir(), "new", "folder", "file"), errors.New("broken")
	if err := File(path, writing("old", nil)); err != nil {
		t.Fatal(err)
	}
	if err := File(path, writing("half of the new", broken)); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
	text, _ := os.ReadFile(path)
	if beside, _ := os.ReadDir(filepath.Dir(path)); string(text) != "old" || len(beside) != 1 {
		t.Errorf("the file holds %q, in a folder of %v", text, beside)
	}
}

func TestAnUnusablePathIsBadInput(t *testing.T) {
	folder := t.TempDir()
	file := filepath.Join(folder, "file")
	if err := File(file, writing("", nil)); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{folder, filepath.Join(file, "below")} {
		if err := File(path, writing("text", nil)); !fault.IsInput(err) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

// What a folder holds in the middle of a write is what kill -9 would leave there.
func TestAnUnfinishedFileHasNoName(t *testing.T) {
	folder := t.TempDir()
	f, _ := createUnnamed(folder, "probe")
	if f == nil {
		t.Skip("this system or file system has no unnamed files")
	}
	defer f.Close()
	for before := range 2 {
		if err := File(filepath.Join(folder, "file"), func(w io.Writer) error {
			_, err := w.Write(make([]byte, 1<<20))
			if entries, _ := os.ReadDir(folder); len(entries) != before {
				t.Errorf("the folder holds %v", entries)
			}
			return err
		}); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAWriteRemovesOnlyAbandonedFiles(t *testing.T) {
	folder := t.TempDir()
	files := []struct {
		name  string
		age   time.Duration
		stays bool
	}{
		{".ABCDEFGHIJKLMNOPQRSTUVWXYZ.partial", 25 * time.Hour, false},
		{".ZBCDEFGHIJKLMNOPQRSTUVWXYA.partial", time.Hour, true},
		{".thesis.partial", 25 * time.Hour, true},
	}
	for _, f := range files {
		path, then := filepath.Join(folder, f.name), time.Now().Add(-f.age)
		if err := errors.Join(os.WriteFile(path, nil, 0o666), os.Chtimes(path, then, then)); err != nil {
			t.Fatal(err)
		}
	}
	if err := File(filepath.Join(folder, "file"), writing("", nil)); err != nil {
		t.Fatal(err)
	}
	for _, f := range files {
		if _, err := os.Stat(filepath.Join(folder, f.name)); (err == nil) != f.stays {
			t.Errorf("%s: %v", f.name, err)
		}
	}
}

func TestAPrivateFileStaysPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such permissions")
	}
	path := filepath.Join(t.TempDir(), "file")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), File(path, writing("new", nil))); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 || info.Size() != 3 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestARenameWaitsForAReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		held := errors.New("held")
		for reading, want := range map[time.Duration]error{time.Second / 2: nil, time.Minute: ErrInUse} {
			began := time.Now()
			err := whenFree(func() error {
				if time.Since(began) < reading {
					return held
				}
				return nil
			}, func(err error) bool { return errors.Is(err, held) })
			if !errors.Is(err, want) {
				t.Errorf("with a reader for %v: got %v, want %v", reading, err, want)
			}
		}
	})
}
