package outside

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A file may be part of a program.
type file struct {
	name   string // its path from where the search began
	module string // the name by which other code would load it; empty if it needs none
	listed bool   // by the command, or under files
}

var (
	codeExtensions = strings.Fields(`.py .pyx .pxd .sh .bash .bat .cmd .ps1 .r .jl .m .lua .pl .pm .rb .js .mjs .cjs .ts .stan
		.c .cc .cpp .cxx .h .hpp .cu .cuh .f .f90 .go .rs .zig .swift .hs .ml .cs .java .kt .scala .jar .so .pyd .dll .dylib`)
	// outputFolders hold what programs and their trackers write, often with a copy of the code.
	outputFolders = strings.Fields("runs logs outputs checkpoints wandb mlruns lightning_logs")
	// libraryMarks are found in virtual environments, Conda's environments and caches.
	libraryMarks = strings.Fields("pyvenv.cfg conda-meta CACHEDIR.TAG")

	redirection = regexp.MustCompile(`(>+|\btee(\s+-a)?\s)\s*\S+`)
	shellWord   = regexp.MustCompile(`"[^"]*"|'[^']*'|[^\s"'=;&|<>()]+`)
	shellFolder = regexp.MustCompile(`(?:\bcd\s+|PYTHONPATH=)("[^"]*"|'[^']*'|[^\s;&|:]+)`)
	storeSuffix = regexp.MustCompile(`(\.files|\.slurm|-wal|-shm|-journal)$`)
)

// A search gathers a program's files.
type search struct {
	Program
	found                map[string]file // by path
	visited              map[string]bool
	entries, mostEntries int
}

// findFiles lists the files that the command names, those of Files, and the source
// files at or below the program's folder and the folder of each script that it names.
func findFiles(p Program, mostEntries int) (map[string]file, error) {
	s := search{Program: p, found: map[string]file{}, visited: map[string]bool{}, mostEntries: mostEntries}
	for _, path := range p.Files {
		if err := s.walk(path, filepath.Base(path), true); err != nil {
			return nil, err
		}
	}
	clear(s.visited)
	folders := []string{p.Dir}
	for _, path := range p.named() {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || extension(path) == ".log" || s.ignores(filepath.Base(path)) {
			continue
		}
		s.add(path, filepath.Base(path), true)
		if target, err := filepath.EvalSymlinks(path); err == nil && isSource(target) && !isLibrary(filepath.Dir(filepath.Dir(target))) {
			folders = append(folders, filepath.Dir(target))
		}
	}
	for _, match := range shellFolder.FindAllStringSubmatch(p.String(), -1) {
		folders = append(folders, p.inDir(strings.Trim(match[1], `"'`)))
	}
	for _, folder := range folders {
		if err := s.walk(folder, ".", false); err != nil {
			return nil, err
		}
	}
	return s.found, nil
}

// named lists the paths that the command's words might be, also after "=" and within
// a line for a shell. An installed interpreter is not among them.
func (p Program) named() (paths []string) {
	path, _ := p.executable()
	if system := slices.Contains([]string{"/bin", "/usr/bin"}, filepath.Dir(path)); isPath(p.Command[0]) && !system || slices.Contains(codeExtensions, extension(p.Command[0])) {
		paths = append(paths, path)
	}
	for _, argument := range p.Command[1:] {
		_, value, _ := strings.Cut(argument, "=")
		paths = append(paths, p.inDir(argument), p.inDir(value))
		for _, word := range shellWord.FindAllString(redirection.ReplaceAllString(argument, ""), -1) {
			paths = append(paths, p.inDir(strings.Trim(word, `"'`)))
		}
	}
	return paths
}

func (s *search) add(path, name string, listed bool) {
	if _, known := s.found[path]; known {
		return
	}
	f := file{name: filepath.ToSlash(name), listed: listed}
	if isScript(path) {
		if f.module = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)); strings.HasPrefix(f.module, "__") {
			f.module = filepath.Base(filepath.Dir(name)) // a package's __init__.py or __main__.py
		}
	}
	s.found[path] = f
}

// walk adds the files at or below path: all of them if it is listed, and otherwise source files.
func (s *search) walk(path, name string, listed bool) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil //nolint:nilerr // a broken link, or a file that has just gone
	case !info.IsDir():
		if info.Mode().IsRegular() && (listed || isSource(path)) {
			s.add(path, name, listed)
		}
		return nil
	}
	target, _ := filepath.EvalSymlinks(path)
	if s.visited[target] {
		return nil
	}
	s.visited[target] = true
	entries, err := readFolder(path, s.mostEntries+1-s.entries)
	if s.entries += len(entries); s.entries > s.mostEntries {
		return fmt.Errorf("there are more than %d files to search, by the end of %s; give the program a folder of its own and set dir to it, or list large folders under ignore", s.mostEntries, path)
	}
	for _, entry := range entries {
		child, childName := filepath.Join(path, entry.Name()), filepath.Join(name, entry.Name())
		plain := entry.Type().IsRegular()
		if err != nil || plain && !listed && !isSource(child) || s.ignores(childName) || isByProduct(child) || !plain && !listed && holdsNoCode(child) {
			continue
		}
		err = s.walk(child, childName, listed)
	}
	return err
}

// readFolder returns a folder's first entries, sorted. One that may not be read has none, for the program too.
func readFolder(path string, most int) ([]fs.DirEntry, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, nil
	}
	defer f.Close()
	entries, err := f.ReadDir(most)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

func (s *search) ignores(name string) bool {
	return slices.ContainsFunc(s.Ignore, func(pattern string) bool {
		whole, _ := filepath.Match(filepath.Clean(pattern), name)
		last, _ := filepath.Match(filepath.Clean(pattern), filepath.Base(name))
		return whole || last
	})
}

func isScript(path string) bool {
	return slices.Contains([]string{".py", ".r", ".jl", ".sh"}, extension(path))
}

// isSource goes by the extension, or by the #! that opens a script without one.
func isSource(path string) bool {
	if kind := extension(path); kind != "" {
		return slices.Contains(codeExtensions, kind)
	}
	if strings.EqualFold(filepath.Base(path), "Makefile") {
		return true
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	start, _ := io.ReadAll(io.LimitReader(f, 2))
	return string(start) == "#!"
}

// isByProduct tells what never counts: hidden files, logs, Python's cache, and a store with what lies in runs/ beside it.
func isByProduct(path string) bool {
	name := filepath.Base(path)
	if name == "runs" {
		path = filepath.Join(path, "bench.db")
	}
	store := storeSuffix.ReplaceAllString(path, "")
	return name[0] == '.' || name == "__pycache__" || extension(name) == ".log" || exists(store+".files") || exists(store+".slurm")
}

// holdsNoCode tells the folders of installed libraries, and those of output unless they are Python packages.
func holdsNoCode(folder string) bool {
	name := filepath.Base(folder)
	return name == "node_modules" || name == "site-packages" || isLibrary(folder) ||
		slices.Contains(outputFolders, name) && !exists(filepath.Join(folder, "__init__.py"))
}

func isLibrary(folder string) bool {
	return slices.ContainsFunc(libraryMarks, func(mark string) bool { return exists(filepath.Join(folder, mark)) })
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
