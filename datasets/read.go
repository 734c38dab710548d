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

// A reader turns the rows of one table after another into points.
type reader struct {
	Source
	pieces  []*piece
	format  Format // settled by the first table, unless foreign
	foreign bool   // the table comes with no keys of its own
	samples bool   // and every row must be a point
	wary    bool   // refuse what looks misread

	// Of the current table:
	table        *table.Table
	columns      []int     // of all the pieces
	label, group int       // their columns, or -1
	markers      []float64 // those of Missing that are numbers
	survey       survey

	Part
	classes   classes
	groups    groups
	origins   []string
	skipped   int
	commented bool
}

// A piece is one factor's share of a row.
type piece struct {
	Piece
	coords  *coords
	count   int // of columns; 0 if any will do
	columns []int
	from    int  // where they start among the reader's columns
	letters bool // each coordinate's hemisphere is in the column after it
}

func newReader(source Source) (*reader, error) {
	r := &reader{Source: source}
	for _, p := range source.pieces() {
		c, err := findCoords(p.Coords, p.Period)
		if err != nil {
			return nil, err
		}
		r.pieces = append(r.pieces, &piece{Piece: p, coords: c, count: len(c.roles)})
	}
	return r, nil
}

func (r *reader) count() int { return len(r.Points) / max(r.format.ambient(), 1) }

func (r *reader) options() table.Options {
	return table.Options{FirstLine: r.FirstLine, IsHeader: r.isHeader}
}

func (r *reader) readFile(ctx context.Context, path string) error {
	t, err := table.Open(ctx, path, r.options())
	if err != nil {
		return err
	}
	return r.read(ctx, t)
}

// read appends the points of a table.
func (r *reader) read(ctx context.Context, t *table.Table) error {
	r.table = t
	first := r.format.manifold == nil
	if err := r.prepare(); err != nil {
		return err
	}
	used := max(slices.Max(r.columns), r.label, r.group) + 1
	for _, p := range r.pieces {
		if p.letters {
			used = max(used, slices.Max(p.columns)+2)
		}
	}
	for row := make([]float64, len(r.columns)); ctx.Err() == nil; {
		if more, err := t.Next(used); err != nil {
			return err
		} else if !more {
			break
		}
		if present, err := r.numbers(row); err != nil {
			return err
		} else if !present || r.isMissingPoint(row) || r.isBlank(r.label) || r.isBlank(r.group) {
			r.skipped++
		} else if err := r.add(row); err != nil {
			return err
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	r.skipped, r.commented = r.skipped+t.Commented, r.commented || t.Commented > 0
	r.origins = append(r.origins, t.Path+", "+t.Describe(r.columns...))
	if first && r.wary {
		r.keepSpelling()
	}
	return r.checkValues()
}

// prepare settles the columns and the manifold, and makes room for the points.
func (r *reader) prepare() error {
	r.markers = nil
	for _, marker := range r.Missing {
		if v, _, ok := table.ParseNumber(strings.TrimSpace(marker)); ok {
			r.markers = append(r.markers, v, float64(float32(v)))
		}
	}
	if err := r.chooseColumns(); err != nil {
		return err
	}
	t := r.table
	for _, point := range r.MissingPoints {
		if len(point) != len(r.columns) {
			return t.Errorf("each of missing_points needs a number for each of %s", t.Describe(r.columns...))
		}
	}
	if r.format.manifold == nil {
		if err := r.settleFormat(); err != nil {
			return err
		}
	}
	if err := checkRoom(t.Path, r.count()+t.Rows, r.format.ambient()); err != nil {
		return err
	}
	r.Points = slices.Grow(r.Points, t.Rows*r.format.ambient())
	r.survey = newSurvey(t.Rows, len(r.columns))
	for _, p := range r.pieces {
		p.letters = p.coords.hemispheres != nil && slices.ContainsFunc(t.Head, p.hasLetters)
	}
	return nil
}

func (r *reader) settleFormat() error {
	var factors []geometry.Manifold
	for _, p := range r.pieces {
		p.count = len(p.columns)
		m, err := geometry.BuiltIn().New(p.coords.manifold, p.coords.ambientOf(p.count))
		if err != nil {
			return r.table.Errorf("%s: %v", r.table.Describe(p.columns...), err)
		}
		factors = append(factors, m)
		r.format.add(p.coords, m.Ambient()).Period = p.Period
	}
	r.format.manifold = geometry.Product(factors...)
	return nil
}

// keepSpelling makes the format write points as this table has them.
func (r *reader) keepSpelling() {
	t := r.table
	r.format.Layout = Layout{Width: t.Width, Columns: r.columns, FirstLine: r.FirstLine, Missing: r.Missing, MissingPoints: r.MissingPoints}
	if r.areNamed(r.columns) {
		r.format.rename(printable(r.names(r.columns)))
	}
	for i, p := range r.pieces {
		least, most := math.Inf(1), math.Inf(-1)
		for j := range p.columns {
			if values := r.survey.column(p.from + j); p.coords.wraps(j) && len(values) > 0 {
				least, most = min(least, values[0]), max(most, values[len(values)-1])
			}
		}
		clock := p.coords.manifold == degrees.manifold && p.Period != 0 && p.Period != 360
		r.format.Factors[i].Unsigned = least >= 0 && (most > p.coords.turn/2 || clock)
	}
}

// add appends the row's point, label and group.
func (r *reader) add(row []float64) error {
	t := r.table
	for i, p := range r.pieces {
		n := len(r.Points)
		r.Points = r.Points[:n+r.format.Factors[i].Ambient]
		if bad := p.coords.decode(r.Points[n:], row[p.from:][:p.count]); bad != nil {
			return r.refuseRow(p, row, bad)
		}
	}
	if r.label >= 0 {
		label, err := r.classes.find(t.Cell(r.label))
		if err != nil {
			return t.RowErrorf([]int{r.label}, "%v", err)
		}
		r.Labels = append(r.Labels, label)
	}
	if r.group >= 0 {
		r.Groups = append(r.Groups, r.groups.find(t.Cell(r.group)))
	}
	r.survey.add(row)
	return nil
}

func (r *reader) refuseRow(p *piece, row []float64, bad *misfit) error {
	columns, hint := p.columns, ""
	if bad.column != wholeRow {
		columns = columns[bad.column : bad.column+1]
		if v := row[p.from+bad.column]; isNines(v) || math.Abs(v) > 360 && v == math.Trunc(v) {
			hint = "; if it marks an absent value, declare it, as in " + r.missingLine(fmt.Sprint(v))
		}
	} else if own := row[p.from:][:p.count]; slices.Min(own) == slices.Max(own) {
		hint = "; if it marks an absent point, declare it, as in " + r.missingPointsLine(row)
	}
	if r.foreign {
		hint = ""
	}
	return r.table.RowErrorf(columns, "%s%s", bad.reason, hint)
}

func (r *reader) checkEnough(name string, points int) error {
	if points >= MinPoints {
		return nil
	}
	return r.table.RowErrorf(r.columns, "the file ends with %s for %s (%d skipped), too few to split; a dataset needs %d", words.Count(points, "point"), name, r.skipped, MinPoints)
}

// dataset makes a dataset of some of the points that were read.
func (r *reader) dataset(title string, p Part) *Dataset {
	d := &Dataset{Name: title, Title: title, Manifold: r.format.manifold, format: r.format, Part: p, Skipped: r.skipped}
	d.Origin = strings.Join(r.origins, "; ")
	if r.skipped > 0 {
		why, files := "no position", r.Files()
		if r.label >= 0 {
			why += " or no label"
		}
		if r.group >= 0 && r.wary {
			why += " or no group"
		}
		if r.commented {
			why += ", or a comment's mark in front"
		}
		for i, path := range files {
			files[i] = filepath.Base(path)
		}
		d.Notes = append(d.Notes, fmt.Sprintf("%s leaves out %s of %s with %s.", title, words.Count(r.skipped, "row"), strings.Join(files, " and "), why))
	}
	return d
}
