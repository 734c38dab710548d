package experiments

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/internal/fault"
)

// sources reads the [dataset.NAME] tables.
func (r *reader) sources(document table) (map[string]datasets.Source, error) {
	return readOwn(r, document, "dataset", func(name string, s *datasets.Source, t table) error {
		prefix := "dataset." + name + "."
		switch valid := datasets.CoordsNames(); {
		case s.File == "":
			return r.refuse(prefix+"file", errors.New("missing; name the data file"))
		case s.Coords == "":
			return r.refuse(prefix+"coords", fmt.Errorf("missing; choose from %q", valid))
		case !slices.Contains(valid, s.Coords):
			return r.refuse(prefix+"coords", fault.Unknown("value", s.Coords, valid))
		}
		err := r.locate(prefix+"file", &s.File)
		t["file"] = s.File
		return err
	})
}
