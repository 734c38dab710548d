// Package pairs sums Gaussian kernels over pairs of points, one tile at a time.
//
// A tile holds one float32 for each of Rows points against each of at most Columns
// others, column after column. It stays in the first-level cache while each stage
// passes over it, and its length says how many columns it has. A row is a vector
// lane, so a row's sum never depends on the rows beside it.
package pairs

//go:generate go run -C ../gen . -unit pairs -pkg pairs -out ../pairs/pairs_amd64.s -stubs ../pairs/pairs_amd64.go
//go:generate go run -C ../gen . -arm64 -unit pairs -pkg pairs -out ../pairs/pairs_arm64.s -stubs ../pairs/pairs_arm64.go

import (
	"math"
	"slices"

	"github.com/rmfbench/rmfbench/internal/kernel"
)

// The shape of a full tile.
const (
	Rows    = 64
	Columns = 32
)

// A stages value is one instruction set's version of the functions of the same names.
type stages struct {
	chords       func(tile, rows, columns []float32, stride int)
	turns        func(tile, rows, columns []float32, stride int)
	arcs, folded func(tile []float32, terms *[9]float32)
	gauss        func(sums *[Rows]float64, tile []float32, rate float32)
}

var active = stagesOf(kernel.Sets()[0])

func stagesOf(set *kernel.Set) stages {
	if vector, ok := sets[set.Name]; ok {
		return vector
	}
	return stages{chords, turns, arcs, folded, gauss}
}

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
func Chords(tile, rows, columns []float32, stride int) {
	active.chords(tile, rows, spanned(tile, rows, columns, stride), stride)
}

// Turns is Chords for angles in [−½, ½] turns, each difference taken the short way round.
func Turns(tile, rows, columns []float32, stride int) {
	active.turns(tile, rows, spanned(tile, rows, columns, stride), stride)
}

// spanned checks the bounds for the assembly, and returns the part of columns that is read.
func spanned(tile, rows, columns []float32, stride int) []float32 {
	_, _ = tile[Rows-1], rows[Rows-1]
	return columns[:(len(tile)/Rows-1)*stride+len(rows)/Rows]
}

// Arcs turns squared chords of the unit sphere into squared angles. With antipodal,
// opposite points count as one, and the angle is at most a quarter turn.
func Arcs(tile []float32, antipodal bool) {
	if _ = tile[Rows-1]; antipodal {
		active.folded(tile, &foldedTerms)
	} else {
		active.arcs(tile, &arcTerms)
	}
}

// Gauss adds exp(−scale·v) to its row's sum for each value v ≥ 0 of the tile.
func Gauss(sums *[Rows]float64, tile []float32, scale float64) {
	_ = tile[Rows-1]
	active.gauss(sums, tile, float32(-scale*math.Log2E))
}
