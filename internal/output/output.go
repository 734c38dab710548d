// Package output writes files whole or not at all.
package output

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// File creates path and its folders with what write produces. An existing file
// is replaced only once the new one is complete and on disk. A device or pipe,
// such as /dev/stdout, is written in place.
func File(path string, write func(io.Writer) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return stream(path, write)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return fault.Input("cannot write %s: %w", path, err)
	}
	partial := filepath.Join(filepath.Dir(path), "."+rand.Text()+".partial")
	f, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return fault.Input("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(partial)
	if err := errors.Join(buffered(f, write), f.Sync(), f.Close()); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return os.Rename(partial, path)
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
