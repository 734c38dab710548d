package output

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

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
