// Package output writes files whole or not at all.
package output

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// ErrInUse means that the old file stays because another process has it open, which
// only Windows minds.
var ErrInUse = errors.New("another program has it open; close it there and try again")

// File creates path and its folders with what write produces. An existing file
// is replaced only once the new one is complete and on disk, and its permissions
// are kept. A device or pipe, such as /dev/stdout, is written in place.
func File(path string, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return stream(path, write)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return fault.Input("cannot write %s: %w", path, err)
	}
	removeAbandoned(folder)
	partial := filepath.Join(folder, "."+rand.Text()+".partial")
	f, link := createUnnamed(folder, path)
	if f == nil {
		if f, err = os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
			return fault.Input("cannot write %s: %w", path, errors.Unwrap(err))
		}
	}
	defer os.Remove(partial)
	defer f.Close()
	if old != nil {
		_ = f.Chmod(old.Mode().Perm()) // which some file systems do not have
	}
	if err = errors.Join(buffered(f, write), f.Sync()); err == nil && link != nil {
		if link(path) == nil { // there was nothing to replace
			return f.Close()
		}
		err = link(partial)
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = whenFree(func() error { return rename(partial, path) }, isInUse)
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

// JSON writes a value to path, as File does.
func JSON(path string, value any) error {
	return File(path, func(w io.Writer) error { return json.NewEncoder(w).Encode(value) })
}

// rename works within one folder. Unlike os.Rename, on Windows it replaces a file
// that is open, if the reader allows that.
func rename(from, to string) error {
	folder, err := os.OpenRoot(filepath.Dir(to))
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Rename(filepath.Base(from), filepath.Base(to))
}

// whenFree gives another process a second to let go of the file.
func whenFree(replace func() error, isInUse func(error) bool) error {
	for range 20 {
		if err := replace(); !isInUse(err) {
			return err
		}
		time.Sleep(50 * time.Millisecond)
	}
	return ErrInUse
}

var (
	partialName = regexp.MustCompile(`^\.[A-Z2-7]{26,}\.partial$`)
	tidied      sync.Map // of folders, so that many writes list each once
)

// removeAbandoned removes what killed writers left in a folder. A file of the last day may
// have a live writer, perhaps on another machine.
func removeAbandoned(folder string) {
	if _, done := tidied.LoadOrStore(folder, true); done {
		return
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !partialName.MatchString(entry.Name()) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.Remove(filepath.Join(folder, entry.Name())) // or it only wastes space
		}
	}
}

// isInUse knows Windows's ERROR_ACCESS_DENIED and ERROR_SHARING_VIOLATION.
func isInUse(err error) bool {
	return runtime.GOOS == "windows" && (errors.Is(err, syscall.Errno(5)) || errors.Is(err, syscall.Errno(32)))
}

func stream(path string, write func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return fault.Input("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return errors.Join(buffered(f, write), f.Close())
}

func buffered(w io.Writer, write func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(w, 1<<16)
	if err := write(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}
