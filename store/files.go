package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/nlpodyssey/safetensors"

	"github.com/rmfbench/rmfbench/internal/output"
)

// Folder is where the store keeps its files.
func (s *Store) Folder() string { return s.path + ".files" }

func (s *Store) lockFolder() string { return filepath.Join(s.Folder(), "locks") }
func (s *Store) dataFolder() string { return filepath.Join(s.Folder(), "data") }
func (s *Store) runFolders() string { return filepath.Join(s.Folder(), "runs") }

// RunFolder holds a run's files, which are merged and removed with it. Only the
// holder of the run's Claim may write there, and should do so with output.File.
func (s *Store) RunFolder(runKey string) string {
	return filepath.Join(s.runFolders(), fileName(runKey))
}

// ModelPath is where a run's final weights belong.
func (s *Store) ModelPath(runKey string) string {
	return filepath.Join(s.RunFolder(runKey), "model.safetensors")
}

// CheckpointPath is where an unfinished run keeps what it needs to go on.
func (s *Store) CheckpointPath(runKey string) string {
	return filepath.Join(s.RunFolder(runKey), "checkpoint.safetensors")
}

func (s *Store) samplesPath(runKey string) string {
	return filepath.Join(s.RunFolder(runKey), "samples.safetensors")
}

func (s *Store) testPath(dataKey string) string {
	return filepath.Join(s.dataFolder(), fileName(dataKey)+".safetensors")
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

// Samples returns the points that a run drew. If it kept none, the error wraps fs.ErrNotExist.
func (s *Store) Samples(runKey string) (Points, error) { return readPoints(s.samplesPath(runKey)) }

// TestPoints returns a split's test set. If none was saved, the error wraps fs.ErrNotExist.
func (s *Store) TestPoints(dataKey string) (Points, error) { return readPoints(s.testPath(dataKey)) }

// writePoints writes the tensors "points" (float64, a row each) and "labels" (int32).
func writePoints(path string, p Points) error {
	rows := len(p.Values) / max(p.Ambient, 1)
	if rows*p.Ambient != len(p.Values) || p.Labels != nil && len(p.Labels) != rows {
		return fmt.Errorf("%d values and %d labels are not rows of %d coordinates", len(p.Values), len(p.Labels), p.Ambient)
	}
	tensors := map[string]safetensors.TensorView{}
	add := func(name string, kind safetensors.DType, values any, shape ...uint64) error {
		data, err := binary.Append(nil, binary.LittleEndian, values)
		if err == nil {
			tensors[name], err = safetensors.NewTensorView(kind, shape, data)
		}
		return err
	}
	err := add("points", safetensors.F64, p.Values, uint64(rows), uint64(p.Ambient))
	if p.Labels != nil {
		err = errors.Join(err, add("labels", safetensors.I32, convert[int32](p.Labels), uint64(rows)))
	}
	if err != nil {
		return err
	}
	return output.File(path, func(w io.Writer) error { return safetensors.SerializeToWriter(tensors, nil, w) })
}

func readPoints(path string) (Points, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return Points{}, err
	}
	damaged := fmt.Errorf("%s is damaged; restore it from a backup, or remove the run and run it again", path)
	file, err := safetensors.Deserialize(content)
	if err != nil {
		return Points{}, damaged
	}
	points, ok := file.Tensor("points")
	if !ok || points.DType() != safetensors.F64 || len(points.Shape()) != 2 {
		return Points{}, damaged
	}
	p := Points{Ambient: int(points.Shape()[1]), Values: make([]float64, len(points.Data())/8)}
	err = binary.Read(bytes.NewReader(points.Data()), binary.LittleEndian, p.Values)
	if tensor, ok := file.Tensor("labels"); ok {
		labels := make([]int32, len(p.Values)/max(p.Ambient, 1))
		err = errors.Join(err, binary.Read(bytes.NewReader(tensor.Data()), binary.LittleEndian, labels))
		p.Labels = convert[int](labels)
	}
	if err != nil {
		return Points{}, damaged
	}
	return p, nil
}

func convert[To, From int | int32](from []From) []To {
	to := make([]To, len(from))
	for i, v := range from {
		to[i] = To(v)
	}
	return to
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
