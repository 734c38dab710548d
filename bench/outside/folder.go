package outside

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/internal/output"
)

var fileTypes = []string{"csv", "npy"}

// space is the content of manifold.json.
type space struct {
	Name    string  `json:"name"`
	Ambient int     `json:"ambient"`
	Dim     int     `json:"dim"`
	Factors []space `json:"factors,omitempty"` // of a product, in the order of its coordinates
}

func describe(m geometry.Manifold) space {
	s := space{Name: m.Name(), Ambient: m.Ambient(), Dim: m.Dim()}
	if factors := geometry.Factors(m); len(factors) > 1 {
		for _, factor := range factors {
			s.Factors = append(s.Factors, describe(factor.Manifold))
		}
	}
	return s
}

// writeInputs empties the folder, in which a killed run may have left test points, and fills it.
func (j *job) writeInputs() error {
	if err := os.RemoveAll(j.Folder); err != nil {
		return err
	}
	params := map[string]any{}
	maps.Copy(params, j.Params)
	return errors.Join(j.writePart("train", j.Split.Train), j.writePart("val", j.Split.Val),
		output.JSON(filepath.Join(j.Folder, "params.json"), params), output.JSON(filepath.Join(j.Folder, "manifold.json"), describe(j.Dataset.Manifold)))
}

func (j *job) writePart(name string, part datasets.Part) error {
	ambient, err := datasets.NewFormat(j.Dataset.Manifold, datasets.Ambient)
	if err != nil {
		return err
	}
	for _, fileType := range fileTypes {
		err = errors.Join(err, output.File(filepath.Join(j.Folder, name+"."+fileType), func(w io.Writer) error {
			return ambient.Write(w, fileType, part, j.Dataset.Classes)
		}))
	}
	return err
}

// writePoints hands over the points of every split as one list.
func (j *job) writePoints() error {
	var all datasets.Part
	for _, split := range slices.Sorted(maps.Keys(j.Points)) {
		all.Points = append(all.Points, j.Points[split]...)
	}
	return j.writePart("points", all)
}

func (j *job) readSamples(ctx context.Context) (map[int][]float64, error) {
	samples := map[int][]float64{}
	for _, nfe := range j.NFEs {
		paths := j.written(fmt.Sprint("samples-", nfe))
		if nfe == 1 {
			paths = append(j.written("samples"), paths...)
		}
		if len(paths) == 0 && nfe > 1 {
			continue
		}
		points, err := readRows(ctx, paths, "samples", j.Dataset.Manifold, j.Count, "$BENCH_COUNT")
		if err != nil {
			return nil, err
		}
		samples[nfe] = points
	}
	return samples, nil
}

func (j *job) readDensities(ctx context.Context) (map[metric.Split][]float64, error) {
	ambient, count := j.Dataset.Manifold.Ambient(), 0
	for _, points := range j.Points {
		count += len(points) / ambient
	}
	values, err := readRows(ctx, j.written("log_density"), "log_density", geometry.NewEuclidean(1), count, "points.csv")
	if err != nil {
		return nil, err
	}
	densities := map[metric.Split][]float64{}
	for _, split := range slices.Sorted(maps.Keys(j.Points)) {
		n := len(j.Points[split]) / ambient
		densities[split], values = values[:n], values[n:]
	}
	return densities, nil
}

// written lists the files with this stem that the program has left.
func (j *job) written(stem string) (paths []string) {
	for _, fileType := range fileTypes {
		if path := filepath.Join(j.Folder, stem+"."+fileType); exists(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// readRows reads the only one of paths, which must hold as many points as asker calls for.
func readRows(ctx context.Context, paths []string, stem string, m geometry.Manifold, count int, asker string) ([]float64, error) {
	if len(paths) != 1 {
		return nil, fmt.Errorf("it must write either %s.csv or %[1]s.npy in the folder $BENCH_JOB, and wrote %d of them", stem, len(paths))
	}
	ambient, err := datasets.NewFormat(m, datasets.Ambient)
	if err != nil {
		return nil, err
	}
	points, err := ambient.ReadSamples(ctx, paths[0])
	if err != nil {
		return nil, BadNumbers{err}
	}
	if rows := len(points) / m.Ambient(); rows != count {
		return nil, fmt.Errorf("%s has %d rows, and %s asks for %d", paths[0], rows, asker, count)
	}
	return points, nil
}
