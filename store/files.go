package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// The names of a store's folder and of a run's files.
const (
	folderSuffix   = ".files"
	extension      = ".safetensors"
	modelFile      = "model" + extension
	checkpointFile = "checkpoint" + extension
	samplesFile    = "samples" + extension
	pointsPrefix   = "points-"
)

// Folder is where the store keeps its files.
func (s *Store) Folder() string { return s.path + folderSuffix }

func (s *Store) lockFolder() string { return filepath.Join(s.Folder(), "locks") }
func (s *Store) dataFolder() string { return filepath.Join(s.Folder(), "data") }
func (s *Store) runFolders() string { return filepath.Join(s.Folder(), "runs") }

// inheritedPath lists the files that the folder held before the store was made.
func (s *Store) inheritedPath() string { return filepath.Join(s.Folder(), "inherited") }

// RunFolder holds a run's files, which are merged and removed with it. Only the
// holder of the run's Claim may write there, and should do so with output.File.
func (s *Store) RunFolder(runKey string) string {
	return filepath.Join(s.runFolders(), fileName(runKey))
}

// ModelPath is where a run's final weights belong.
func (s *Store) ModelPath(runKey string) string {
	return filepath.Join(s.RunFolder(runKey), modelFile)
}

// CheckpointPath is where an unfinished run keeps what it needs to go on.
func (s *Store) CheckpointPath(runKey string) string {
	return filepath.Join(s.RunFolder(runKey), checkpointFile)
}

func (s *Store) samplesPath(runKey string) string {
	return filepath.Join(s.RunFolder(runKey), samplesFile)
}

func (s *Store) pointsPath(runKey, name string) string {
	return filepath.Join(s.RunFolder(runKey), pointsPrefix+fileName(name)+extension)
}

func (s *Store) testPath(dataKey string) string {
	return filepath.Join(s.dataFolder(), fileName(dataKey)+extension)
}

// fileName is the key, or its hash if the key could lead out of a folder. Keys
// also come from other people's stores.
func fileName(key string) string {
	if key != "" && len(key) <= 128 && strings.Trim(key, "abcdefghijklmnopqrstuvwxyz0123456789-_") == "" {
		return key
	}
	return digest(key)
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// copyFile writes all of f, from its start, unless ctx ends first.
func copyFile(ctx context.Context, w io.Writer, f *os.File) error {
	const chunk = 1 << 20
	_, err := f.Seek(0, io.SeekStart)
	for err == nil {
		if err = ctx.Err(); err == nil {
			_, err = io.CopyN(w, f, chunk)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// checksum is the SHA-256 of a file's content.
func checksum(ctx context.Context, f *os.File) (string, error) {
	hash := sha256.New()
	err := copyFile(ctx, hash, f)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// list returns the names in a folder, which need not exist.
func list(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}

// isPartial reports whether output.File had yet to finish a file of that name.
func isPartial(name string) bool { return strings.HasSuffix(name, ".partial") }

// removePartials tidies a folder in which nobody is writing. What it cannot
// remove only wastes space.
func removePartials(folder string) {
	names, _ := list(folder)
	for _, name := range names {
		if isPartial(name) {
			_ = os.Remove(filepath.Join(folder, name))
		}
	}
}
