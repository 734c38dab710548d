package distances

import (
	"context"
	"iter"
	"math"
	"slices"
	"sync"

	"github.com/rmfbench/rmfbench/internal/kernel/pairs"
	"github.com/rmfbench/rmfbench/internal/parallel"
)

// Points are ready for one space to measure.
type Points struct {
	N       int
	Ambient []float64
	packed  []float32
	space   *Space
}

// Pack prepares points, given by their ambient coordinates, which it keeps.
func (s *Space) Pack(points []float64) Points {
	ambient, scratch := s.Manifold.Ambient(), make([]float64, s.width)
	p := Points{N: len(points) / ambient, Ambient: points, space: s}
	p.packed = make([]float32, p.N*s.width)
	for k := range s.factors {
		f := &s.factors[k]
		for i := 0; i < p.N && f.coordinates > 0; i++ {
			f.pack(p.packed[i*s.width+f.start:], scratch, p.At(i))
		}
	}
	return p
}

// At returns point i.
func (p Points) At(i int) []float64 {
	ambient := p.space.Manifold.Ambient()
	return p.Ambient[i*ambient : (i+1)*ambient]
}

// Slice returns the points from one index up to another.
func (p Points) Slice(from, to int) Points {
	ambient, width := p.space.Manifold.Ambient(), p.space.width
	return Points{to - from, p.Ambient[from*ambient : to*ambient], p.packed[from*width : to*width], p.space}
}

// First returns at most n points.
func (p Points) First(n int) Points { return p.Slice(0, min(n, p.N)) }

// Pick returns a copy of the points at these indices.
func (p Points) Pick(indices []int) Points {
	return Points{len(indices), Gather(p.Ambient, indices, p.space.Manifold.Ambient()), Gather(p.packed, indices, p.space.width), p.space}
}

// Gather returns a copy of the rows, of this width, at these indices.
func Gather[T any](rows []T, indices []int, width int) []T {
	picked := make([]T, 0, len(indices)*width)
	for _, i := range indices {
		picked = append(picked, rows[i*width:(i+1)*width]...)
	}
	return picked
}

// A Block is at most pairs.Rows consecutive points, which are the rows of its tiles.
type Block struct {
	Points
	From, To         int // its place among all the points
	ctx              context.Context
	rows, tile, term []float32
}

var blocks = sync.Pool{New: func() any { return new(Block) }}

// EachBlock shares the points out among the workers. A block lasts as long as its job.
func (p Points) EachBlock(w parallel.Workers, job func(*Block)) {
	w.Each((p.N+pairs.Rows-1)/pairs.Rows, func(i int) {
		b := blocks.Get().(*Block)
		b.From, b.To, b.ctx = i*pairs.Rows, min(p.N, (i+1)*pairs.Rows), w
		b.Points = p.Slice(b.From, b.To)
		b.rows = pairs.Pack(b.rows, b.packed, p.space.width)
		job(b)
		blocks.Put(b)
	})
}

// Squares returns the tile of squared distances to some points, in the space's Unit.
// It is the caller's to change until the next call.
func (b *Block) Squares(columns Points) []float32 {
	s, size := b.space, columns.N*pairs.Rows
	b.tile = slices.Grow(b.tile[:0], size)[:size]
	b.fill(b.tile, &s.factors[0], columns)
	for k := 1; k < len(s.factors); k++ {
		b.term = slices.Grow(b.term[:0], size)[:size]
		b.fill(b.term, &s.factors[k], columns)
		ratio := s.factors[k].unit / s.Unit
		s.Kernels.AddScaled(b.tile, b.term, float32(ratio*ratio))
	}
	return b.tile
}

func (b *Block) fill(tile []float32, f *factor, columns Points) {
	if f.coordinates > 0 {
		f.squares(tile, b.rows[f.start*pairs.Rows:][:f.width()*pairs.Rows], columns.packed[f.start:], b.space.width)
		return
	}
	clear(tile)
	for i := range b.N {
		x := f.Of(b.At(i))
		for j := range columns.N {
			d := f.Distance(x, f.Of(columns.At(j)))
			tile[j*pairs.Rows+i] = float32(d * d)
		}
	}
}

// Tiles yields the Squares of pairs.Columns points at a time, with the index of the
// first, until the workers' context ends.
func (b *Block) Tiles(columns Points) iter.Seq2[int, []float32] {
	return func(yield func(int, []float32) bool) {
		for from := 0; from < columns.N && b.ctx.Err() == nil; from += pairs.Columns {
			if !yield(from, b.Squares(columns.Slice(from, min(columns.N, from+pairs.Columns)))) {
				return
			}
		}
	}
}

// Unreached returns the least squares of a block that has met no point yet.
func Unreached() (least [pairs.Rows]float32) {
	for i := range least {
		least[i] = math.MaxFloat32
	}
	return least
}

// Nearest returns the distance from each point to the nearest of some others.
func (p Points) Nearest(w parallel.Workers, others Points) []float64 {
	distances := make([]float64, p.N)
	p.EachBlock(w, func(b *Block) {
		least := Unreached()
		for _, tile := range b.Tiles(others) {
			p.space.Kernels.Least(&least, tile)
		}
		for i, square := range least[:b.N] {
			distances[b.From+i] = p.space.length(square)
		}
	})
	return distances
}

// KthNearest returns the distance from each point to the k-th nearest of the others
// that are not equal to it. If they are fewer it takes the furthest, or 0 for none.
func (p Points) KthNearest(w parallel.Workers, others Points, k int) []float64 {
	distances := make([]float64, p.N)
	p.EachBlock(w, func(b *Block) {
		nearest, bound := make([][]float32, b.N), Unreached() // the least so far, ascending, and the k-th
		for _, tile := range b.Tiles(others) {
			least := bound
			p.space.Kernels.Least(&least, tile)
			for i := range nearest {
				for at := i; least[i] < bound[i] && at < len(tile); at += pairs.Rows {
					if square := tile[at]; square > 0 && square < bound[i] {
						place, _ := slices.BinarySearch(nearest[i], square)
						if nearest[i] = slices.Insert(nearest[i], place, square); len(nearest[i]) >= k {
							nearest[i], bound[i] = nearest[i][:k], nearest[i][k-1]
						}
					}
				}
			}
		}
		for i, squares := range nearest {
			if len(squares) > 0 {
				distances[b.From+i] = p.space.length(squares[len(squares)-1])
			}
		}
	})
	return distances
}

func (s *Space) length(square float32) float64 { return s.Unit * math.Sqrt(float64(square)) }
