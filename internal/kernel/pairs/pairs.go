// Package pairs finds squared distances between points and sums Gaussian kernels of
// them, one tile at a time.
//
// A tile holds one float32 for each of Rows points against each of some others,
// column after column, and its length says how many. With at most Columns of them it
// stays in the first-level cache while each stage passes over it. A row is a vector
// lane, so a row's sum never depends on the rows beside it.
package pairs

//go:generate go run -C ../gen . -unit pairs -pkg pairs -out ../pairs/pairs_amd64.s -stubs ../pairs/pairs_amd64.go
//go:generate go run -C ../gen . -arm64 -unit pairs -pkg pairs -out ../pairs/pairs_arm64.s -stubs ../pairs/pairs_arm64.go

import (
	"cmp"
	"math"
	"slices"

	"github.com/rmfbench/rmfbench/internal/kernel"
)

// The shape of a full tile.
const (
	Rows    = 64
	Columns = 32
)

// A Set is one instruction set's version of the stages.
type Set struct {
	chords, turns, preciseChords, preciseTurns func(tile, rows, columns []float32, stride int)
	arcs, folded, areas                        func(tile []float32, terms *[9]float32)
	gauss                                      func(sums *[Rows]float64, tile []float32, rate float32)
	least                                      func(sofar *[Rows]float32, tile []float32)
	addScaled                                  func(tile, term []float32, factor float32)
}

var (
	// Portable gives the same bits on every processor.
	Portable = &Set{chords, turns, preciseChords, preciseTurns, arcs, folded, areas, gauss, least, addScaled}
	// Fastest is the best set that this processor can run.
	Fastest = cmp.Or(sets[kernel.Sets()[0].Name], Portable)
)

// Pack lays out at most Rows points, of this many coordinates, as the rows of a tile:
// every point's first coordinate, then every second, and so on. It reuses dst's memory.
func Pack(dst, points []float32, width int) []float32 {
	dst = slices.Grow(dst[:0], width*Rows)[:width*Rows]
	clear(dst)
	for i := 0; i*width < len(points); i++ {
		for k, v := range points[i*width : (i+1)*width] {
			dst[k*Rows+i] = v
		}
	}
	return dst
}

// Chords fills a tile with squared Euclidean distances from packed rows to the
// points that start at every stride-th number of columns.
func (s *Set) Chords(tile, rows, columns []float32, stride int) {
	s.chords(tile, rows, spanned(tile, rows, columns, stride), stride)
}

// Turns is Chords for angles in [−½, ½] turns, each difference taken the short way round.
func (s *Set) Turns(tile, rows, columns []float32, stride int) {
	s.turns(tile, rows, spanned(tile, rows, columns, stride), stride)
}

// PreciseChords is Chords for coordinates that are each the sum of two neighbouring
// numbers, a large and a small one. Their differences are taken apart and then added.
func (s *Set) PreciseChords(tile, rows, columns []float32, stride int) {
	s.preciseChords(tile, rows, spanned(tile, rows, columns, stride), stride)
}

// PreciseTurns is Turns for such coordinates.
func (s *Set) PreciseTurns(tile, rows, columns []float32, stride int) {
	s.preciseTurns(tile, rows, spanned(tile, rows, columns, stride), stride)
}

// spanned checks the bounds for the assembly, and returns the part of columns that is read.
func spanned(tile, rows, columns []float32, stride int) []float32 {
	_, _ = tile[Rows-1], rows[Rows-1]
	return columns[:(len(tile)/Rows-1)*stride+len(rows)/Rows]
}

// Arcs turns squared chords of the unit sphere into squared angles. With antipodal,
// opposite points count as one, and the angle is at most a quarter turn.
func (s *Set) Arcs(tile []float32, antipodal bool) {
	if _ = tile[Rows-1]; antipodal {
		s.folded(tile, &foldedTerms)
	} else {
		s.arcs(tile, &arcTerms)
	}
}

// Areas turns sinh² t into t². Past t = 20 it gives too much.
func (s *Set) Areas(tile []float32) {
	_ = tile[Rows-1]
	s.areas(tile, &areaTerms)
}

// Gauss adds exp(−scale·v) to its row's sum for each value v ≥ 0 of the tile.
func (s *Set) Gauss(sums *[Rows]float64, tile []float32, scale float64) {
	_ = tile[Rows-1]
	s.gauss(sums, tile, float32(-scale*math.Log2E))
}

// AddScaled adds a multiple of another tile.
func (s *Set) AddScaled(tile, term []float32, factor float32) {
	_ = tile[Rows-1]
	s.addScaled(tile, term[:len(tile)], factor)
}

// Least lowers each row's number to the least of its values in the tile.
func (s *Set) Least(sofar *[Rows]float32, tile []float32) {
	_ = tile[Rows-1]
	s.least(sofar, tile)
}
