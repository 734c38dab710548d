package datasets

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/rmfbench/rmfbench/datasets/table"
)

// numbers fills row from the table, and reports whether it is all there.
func (r *reader) numbers(row []float64) (present bool, err error) {
	t := r.table
	present = true
	for _, p := range r.pieces {
		for i, c := range p.columns {
			v, letter, ok := t.Number(c)
			if !ok || math.IsNaN(v) || slices.Contains(r.markers, v) {
				if cell := t.Cell(c); r.samples || !ok && cell != "" && !r.isMarker(cell) {
					return false, r.refuseCell(c)
				}
				present = false
				continue
			}
			if p.letters && letter == 0 {
				if letter = table.Hemisphere(t.Cell(c + 1)); letter == 0 && v != 0 {
					return false, t.RowErrorf([]int{c + 1}, "%s is not the letter of a hemisphere", table.Quote(t.Cell(c+1)))
				}
			}
			if letter != 0 {
				if v, err = r.applyHemisphere(p, i, v, letter); err != nil {
					return false, err
				}
			}
			row[p.from+i] = v
		}
	}
	return present, nil
}

// refuseCell offers the cell as a marker only if it could be one: it recurs or has no digit.
func (r *reader) refuseCell(c int) error {
	t, cell := r.table, r.table.Cell(c)
	advice := "correct it, or start the line with #"
	switch cells := r.head(c); {
	case r.samples:
		return t.RowErrorf([]int{c}, "%s is not a finite number; every sample must be a point", table.Quote(cell))
	case r.foreign:
	case t.StartsLower() != "":
		advice = t.StartsLower() + "; if this is a row, correct it"
	case !slices.ContainsFunc(cells, table.IsNumber) && slices.ContainsFunc(cells, func(other string) bool { return other != cell }):
		advice = "nor are the cells below it, so check the columns, or write them as numbers"
	case !strings.ContainsFunc(cell, unicode.IsDigit) || slices.Contains(cells[slices.Index(cells, cell)+1:], cell):
		advice = "correct it, start the line with #, or declare it as " + r.missingLine(cell)
	}
	return t.RowErrorf([]int{c}, "%s is not a number; %s", table.Quote(cell), advice)
}

// head lists the first cells of a column, but for absent ones.
func (r *reader) head(c int) (cells []string) {
	for _, row := range r.table.Head {
		if c < len(row) && row[c] != "" && !r.isMarker(row[c]) {
			cells = append(cells, row[c])
		}
	}
	return cells
}

func (p *piece) hasLetters(row []string) bool {
	for i, c := range p.columns {
		if c+1 >= len(row) || strings.IndexByte(p.coords.hemispheres[i], table.Hemisphere(row[c+1])) < 0 {
			return false
		}
	}
	return true
}

func (r *reader) applyHemisphere(p *piece, i int, v float64, letter byte) (float64, error) {
	column, cell := p.columns[i:i+1], r.table.Cell(p.columns[i])
	if p.coords.hemispheres == nil {
		return 0, r.table.RowErrorf(column, "%s is not a number; only coords \"latlon\" has hemispheres", table.Quote(cell))
	}
	switch side := strings.IndexByte(p.coords.hemispheres[i], letter); {
	case side < 0:
		return 0, r.table.RowErrorf(column, "%s is not a %s; latitude comes before longitude in columns", table.Quote(cell), strings.Fields(p.coords.roles[i])[0])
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

func (r *reader) isMissingPoint(row []float64) bool {
	return slices.ContainsFunc(r.MissingPoints, func(point []float64) bool {
		return slices.EqualFunc(point, row, func(marker, v float64) bool { return v == marker || v == float64(float32(marker)) })
	})
}

// isBlank reports whether the row lacks its label or group. Both are often numbered
// from 0, so that is a name even where it marks an absent coordinate.
func (r *reader) isBlank(column int) bool {
	if column < 0 {
		return false
	}
	cell := r.table.Cell(column)
	return cell == "" || cell == "NaN" || r.isMarker(cell) && className(cell) != "0"
}
