package datasets

import (
	"cmp"
	"context"
	"slices"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// A Source is a [dataset.NAME] table: the user's own file and how to read it.
type Source struct {
	File    string   `toml:"file" help:"The data file."`
	Coords  string   `toml:"coords" help:"What its columns mean, which implies the manifold."`
	Columns []Column `toml:"columns" min:"1" max:"1000000" help:"The coordinates' columns, by name or by position from 1. Without it, they are looked for."`
	Period  float64  `toml:"period" above:"0" help:"A full turn in the file's units, such as 24 for hours, for coords in degrees."`
	Parts   []Piece  `toml:"part" help:"Tables of coords, columns and period, one for each factor of a product."`

	FirstLine int `toml:"first_line" min:"1" max:"10000000" help:"The line at which the table starts, if other text stands above it."`
	// An empty Missing or MissingPoints, unlike a nil one, says that no value is a marker.
	Missing       []string    `toml:"missing" empty:"ok" help:"Markers of an absent value. Rows that have one are skipped."`
	MissingPoints [][]float64 `toml:"missing_points" help:"Whole points that stand for no position, such as [[0, 0]]. They are skipped."`
	Label         Column      `toml:"label" min:"1" max:"1000000" help:"The column of class labels, if any."`

	Split    string `toml:"split" enum:"random,blocks,last,groups" help:"How the points are dealt. Without it, a trajectory gets blocks and other data random."`
	Group    Column `toml:"group" min:"1" max:"1000000" help:"The column whose values are dealt, for a split by groups."`
	ValFile  string `toml:"val_file" help:"A file like the data file that is the validation set."`
	TestFile string `toml:"test_file" help:"A file like the data file that is the test set."`
}

// A Piece is a [[dataset.NAME.part]] table: the columns of one factor.
type Piece struct {
	Coords  string   `toml:"coords"`
	Columns []Column `toml:"columns" min:"1" max:"1000000"`
	Period  float64  `toml:"period" above:"0"`
}

// A Column is named, or numbered from 1.
type Column struct {
	Name     string
	Position int
}

// Positions are the columns with these numbers.
func Positions(numbers ...int) []Column {
	columns := make([]Column, len(numbers))
	for i, n := range numbers {
		columns[i].Position = n
	}
	return columns
}

// Files lists the files that the dataset is read from.
func (s Source) Files() []string {
	return slices.DeleteFunc([]string{s.File, s.ValFile, s.TestFile}, func(path string) bool { return path == "" })
}

func (s Source) pieces() []Piece {
	if s.Parts != nil {
		return s.Parts
	}
	return []Piece{{s.Coords, s.Columns, s.Period}}
}

// Open loads the user's own files as the dataset of that name.
func (s Source) Open(ctx context.Context, name string) (*Dataset, error) {
	r, err := newReader(s)
	if err != nil {
		return nil, err
	}
	r.wary = true
	var counts [3]int
	for i, path := range []string{s.File, s.ValFile, s.TestFile} {
		if i > 0 && path == "" {
			continue
		}
		before := r.count()
		if err := r.readFile(ctx, path); err != nil {
			return nil, err
		}
		if counts[i] = r.count() - before; i == 0 {
			err = r.checkEnough(name, counts[0])
		} else if counts[i] == 0 {
			err = fault.Input("%s has no points", path)
		}
		if err != nil {
			return nil, err
		}
	}
	r.classes.sort(r.Labels)
	d := r.dataset(name, r.Part)
	d.Classes, d.givenVal, d.givenTest = r.classes.names, counts[1], counts[2]
	if s.Split == byBlocks || s.Split == byLast || s.Split == "" && d.Groups == nil && d.isTrajectory(counts[0]) {
		d.splitBy, d.Groups = cmp.Or(s.Split, byBlocks), blocks(counts[:]...)
	}
	return d, cmp.Or(d.finish(), ctx.Err())
}

// ReadSamples reads points that were made elsewhere, however few. A row without
// a point is an error here: to drop a model's failures would flatter it.
func (f Format) ReadSamples(ctx context.Context, path string) ([]float64, error) {
	f.Layout = Layout{}
	r := f.reader()
	r.samples = true
	if err := r.readFile(ctx, path); err != nil {
		return nil, err
	}
	f.standardise(r.Points)
	return r.Points, nil
}

// ReadPoints reads a file like the dataset's own, or like what Write writes, and
// counts the rows that it skips for having no position.
func (f Format) ReadPoints(ctx context.Context, path string) (points []float64, skipped int, err error) {
	r := f.reader()
	if err = r.readFile(ctx, path); fault.IsInput(err) && f.Layout.FirstLine > 0 {
		r = f.reader()
		if r.FirstLine = f.Layout.FirstLine; r.readFile(ctx, path) == nil {
			err = nil
		}
	}
	if err != nil {
		return nil, 0, err
	}
	f.standardise(r.Points)
	return r.Points, r.skipped, nil
}

func (f Format) reader() *reader {
	r := &reader{Source: Source{Missing: f.Layout.Missing, MissingPoints: f.Layout.MissingPoints}, format: f, foreign: true}
	for _, factor := range f.Factors {
		r.pieces = append(r.pieces, &piece{coords: factor.coords, count: len(factor.Names)})
	}
	return r
}
