// Package outside runs a [method.NAME] program: a method written in any language.
// docs/own-method.md gives the contract.
package outside

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// A Program is a [method.NAME] table. In a plan, Files and Dir are absolute.
type Program struct {
	Command   []string `toml:"command" help:"The program and its arguments, one to an item. No shell reads them."`
	Label     string   `toml:"label" help:"Its name in tables and figures. Without it, NAME."`
	Densities bool     `toml:"densities" default:"false" help:"Whether it can write log densities, which give it an NLL."`
	Files     []string `toml:"files" empty:"ok" help:"Files and folders, besides its own code, whose content decides its numbers."`
	Ignore    []string `toml:"ignore" empty:"ok" help:"Files and folders beside it that decide nothing, as patterns such as data or plot_*.py."`
	Dir       string   `toml:"dir" default:"." help:"The folder in which it runs."`
}

func (p Program) String() string { return strings.Join(p.Command, " ") }

// check refuses a program whose executable, script or further files are missing.
func (p Program) check() error {
	if _, err := p.executable(); err != nil {
		return err
	}
	needed := append([]string{p.Dir}, p.Files...)
	if arguments := p.Command[1:]; len(arguments) > 0 && !strings.ContainsAny(arguments[0], "= ") && isScript(arguments[0]) {
		needed = append(needed, p.inDir(arguments[0]))
	}
	for _, path := range needed {
		if _, err := os.Stat(path); err != nil {
			return fault.Input("cannot read %s: %w; paths are relative to the experiment file", path, errors.Unwrap(err))
		}
	}
	for _, pattern := range p.Ignore {
		if _, err := filepath.Match(pattern, ""); err != nil {
			return fault.Input("ignore: %q is not a pattern; write it like data or plot_*.py", pattern)
		}
	}
	return nil
}

func (p Program) inDir(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(p.Dir, path)
}

func isPath(name string) bool { return filepath.Base(name) != name }

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// executable finds a bare name on the PATH, and a path from the program's folder.
func (p Program) executable() (string, error) {
	if len(p.Command) == 0 {
		return "", fault.Input(`the command is empty; write it like ["python", "mine.py"]`)
	}
	name := p.Command[0]
	path := name
	if isPath(name) {
		path = p.inDir(name)
	}
	path, err := exec.LookPath(path)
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
