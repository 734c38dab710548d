package store

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"slices"
)

// A sourceFile is a data or experiment file as it was when it was read.
type sourceFile struct {
	path   string
	size   int64
	sha256 string
}

// SaveSources records the files that data and experiments were read from. It passes
// over a path that is no regular file, such as a pipe or a shipped experiment's name.
func (s *Store) SaveSources(paths []string) error {
	var files []sourceFile
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		file := sourceFile{size: info.Size()}
		if file.path, err = filepath.Abs(path); err != nil {
			return err
		}
		if file.sha256, err = checksumAt(path); err != nil {
			return err
		}
		files = append(files, file)
	}
	return s.putSources(files)
}

// IsSource reports whether path holds a file that SaveSources recorded: one that is still
// in its place, whatever it holds now, or one that has been moved, which its content shows.
func (s *Store) IsSource(path string) (bool, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false, nil //nolint:nilerr // what is not there is no source
	}
	files, err := s.sources()
	return slices.ContainsFunc(files, func(f sourceFile) bool {
		recorded, err := os.Stat(f.path)
		return err == nil && os.SameFile(info, recorded) || f.size > 0 && f.isAt(path) && !f.isAt(f.path)
	}), err
}

// isAt reports whether the file at path has the recorded content.
func (f sourceFile) isAt(path string) bool {
	if info, err := os.Stat(path); err != nil || info.Size() != f.size {
		return false
	}
	sum, err := checksumAt(path)
	return err == nil && sum == f.sha256
}

func checksumAt(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	return checksum(context.Background(), f)
}

func (s *Store) sources() (files []sourceFile, err error) {
	var f sourceFile
	err = s.read(func(tx *sql.Tx) error {
		return each(tx, `SELECT path, size, sha256 FROM sources`, nil, []any{&f.path, &f.size, &f.sha256}, func() { files = append(files, f) })
	})
	return files, err
}

func (s *Store) putSources(files []sourceFile) error {
	var values []any
	for _, f := range files {
		values = append(values, f.path, f.size, f.sha256)
	}
	return s.write(func(tx *sql.Tx) error { return insert(tx, "sources", "path, size, sha256", values) })
}

func (s *Store) mergeSources(source *Store) error {
	files, err := source.sources()
	if err != nil {
		return err
	}
	return s.putSources(files)
}
