package cli

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/store"
)

// checkPlace refuses the store and its folders, the published data, and the plans' files.
func (a *app) checkPlace(path string, plans []*experiments.Plan) error {
	for _, suffix := range []string{"", "-wal", "-shm", "-journal", ".files", ".slurm"} {
		if within(path, resolve(a.DB)+suffix) {
			return fault.Input("%s would overwrite the store itself or its files; write under another name", path)
		}
	}
	if within(path, a.registry.Datasets.Paths(a.dataOptions())...) {
		return fault.Input("%s is the file that a dataset is read from; write under another name", path)
	}
	var err error
	for _, plan := range plans {
		err = errors.Join(err, checkPlanFiles(path, plan))
	}
	return err
}

func checkPlanFiles(path string, plan *experiments.Plan) error {
	for name, source := range plan.Datasets {
		if within(path, source.Files()...) {
			return fault.Input("%s is the file that a dataset is read from (%s); write under another name", path, name)
		}
	}
	for name, program := range plan.Programs {
		if within(path, program.Files...) {
			return fault.Input("%s is among the files of method %s; write under another name", path, name)
		}
	}
	return nil
}

// checkSources refuses a file that the store's data or experiments came from.
func (a *app) checkSources(path string) error {
	st, err := store.OpenExisting(a.DB)
	if errors.Is(err, store.ErrMissing) {
		return nil
	} else if err != nil {
		return err
	}
	defer st.Close()
	source, err := st.IsSource(path)
	if err == nil && !source {
		source, err = a.isUnrecordedSource(st, path)
	}
	if source {
		return fault.Input("%s is the file that a dataset or experiment in %s is read from; write under another name", path, a.DB)
	}
	return err
}

// isUnrecordedSource serves the sweeps of the first release, which recorded a command and the
// hash of their points, but no path.
func (a *app) isUnrecordedSource(st *store.Store, path string) (bool, error) {
	sweeps, err := st.Sweeps()
	if err != nil {
		return false, err
	}
	splits := map[string]bool{}
	for _, sweep := range sweeps {
		for _, entry := range sweep.Entries {
			splits[entry.Data] = true
		}
	}
	for key := range splits {
		data, err := st.Data(key)
		if err != nil || data.Format != "" || slices.Contains(datasets.BuiltIn().Names(), data.Name) {
			continue
		}
		own := map[string]datasets.Source{data.Name: {File: path, Coords: data.Coords, Missing: []string{}}}
		if d, err := datasets.BuiltIn().Open(a.ctx, data.Name, own, datasets.Options{}); err == nil && d.Hash == data.Hash {
			return true, nil
		}
	}
	folders := slices.Concat([]string{"."}, parents(path), parents(a.DB))
	return slices.ContainsFunc(sweeps, func(sweep store.Sweep) bool { return a.reads(sweep, folders, path) }), nil
}

// fileWord finds the shell's word for FILE in "bench run FILE ...".
var fileWord = regexp.MustCompile(`^(?:'[^']*'|"'"|\S)*`)

// reads reports whether a sweep reads path, if its experiment file is found in one of these folders.
func (a *app) reads(sweep store.Sweep, folders []string, path string) bool {
	word := fileWord.FindString(strings.TrimPrefix(sweep.Command, "bench run "))
	file := strings.NewReplacer(`'"'"'`, "'", "'", "").Replace(word)
	return slices.ContainsFunc(folders, func(folder string) bool {
		if filepath.IsAbs(file) {
			folder = ""
		}
		plan, err := a.registry.Load(filepath.Join(folder, file), sweep.Overrides)
		return err == nil && checkPlanFiles(path, plan) != nil
	})
}

// within reports whether path is one of these places or lies below one, by any link. None need exist.
func within(path string, places ...string) bool {
	names := append(parents(path), resolve(path))
	return slices.ContainsFunc(places, func(place string) bool {
		target, _ := os.Stat(place)
		return slices.Contains(names, resolve(place)) || slices.ContainsFunc(names, func(name string) bool {
			info, _ := os.Stat(name)
			return os.SameFile(info, target)
		})
	})
}

// resolve makes a path absolute, and follows the links in the part of it that exists.
func resolve(path string) string {
	path, _ = filepath.Abs(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	} else if filepath.Dir(path) == path {
		return path
	}
	return filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
}

func parents(path string) (folders []string) {
	for path = resolve(path); filepath.Dir(path) != path; path = filepath.Dir(path) {
		folders = append(folders, filepath.Dir(path))
	}
	return folders
}
