package outside

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/internal/fault"
)

// Check refuses a program whose executable, script or further files are missing.
func Check(program experiments.Program) error {
	if _, err := locate(program); err != nil {
		return err
	}
	needed := slices.Clone(program.Files)
	scripts := []string{".py", ".r", ".jl", ".sh"}
	if arguments := program.Command[1:]; len(arguments) > 0 && !strings.ContainsAny(arguments[0], "= ") &&
		slices.Contains(scripts, strings.ToLower(filepath.Ext(arguments[0]))) {
		needed = append(needed, inDir(program, arguments[0]))
	}
	for _, path := range needed {
		if _, err := os.Stat(path); err != nil {
			return fault.Input("cannot read %s: %w; paths are relative to the experiment file", path, errors.Unwrap(err))
		}
	}
	return nil
}

func inDir(program experiments.Program, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(program.Dir, path)
}

func isPath(name string) bool { return filepath.Base(name) != name }

// locate finds the executable: a bare name on the PATH, and a path from the program's folder.
func locate(program experiments.Program) (string, error) {
	if len(program.Command) == 0 {
		return "", fault.Input(`the command is empty; write it like ["python", "mine.py"]`)
	}
	name := program.Command[0]
	path, err := name, error(nil)
	if isPath(name) {
		path, err = filepath.Abs(inDir(program, name))
	}
	if err == nil {
		path, err = exec.LookPath(path)
	}
	if err == nil {
		return path, nil
	}
	advice := "install it, or give its path from the experiment file's folder, such as ./" + filepath.Base(name)
	switch {
	case errors.Is(err, fs.ErrPermission):
		advice = "make it executable, or put its interpreter first"
	case strings.Contains(name, " "):
		advice = `no shell reads the command, so list each word by itself, like ["python", "mine.py"]`
	}
	return "", fault.Input("cannot run %q: %w; %s", name, errors.Unwrap(err), advice)
}

// Hash identifies what decides a program's numbers: its command, the content of
// every file that an argument names, alone or after "=", and that of
// Program.Files, which may be folders. An executable counts only if it is given
// by a relative path. Moving the whole folder does not change the hash.
func Hash(program experiments.Program) (string, error) {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q\n", program.Command)
	var paths []string
	for i, word := range program.Command {
		if i == 0 && (!isPath(word) || filepath.IsAbs(word)) {
			continue
		}
		_, value, _ := strings.Cut(word, "=")
		for _, name := range []string{word, value} {
			if info, err := os.Stat(inDir(program, name)); err == nil && info.Mode().IsRegular() {
				paths = append(paths, inDir(program, name))
			}
		}
	}
	for _, path := range append(paths, program.Files...) {
		if err := hashPath(hash, path, "."); err != nil {
			return "", fault.Input("cannot read a file of %s: %w", strings.Join(program.Command, " "), err)
		}
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

// hashPath writes a line with the name and digest of each file at or under path.
// It passes over what running a program leaves in a folder: hidden entries and __pycache__.
func hashPath(w io.Writer, path, name string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if info.Mode().IsRegular() {
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		defer f.Close()
		digest := sha256.New()
		_, err = io.Copy(digest, f)
		fmt.Fprintf(w, "%q %x\n", name, digest.Sum(nil))
		return err
	}
	if !info.IsDir() {
		return nil
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if child := entry.Name(); err == nil && !strings.HasPrefix(child, ".") && child != "__pycache__" {
			err = hashPath(w, filepath.Join(path, child), name+"/"+child)
		}
	}
	return err
}
