// Package distances finds the squared geodesic distances between many points at
// once, on any manifold. It takes a product factor by factor, each on the vector
// kernels of package pairs if they know its kind, and through its Distance if not.
package distances

import (
	"math"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/kernel/pairs"
)

// A Precision says how small a distance can be told from zero.
type Precision int

const (
	// Single holds a coordinate in one float32, which resolves about 1e-7.
	Single Precision = 1
	// Double holds it in two, which resolve about 1e-14, and takes up to twice as long.
	Double Precision = 2
)

// A Space measures distances on a manifold. It is safe for concurrent use.
type Space struct {
	Manifold geometry.Manifold
	Kernels  *pairs.Set
	// Unit is the length whose square is 1 in a tile.
	Unit    float64
	factors []factor
	width   int // of a packed point
}

// A factor is one manifold of a product, as the kernels take it.
type factor struct {
	geometry.Factor
	precision   Precision
	coordinates int // that embed writes; none if the kernels do not know the manifold
	start       int // of its numbers in a packed point
	unit        float64
	embed       func(dst, x []float64)
	squares     func(tile, rows, columns []float32, stride int)
}

// New returns the space of a manifold.
func New(m geometry.Manifold, precision Precision, kernels *pairs.Set) *Space {
	s := &Space{Manifold: m, Kernels: kernels}
	for _, of := range geometry.Factors(m) {
		f := factor{Factor: of, precision: precision, start: s.width, unit: 1}
		f.choose(kernels)
		s.factors, s.width = append(s.factors, f), s.width+f.width()
	}
	s.Unit = s.factors[0].unit
	return s
}

func (f *factor) width() int { return f.coordinates * int(f.precision) }

// choose finds the coordinates and the kernels for the factor's kind.
func (f *factor) choose(kernels *pairs.Set) {
	chords, turns := kernels.Chords, kernels.Turns
	if f.precision == Double {
		chords, turns = kernels.PreciseChords, kernels.PreciseTurns
	}
	switch m := f.Manifold.(type) {
	case geometry.Round:
		var antipodal bool
		f.coordinates, f.unit, antipodal = m.Cover()
		f.embed = m.Unit
		if antipodal && f.precision == Double { // a chord to the far one of two opposite points loses the digits
			f.useVeronese(m)
			antipodal = false
		}
		f.squares = func(tile, rows, columns []float32, stride int) {
			chords(tile, rows, columns, stride)
			kernels.Arcs(tile, antipodal)
		}
	case geometry.Periodic:
		f.coordinates, f.unit, f.squares = m.Ambient(), 2*math.Pi, turns
		f.embed = func(dst, x []float64) {
			m.Wrap(dst, x)
			for i := range dst {
				dst[i] = dst[i]/(2*math.Pi) - 0.5
			}
		}
	case geometry.Euclidean:
		f.coordinates, f.squares = m.Ambient(), chords
		f.embed = func(dst, x []float64) { copy(dst, x) }
	case geometry.Hyperbolic:
		f.useBall(m, kernels)
	}
}

// useVeronese takes a unit vector q to √2·q·qᵀ, which is the same for −q. The chord
// between two such matrices is that of twice the angle between their vectors.
func (f *factor) useVeronese(m geometry.Round) {
	n := f.coordinates
	f.coordinates, f.unit = n*(n+1)/2, f.unit/2
	f.embed = func(dst, x []float64) {
		q, products := dst[:n], dst[n:n]
		m.Unit(q, x)
		for i, a := range q {
			for _, b := range q[i+1:] {
				products = append(products, 2*a*b)
			}
			q[i] = math.Sqrt2 * a * a
		}
	}
}

// useBall uses sinh²(d/2) = |p − q|²·(1 + x₀)/2·(1 + y₀)/2, for the points p and q of
// the Poincaré ball. They crowd at its rim, so they always take two numbers a coordinate.
func (f *factor) useBall(m geometry.Hyperbolic, kernels *pairs.Set) {
	dim := m.Dim()
	f.coordinates, f.unit, f.precision = dim+1, 2, Double
	f.embed = func(dst, x []float64) {
		m.ToBall(dst[:dim], x)
		dst[dim] = (1 + x[0]) / 2
	}
	f.squares = func(tile, rows, columns []float32, stride int) {
		kernels.PreciseChords(tile, rows[:2*dim*pairs.Rows], columns, stride)
		ofRows := (*[pairs.Rows]float32)(rows[2*dim*pairs.Rows:])
		for j := range len(tile) / pairs.Rows {
			column, ofColumn := (*[pairs.Rows]float32)(tile[j*pairs.Rows:]), columns[j*stride+2*dim]
			for i, ofRow := range ofRows {
				column[i] *= ofRow * ofColumn
			}
		}
		kernels.Areas(tile)
	}
}

// pack writes the factor's numbers of a point.
func (f *factor) pack(dst []float32, scratch, x []float64) {
	const (
		furthest = 1e15   // so that no square overflows
		grid     = 0x1p23 // differences of its multiples are exact in float32, up to a whole turn
	)
	f.embed(scratch[:f.coordinates], f.Of(x))
	for k, v := range scratch[:f.coordinates] {
		if v = min(max(v, -furthest), furthest); f.precision == Single {
			dst[k] = float32(v)
		} else {
			dst[2*k] = float32(math.RoundToEven(v*grid) / grid)
			dst[2*k+1] = float32(v - float64(dst[2*k]))
		}
	}
}

// PairSeconds is roughly the time of one core for one distance.
func (s *Space) PairSeconds() (seconds float64) {
	for _, f := range s.factors {
		if seconds += 0.5e-9 + 0.05e-9*float64(f.width()); f.coordinates == 0 {
			seconds += 30e-9
		}
	}
	return seconds
}
