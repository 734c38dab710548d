//go:build (amd64 || arm64) && !purego

package kernel

import "cmp"

// A tileFunc computes a column of tiles of a product, from the top. Distances
// are in bytes. cStrip and bStrip separate strips, and aRow the rows of a tile
// in a. Each of depth steps moves aStep along a, and every run steps it moves
// aJump more. From tile to tile, a moves by aNext and aAfter in turn.
// A transposed a is a single run; if a tile spans two of its strips, aJump separates them.
type tileFunc func(c, a, b *float32, cStrip, bStrip, aRow, aStep, aJump, run, depth, aNext, aAfter, tiles int, add bool)

// tiles are indexed by height, the tiling's or RowUnit, and by strips less one.
type tiles [2][PanelStrips]tileFunc

// A tiling multiplies matrices with the tiles of a Set.
type tiling struct {
	*Set
	height     int // of a tall tile: half a strip's width, or twice it
	full, half tiles
}

// deepest bounds the steps taken at once, so that a panel of B stays in the L2 cache.
// It is whole runs, and a third of 2048 units with their extra columns.
const deepest = 704

func (t *tiling) multiply(p Product) {
	const word = 4
	kernels, depth, aRows, bRows, aWords := &t.full, p.Depth, p.A.Rows, p.B.Rows, t.Lanes
	if p.Half {
		kernels, depth, bRows = &t.half, (depth+1)/2, bRows/2
		if p.Transposed {
			aRows /= 2
		} else {
			aWords /= 2
		}
	}
	// In words: a is aRows rows of aWords to a strip.
	height, aStrip := t.height, aRows*aWords
	rows := cmp.Or(p.Bottom, p.C.Rows) - p.Top
	tall := rows / height
	row, step, jump, run, next, after := aWords, 1, aStrip-aWords, aWords, height*aWords, height*aWords
	perDepth := aRows // from the start of a run to a later one, per step between them
	if p.Transposed {
		row, step, jump, run, next, after, perDepth = 1, aWords, 0, depth, height, aStrip-height, aWords
		if height > t.Lanes {
			jump, next, after = aStrip, 2*aStrip, 2*aStrip
		}
	}
	aLast := tall/2*(next+after) + tall%2*next

	cStrip, bStrip := p.C.Rows*t.Lanes, bRows*t.Lanes
	strips := len(p.C.Data) / cStrip
	_ = p.B.Data[(strips-1)*bStrip+depth*t.Lanes-1]
	for strip := 0; strip < strips; strip += PanelStrips {
		width := min(PanelStrips, strips-strip)
		for k := 0; k < depth; k += deepest {
			c, a, b := p.C.Data[strip*cStrip+p.Top*t.Lanes:], p.A.Data[k*perDepth+p.Top*aWords:], &p.B.Data[strip*bStrip+k*t.Lanes]
			steps, add := min(deepest, depth-k), p.Add || k > 0
			if tall > 0 {
				kernels[0][width-1](&c[0], &a[0], b, word*cStrip, word*bStrip,
					word*row, word*step, word*jump, run, steps, word*next, word*after, tall, add)
			}
			if tall*height < rows {
				kernels[1][width-1](&c[tall*height*t.Lanes], &a[aLast], b, word*cStrip, word*bStrip,
					word*row, word*step, word*jump, run, steps, 0, 0, 1, add)
			}
		}
	}
}

// transposeBy makes a Transpose from a kernel for square blocks.
func (s *Set) transposeBy(blocks func(dst, src *float32, stride, blocks int)) func([]float32, Matrix, int, int) {
	return func(strip []float32, src Matrix, first, count int) {
		if count < s.Lanes {
			s.transpose(strip, src, first, count)
			return
		}
		blocks(&strip[0], &src.Data[first*s.Lanes], 4*src.Rows*s.Lanes, len(strip)/(s.Lanes*s.Lanes))
	}
}
