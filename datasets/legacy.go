package datasets

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/fault"
)

// These go once their callers use Registry, Deal and Format.

func Names() []string         { return BuiltIn().Names() }
func Known(name string) error { return BuiltIn().Known(name) }
func Load(ctx context.Context, name string, o Options) (*Dataset, error) {
	return Open(ctx, name, nil, o)
}

func Open(ctx context.Context, name string, own map[string]Source, o Options) (*Dataset, error) {
	return BuiltIn().Open(ctx, name, own, o)
}

func (d *Dataset) Split(seed uint32) Split {
	s, _ := d.Deal(seed, nil)
	return s
}

func FormatOf(path string) (string, error) { return FileType(path) }

func CheckCoords(m geometry.Manifold, name string) error {
	_, err := NewFormat(m, name)
	return err
}

func ReadPoints(path string, m geometry.Manifold, coords string) (Part, error) {
	f, err := NewFormat(m, coords)
	if err != nil {
		return Part{}, err
	}
	points, err := f.ReadSamples(context.Background(), path)
	return Part{Points: points}, err
}

func WritePoints(w io.Writer, fileType string, m geometry.Manifold, coords string, p Part, classes []string) error {
	f, err := NewFormat(m, coords)
	if err != nil {
		return err
	}
	return f.Write(w, fileType, p, classes)
}

func CheckOverwrite(path string, own map[string]Source, o Options) error {
	same := func(a, b string) bool {
		first, err1 := os.Stat(a)
		second, err2 := os.Stat(b)
		return err1 == nil && err2 == nil && os.SameFile(first, second)
	}
	for _, source := range own {
		if same(path, source.File) {
			return fault.Input("%s is the file that a dataset is read from; write under another name", path)
		}
	}
	for _, other := range BuiltIn().Paths(o) {
		if same(path, other) || filepath.Base(path) == filepath.Base(other) && same(filepath.Dir(path), filepath.Dir(other)) {
			return fault.Input("%s is the file that a dataset is read from; write under another name", path)
		}
	}
	return nil
}

func Read(name string, source Source) (*Dataset, error) {
	return source.open(context.Background(), name)
}
