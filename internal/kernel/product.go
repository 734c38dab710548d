package kernel

import (
	"cmp"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

// RowUnit divides the rows of every matrix.
const RowUnit = 4

// PanelStrips is how many strips of a product are best computed together.
const PanelStrips = 3

// A Matrix is strips of Rows rows, in the layout described at Set.
type Matrix struct {
	Data []float32
	Rows int
}

// A Product is C = A·B, over the first Depth columns of A and rows of B.
// B has as many strips as C.
type Product struct {
	C, A, B Matrix
	Depth   int
	// Unless Bottom is zero, only the rows of C from Top up to Bottom are computed.
	// RowUnit divides both, and Top is zero if Transposed.
	Top, Bottom int
	// Transposed takes Aᵀ for A.
	Transposed bool
	// Add adds to C instead of replacing it.
	Add bool
	// Half says that A and B come from Round: B paired, and A plain or, if
	// Transposed, paired. An odd Depth is rounded up.
	Half bool
}

func (s *Set) multiply(p Product) {
	const mostRows = 128 // gonum starts goroutines for more
	lanes, bottom, transA := s.Lanes, cmp.Or(p.Bottom, p.C.Rows), blas.NoTrans
	rowChunk, depthChunk, down, across := mostRows, lanes, lanes, 1
	if p.Transposed {
		transA, rowChunk, depthChunk, down, across = blas.Trans, lanes, mostRows, 1, lanes
	}
	for strip := range len(p.C.Data) / (p.C.Rows * lanes) {
		if !p.Add {
			clear(p.C.Data[strip*p.C.Rows*lanes:][p.Top*lanes : bottom*lanes])
		}
		for i := p.Top; i < bottom; i += rowChunk {
			for k := 0; k < p.Depth; k += depthChunk {
				first := s.Index(p.A.Rows, i, k)
				if p.Transposed {
					first = s.Index(p.A.Rows, k, i)
				}
				a, b, c := p.A.Data[first:], p.B.Data[s.Index(p.B.Rows, k, strip*lanes):], p.C.Data[s.Index(p.C.Rows, i, strip*lanes):]
				rows, depth := min(rowChunk, bottom-i), min(depthChunk, p.Depth-k)
				if lanes == narrowLanes {
					addNarrow(c[:rows*lanes], a, b[:depth*lanes], down, across)
				} else {
					gonum.Implementation{}.Sgemm(transA, blas.NoTrans, rows, lanes, depth, 1, a, lanes, b, lanes, 1, c, lanes)
				}
			}
		}
	}
}

// addNarrow adds a·b to c, where element (i, k) of a lies at i·down + k·across. The
// conversion keeps Go from fusing the product with the sum, as it does for gonum on arm64.
func addNarrow(c, a, b []float32, down, across int) {
	for i := range len(c) / narrowLanes {
		row := (*[narrowLanes]float32)(c[i*narrowLanes:])
		for k := range len(b) / narrowLanes {
			factor := a[i*down+k*across]
			for j, x := range (*[narrowLanes]float32)(b[k*narrowLanes:]) {
				row[j] += float32(factor * x)
			}
		}
	}
}

// Index locates element (i, j) in a matrix of so many rows.
func (s *Set) Index(rows, i, j int) int {
	lane := j & (s.Lanes - 1)
	return (j-lane)*rows + i*s.Lanes + lane
}

func (s *Set) transpose(strip []float32, src Matrix, first, count int) {
	clear(strip)
	for j := range len(strip) / s.Lanes {
		column := src.Data[s.Index(src.Rows, first, j):]
		for i := range count {
			strip[j*s.Lanes+i] = column[i*s.Lanes]
		}
	}
}
