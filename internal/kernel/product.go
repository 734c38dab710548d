package kernel

import (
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
	lanes, transA := s.Lanes, blas.NoTrans
	if !p.Add {
		clear(p.C.Data)
	}
	rowChunk, depthChunk := mostRows, lanes
	if p.Transposed {
		transA, rowChunk, depthChunk = blas.Trans, lanes, mostRows
	}
	for strip := range len(p.C.Data) / (p.C.Rows * lanes) {
		for i := 0; i < p.C.Rows; i += rowChunk {
			for k := 0; k < p.Depth; k += depthChunk {
				a := s.Index(p.A.Rows, i, k)
				if p.Transposed {
					a = s.Index(p.A.Rows, k, i)
				}
				b, c := s.Index(p.B.Rows, k, strip*lanes), s.Index(p.C.Rows, i, strip*lanes)
				gonum.Implementation{}.Sgemm(transA, blas.NoTrans, min(rowChunk, p.C.Rows-i), lanes, min(depthChunk, p.Depth-k),
					1, p.A.Data[a:], lanes, p.B.Data[b:], lanes, 1, p.C.Data[c:], lanes)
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
