package experiments

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/internal/fault"
)

// sources reads the [dataset.NAME] tables. Two of their keys are nested deeper
// than a struct's tags can say, and are read apart from the others.
func (r *reader) sources(document table) (map[string]datasets.Source, error) {
	all, ok := document["dataset"].(table)
	if ok {
		flat := maps.Clone(all)
		for name, value := range all {
			if t, ok := value.(table); ok {
				t = maps.Clone(t)
				delete(t, "part")
				delete(t, "missing_points")
				flat[name] = t
			}
		}
		document = table{"dataset": flat}
	}
	return readOwn(r, document, "dataset", func(name string, s *datasets.Source, _ table) error {
		return r.source(s, all[name].(table), "dataset."+name+".")
	})
}

// dataFiles are the keys of a source that hold paths.
func dataFiles(s *datasets.Source) map[string]*string {
	return map[string]*string{"file": &s.File, "val_file": &s.ValFile, "test_file": &s.TestFile}
}

func (r *reader) source(s *datasets.Source, t table, prefix string) (err error) {
	if s.File == "" {
		return r.refuse(prefix+"file", errors.New("missing; name the data file"))
	}
	files := dataFiles(s)
	for _, key := range slices.Sorted(maps.Keys(files)) {
		if path := files[key]; *path != "" {
			if err := r.locate(prefix+key, path); err != nil {
				return err
			}
			t[key] = *path
		}
	}
	if s.ValFile == s.File || s.TestFile == s.File || s.ValFile != "" && s.ValFile == s.TestFile {
		return r.refuse(prefix+"file", errors.New("file, val_file and test_file must differ, or a model would be scored on what it has seen"))
	}
	if s.MissingPoints, err = missingPoints(t["missing_points"]); err != nil {
		return r.refuse(prefix+"missing_points", err)
	}
	switch grouped := s.Group != (datasets.Column{}); {
	case s.Split == "groups" && !grouped:
		return r.refuse(prefix+"group", errors.New(`missing; split = "groups" needs the column whose values it deals`))
	case s.Split != "groups" && s.Split != "" && grouped:
		return r.refuse(prefix+"group", fmt.Errorf(`it is for split = "groups", not %q`, s.Split))
	case t["part"] != nil:
		return r.parts(s, t["part"], prefix)
	}
	return r.checkCoords(s.Coords, prefix)
}

func (r *reader) parts(s *datasets.Source, value any, prefix string) error {
	list, ok := tables(value)
	if !ok || len(list) == 0 {
		return r.refuse(prefix+"part", fmt.Errorf("expected tables, each headed [[%spart]]", prefix))
	}
	if s.Coords != "" || s.Columns != nil || s.Period != 0 {
		return r.refuse(prefix+"part", errors.New("with parts, coords, columns and period belong in each part"))
	}
	for i, t := range list {
		place := fmt.Sprintf("%spart %d: ", prefix, i+1)
		for _, k := range keysOf(reflect.TypeFor[datasets.Source]()) {
			if t[k.name] != nil && !slices.Contains(names(keysOf(reflect.TypeFor[datasets.Piece]())), k.name) {
				return r.refuse(place+k.name, errors.New("this key belongs to the whole dataset; move it above the first part"))
			}
		}
		piece, err := readTable[datasets.Piece](r, t, place)
		if err == nil {
			err = r.checkCoords(piece.Coords, place)
		}
		if err != nil {
			return err
		}
		if piece.Columns == nil {
			return r.refuse(place+"columns", errors.New("missing; each part lists its columns"))
		}
		s.Parts = append(s.Parts, piece)
	}
	return nil
}

func (r *reader) checkCoords(coords, prefix string) error {
	switch valid := datasets.CoordsNames(); {
	case coords == "":
		return r.refuse(prefix+"coords", fmt.Errorf("missing; choose from %q", valid))
	case !slices.Contains(valid, coords):
		return r.refuse(prefix+"coords", fault.Unknown("value", coords, valid))
	}
	return nil
}

// missingPoints reads a list of lists of numbers. It gives nil only for no value.
func missingPoints(value any) ([][]float64, error) {
	const want = "a list of points, such as [[0, 0]]"
	if value == nil {
		return nil, nil
	}
	list, ok := value.([]any)
	if !ok {
		return nil, wrongType(want, value)
	}
	points := make([][]float64, len(list))
	for i, item := range list {
		numbers, ok := item.([]any)
		if !ok {
			return nil, errors.New("expected " + want)
		}
		for _, number := range numbers {
			x, err := key{}.number(number, false)
			if err != nil {
				return nil, err
			}
			points[i] = append(points[i], x)
		}
	}
	return points, nil
}
