// Package datasets finds, reads, generates and splits the data.
package datasets

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/rmfbench/rmfbench/geometry"
)

// A Dataset is a set of points on a manifold.
type Dataset struct {
	Name     string // the key in experiment files
	Title    string // for tables and figures
	Manifold geometry.Manifold
	Coords   string // the dataset's own coordinates, such as "latlon"
	Paper    bool   // one of the datasets of Zhong et al., on which their metric leads
	Part
	Classes []string // names of the labels, in order; nil without labels

	// Hash identifies the points and labels, not the spelling of their file, and
	// is the same on every CPU.
	Hash string
	// Origin names the file and columns that were read; empty for generated data.
	Origin string
	// Skipped counts the file's rows that had no position.
	Skipped int
	// Notes are caveats, whole sentences, that every table of this dataset prints.
	Notes []string
	// Inside tells whether a point is in the distribution's support. It is nil
	// unless that is known and worth scoring.
	Inside func(x []float64) bool
	// LogDensity is the true log density at a point, or nil unless that is known.
	LogDensity func(x []float64) float64

	format  Format // with the file's names; zero for that of the bare Coords
	splitBy string // empty for atRandom
	// The last points are a given validation set and a given test set, of these sizes.
	givenVal, givenTest int
}

// Count is the number of points in a part of this dataset.
func (d *Dataset) Count(p Part) int { return len(p.Points) / d.Manifold.Ambient() }

func (d *Dataset) ownFormat() (Format, error) {
	if d.format.manifold != nil {
		return d.format, nil
	}
	return NewFormat(d.Manifold, cmp.Or(d.Coords, Ambient))
}

// finish fills in what follows from the points.
func (d *Dataset) finish() (err error) {
	if d.format, err = d.ownFormat(); err != nil {
		return err
	}
	if d.Groups != nil {
		d.splitBy = cmp.Or(d.splitBy, byGroups)
	}
	d.Coords, d.Hash = d.format.Coords(), d.hash()
	if d.Origin != "" && d.isRandom() {
		d.noteTwins()
	}
	return nil
}

// Space names the manifold for readers, as in "S²".
func (d *Dataset) Space() string { return space(d.Manifold) }

func space(m geometry.Manifold) string {
	var names []string
	for _, f := range geometry.Factors(m) {
		power := strings.Map(func(digit rune) rune { return []rune("⁰¹²³⁴⁵⁶⁷⁸⁹")[digit-'0'] }, strconv.Itoa(f.Dim()))
		symbols := map[string]string{"sphere": "S" + power, "torus": "T" + power, "so3": "SO(3)", "euclidean": "R" + power, "hyperbolic": "H" + power}
		names = append(names, cmp.Or(symbols[f.Name()], f.Name()+power))
	}
	return strings.Join(names, "×")
}

// A Part is some points in ambient coordinates, one after another, and their labels.
type Part struct {
	Points []float64
	Labels []int // indices into Classes; nil without labels
	// Groups numbers the block or group of each point, within which points depend on
	// each other. It is nil where they are independent. A split deals whole groups.
	Groups []int
}
