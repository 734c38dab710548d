package datasets

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/datasets/table"
	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/words"
)

// The limits on a dataset, beside those of package table on its file.
const (
	MinPoints      = 20
	MaxCoordinates = 1024        // of one point
	MaxValues      = 100_000_000 // points times coordinates
	MaxClasses     = 256
)

// open loads the user's own file as the dataset of that name.
func (s Source) open(_ context.Context, name string) (*Dataset, error) {
	r, err := readSource(s)
	if err != nil {
		return nil, err
	}
	d, err := r.dataset(name, name, r.Part, r.classes.names)
	if err != nil {
		return nil, err
	}
	return d, d.finish()
}

// ReadSamples reads points that were made elsewhere, however few. A row without
// a point is an error here: to drop a model's failures would flatter it.
func (f Format) ReadSamples(_ context.Context, path string) ([]float64, error) {
	r := &reader{Source: Source{File: path}, coords: f.Factors[0].coords, count: len(f.Names()), samples: true, manifold: f.manifold}
	if err := r.read(table.Open(path, r.isHeader)); err != nil {
		return nil, err
	}
	f.standardise(r.Points)
	return r.Points, nil
}

// ReadPoints reads a file like the dataset's own, or like what Write writes, and
// counts the rows that it skips for having no position.
func (f Format) ReadPoints(ctx context.Context, path string) (points []float64, skipped int, err error) {
	points, err = f.ReadSamples(ctx, path)
	return points, 0, err
}

// A reader turns the rows of a table into points.
type reader struct {
	Source
	coords  *coords
	count   int // of coordinate columns; 0 if any will do
	samples bool

	table   *table.Table
	columns []int
	label   int       // its column, or -1
	letters bool      // each coordinate's hemisphere is in the column after it
	markers []float64 // those of Missing that are numbers

	manifold geometry.Manifold
	Part
	classes classes
	skipped int
}

func newReader(source Source, c *coords) *reader {
	r := &reader{Source: source, coords: c, count: len(c.roles)}
	for _, marker := range source.Missing {
		if v, _, ok := table.ParseNumber(strings.TrimSpace(marker)); ok {
			r.markers = append(r.markers, v, float64(float32(v)))
		}
	}
	return r
}

func readSource(source Source) (*reader, error) {
	c, err := findCoords(source.Coords)
	if err != nil {
		return nil, err
	}
	r := newReader(source, c)
	return r, r.read(table.Open(source.File, r.isHeader))
}

// read takes the results of opening a table, and reads all its rows.
func (r *reader) read(t *table.Table, err error) error {
	if err != nil {
		return err
	}
	r.table = t
	if err := r.prepare(); err != nil {
		return err
	}
	used := max(slices.Max(r.columns), r.label) + 1
	if r.letters {
		used = max(used, slices.Max(r.columns)+2)
	}
	row, largest := make([]float64, len(r.columns)), make([]float64, len(r.columns))
	for {
		if more, err := t.Next(used); err != nil {
			return err
		} else if !more {
			break
		}
		if present, err := r.numbers(row); err != nil {
			return err
		} else if !present || r.label >= 0 && r.unlabelled() {
			r.skipped++
			continue
		}
		if err := r.add(row); err != nil {
			return err
		}
		for i, v := range row {
			largest[i] = max(largest[i], math.Abs(v))
		}
	}
	r.skipped += t.Commented
	r.classes.sort(r.Labels)
	return r.checkDegrees(largest)
}

// prepare settles the columns and the manifold, and makes room for the points.
func (r *reader) prepare() (err error) {
	if err := r.chooseColumns(); err != nil {
		return err
	}
	t, ambient := r.table, max(r.coords.ambient, len(r.columns))
	if ambient > MaxCoordinates {
		return t.Errorf("%d coordinates are more than the limit of %d; each point should be one row", ambient, MaxCoordinates)
	}
	if t.Rows*ambient > MaxValues {
		return t.Errorf("%d rows of %d coordinates are more than the limit of %d numbers; keep a random part", t.Rows, ambient, MaxValues)
	}
	if r.manifold == nil {
		if r.manifold, err = geometry.BuiltIn().New(r.coords.manifold, ambient); err != nil {
			return t.Errorf("%s: %v", t.Describe(r.columns...), err)
		}
	}
	r.Points = make([]float64, 0, t.Rows*ambient)
	r.letters = r.coords.hemispheres != nil && slices.ContainsFunc(t.Head, func(row []string) bool {
		for i, c := range r.columns {
			if c+1 >= len(row) || strings.IndexByte(r.coords.hemispheres[i], table.Hemisphere(row[c+1])) < 0 {
				return false
			}
		}
		return true
	})
	return nil
}

// numbers fills row from the table, and reports whether it is all there.
func (r *reader) numbers(row []float64) (present bool, err error) {
	t := r.table
	present = true
	for i, c := range r.columns {
		v, letter, ok := t.Number(c)
		if !ok || math.IsNaN(v) || slices.Contains(r.markers, v) {
			cell := t.Cell(c)
			if r.samples {
				return false, t.RowErrorf([]int{c}, "%s is not a finite number; every sample must be a point", table.Quote(cell))
			}
			if !ok && cell != "" && !r.isMarker(cell) {
				return false, t.RowErrorf([]int{c}, "%[1]s is not a number; correct it, start the line with #, or declare it as missing = [%[1]s]", table.Quote(cell))
			}
			present = false
			continue
		}
		if r.letters && letter == 0 {
			if letter = table.Hemisphere(t.Cell(c + 1)); letter == 0 && v != 0 {
				return false, t.RowErrorf([]int{c + 1}, "%s is not the letter of a hemisphere", table.Quote(t.Cell(c+1)))
			}
		}
		if row[i] = v; letter != 0 {
			if row[i], err = r.applyHemisphere(i, v, letter); err != nil {
				return false, err
			}
		}
	}
	return present, nil
}

func (r *reader) applyHemisphere(i int, v float64, letter byte) (float64, error) {
	column, cell := r.columns[i:i+1], r.table.Cell(r.columns[i])
	if r.coords.hemispheres == nil {
		return 0, r.table.RowErrorf(column, "%s is not a number; only coords \"latlon\" has hemispheres", table.Quote(cell))
	}
	switch side := strings.IndexByte(r.coords.hemispheres[i], letter); {
	case side < 0:
		return 0, r.table.RowErrorf(column, "%s is not a %s; latitude comes before longitude in columns", table.Quote(cell), strings.Fields(r.coords.roles[i])[0])
	case v < 0:
		return 0, r.table.RowErrorf(column, "%s has both a minus sign and the hemisphere %c; keep one", table.Quote(cell), letter)
	case side == 1:
		return -v, nil
	}
	return v, nil
}

// isMarker reports whether the cell is one of Missing, in any case or spelling of its number.
func (r *reader) isMarker(cell string) bool {
	if len(r.markers) > 0 {
		if v, _, ok := table.ParseNumber(cell); ok {
			return slices.Contains(r.markers, v)
		}
	}
	return slices.ContainsFunc(r.Missing, func(marker string) bool { return strings.EqualFold(strings.TrimSpace(marker), cell) })
}

func (r *reader) unlabelled() bool {
	cell := r.table.Cell(r.label)
	return cell == "" || cell == "NaN" || r.isMarker(cell)
}

// add appends the row's point and label.
func (r *reader) add(row []float64) error {
	n := len(r.Points)
	r.Points = r.Points[:n+r.manifold.Ambient()]
	if bad := r.coords.decode(r.Points[n:], row); bad != nil {
		columns := r.columns
		if bad.column != wholeRow {
			if columns = columns[bad.column : bad.column+1]; !r.samples {
				bad.reason += fmt.Sprintf(`; if it marks an absent value, declare it, as in missing = ["%g"]`, row[bad.column])
			}
		}
		return r.table.RowErrorf(columns, "%s", bad.reason)
	}
	if r.label >= 0 {
		label, err := r.classes.find(r.table.Cell(r.label))
		if err != nil {
			return r.table.RowErrorf([]int{r.label}, "%v", err)
		}
		r.Labels = append(r.Labels, label)
	}
	return nil
}

// checkDegrees refuses degrees that are all so small that they must be radians.
func (r *reader) checkDegrees(largest []float64) error {
	bounds := r.coords.ifRadians
	if bounds == nil || len(r.Points) < MinPoints*r.manifold.Ambient() {
		return nil
	}
	for i, v := range largest {
		if v > bounds[min(i, len(bounds)-1)] {
			return nil
		}
	}
	advice := `the coords are then "radians"; if they really are degrees, convert them to radians`
	if r.coords == &latLon {
		advice = `convert them to degrees; if they really are degrees, give them as coords "unit-vector"`
	}
	return r.table.Errorf("no angle in %s is past %.3g, so these look like radians; %s", r.table.Describe(r.columns...), slices.Max(largest), advice)
}

func (r *reader) checkEnough(name string, points int) error {
	if points >= MinPoints {
		return nil
	}
	return r.table.RowErrorf(r.columns, "the file ends with %s for %s (%d skipped), too few to split; a dataset needs %d", words.Count(points, "point"), name, r.skipped, MinPoints)
}

// dataset makes a dataset of some of the points that were read.
func (r *reader) dataset(name, title string, p Part, classes []string) (*Dataset, error) {
	d := &Dataset{Name: name, Title: title, Manifold: r.manifold, Coords: r.coords.name, Part: p, Classes: classes, Skipped: r.skipped}
	d.Origin = r.File + ", " + r.table.Describe(r.columns...)
	if err := r.checkEnough(name, d.Count(p)); err != nil {
		return nil, err
	}
	if r.skipped > 0 {
		why := "no position"
		if r.label >= 0 {
			why += " or no label"
		}
		if r.table.Commented > 0 {
			why += ", or a comment's mark in front"
		}
		d.Notes = append(d.Notes, fmt.Sprintf("%s leaves out %s of %s with %s.", title, words.Count(r.skipped, "row"), filepath.Base(r.File), why))
	}
	return d, nil
}
