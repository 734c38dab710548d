package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/nlpodyssey/safetensors"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/output"
)

// Samples returns the points that a run drew for figures. Like RunPoints and TestPoints,
// it answers a missing file with a fault.Input that wraps fs.ErrNotExist.
func (s *Store) Samples(runKey string) (Points, error) { return s.readPoints(s.samplesPath(runKey)) }

// RunPoints returns what Claim.SavePoints kept under that name.
func (s *Store) RunPoints(runKey, name string) (Points, error) {
	return s.readPoints(s.pointsPath(runKey, name))
}

// TestPoints returns a split's test set.
func (s *Store) TestPoints(dataKey string) (Points, error) { return s.readPoints(s.testPath(dataKey)) }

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

func (s *Store) readPoints(path string) (Points, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Points{}, fault.Input("the store %s lacks a file (%w); move or copy the folder %s with it, or bench merge a copy that has the file",
			s.name, err, s.name+folderSuffix)
	} else if err != nil {
		return Points{}, err
	}
	damaged := fault.Input("%s is damaged; repair it with bench merge BACKUP, or remove the run and run it again", path)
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

func convert[To, From int | int32 | ~float64](from []From) []To {
	to := make([]To, len(from))
	for i, v := range from {
		to[i] = To(v)
	}
	return to
}
