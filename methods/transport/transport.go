// Package transport pairs two equal sets of points so as to shorten the sum of their
// squared distances. It only permutes, so both marginals stay exact.
package transport

import (
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/distances"
	"github.com/rmfbench/rmfbench/internal/kernel/pairs"
	"github.com/rmfbench/rmfbench/internal/parallel"
)

const (
	// A pair's time in a round grows with the square of the block's size, and the gain does not.
	blockSize = 32
	rounds    = 24
	// Rounds take their blocks from cells of 16, 4 and 1 blocks in turn. The wider ones
	// undo twists that no exchange between neighbours can.
	scales = 3
)

// A pairing matches noise point i with data point partner[i].
type pairing struct {
	noise, data distances.Points
	partner     []int
	workers     parallel.Workers
	// features of the points, from which nearby pairs are found
	ofNoise, ofData []float32
	width           int
}

// Pair returns the index of the data point that each noise point goes with. It does not
// depend on the number of workers, and means nothing if their context has ended.
//
// Each round cuts the pairs into small blocks and assigns each block exactly. A block
// holds pairs whose midpoints are close: those cross, unless they are alike already.
func Pair(w parallel.Workers, space *distances.Space, noise, data []float64, rng *rand.Rand) []int {
	m := space.Manifold
	if len(noise) == 0 {
		return nil
	}
	p := pairing{noise: space.Pack(noise), data: space.Pack(data), workers: w, ofNoise: encode(m, noise), ofData: encode(m, data), width: m.Features()}
	p.partner = rng.Perm(p.noise.N)
	for round := 0; round < rounds && w.Err() == nil; round++ {
		p.improve(p.blocks(blockSize<<(2*((rounds-1-round)%scales)), rng))
	}
	return p.partner
}

func encode(m geometry.Manifold, points []float64) (features []float32) {
	one := make([]float64, m.Features())
	for x := range slices.Chunk(points, m.Ambient()) {
		m.Encode(one, nil, x, nil)
		for _, v := range one {
			features = append(features, float32(v))
		}
	}
	return features
}

// keyed is a pair, by its noise point, with a number to sort it by.
type keyed struct {
	key  float32
	pair int32
}

// blocks cuts the pairs in two again and again: along a line through two of their midpoints,
// and at random once they are no more than a cell.
func (p *pairing) blocks(cell int, rng *rand.Rand) (blocks [][]keyed) {
	all, midpoints := make([]keyed, p.noise.N), make([]float32, len(p.ofNoise))
	for i, j := range p.partner {
		all[i].pair = int32(i)
		for k := range p.width {
			midpoints[i*p.width+k] = p.ofNoise[i*p.width+k] + p.ofData[j*p.width+k]
		}
	}
	midpoint := func(k keyed) []float32 { return midpoints[int(k.pair)*p.width:][:p.width] }
	var cut func(part []keyed)
	cut = func(part []keyed) {
		count := (len(part) + blockSize - 1) / blockSize
		if count <= 1 {
			blocks = append(blocks, part)
			return
		}
		a, b := midpoint(part[rng.IntN(len(part))]), midpoint(part[rng.IntN(len(part))])
		for i := range part {
			if len(part) <= cell {
				part[i].key = rng.Float32()
			} else {
				part[i].key = along(midpoint(part[i]), a, b)
			}
		}
		// A cut that moves from round to round leaves no seam.
		first := len(part) * max(1, count/3+rng.IntN(count/3+1)) / count
		partition(part, first)
		cut(part[:first])
		cut(part[first:])
	}
	cut(all)
	return blocks
}

// along is x·(a − b).
func along(x, a, b []float32) (sum float32) {
	for k, v := range x {
		sum += float32(v * (a[k] - b[k])) // the conversion keeps some processors from fusing these
	}
	return sum
}

// partition moves the n least keys to the front, by Hoare's selection.
func partition(part []keyed, n int) {
	for low, high := 0, len(part)-1; low < high; {
		pivot, i, j := part[(low+high)/2].key, low, high
		for i <= j {
			for part[i].key < pivot {
				i++
			}
			for part[j].key > pivot {
				j--
			}
			if i <= j {
				part[i], part[j], i, j = part[j], part[i], i+1, j-1
			}
		}
		if j < n {
			low = i
		}
		if n < i {
			high = j
		}
	}
}

type workspace struct {
	assigner
	costs         []float32
	rows, columns []int
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func (p *pairing) improve(blocks [][]keyed) {
	p.workers.Each(len(blocks), func(b int) {
		s, n := workspaces.Get().(*workspace), len(blocks[b])
		defer workspaces.Put(s)
		s.rows, s.columns, s.costs = s.rows[:0], s.columns[:0], slices.Grow(s.costs[:0], n*n)[:n*n]
		for _, k := range blocks[b] {
			s.rows, s.columns = append(s.rows, int(k.pair)), append(s.columns, p.partner[k.pair])
		}
		noise := p.noise.Pick(s.rows)
		p.data.Pick(s.columns).EachBlock(p.workers.One(), func(data *distances.Block) {
			for from, tile := range data.Tiles(noise) {
				for i := range len(tile) / pairs.Rows {
					copy(s.costs[(from+i)*n+data.From:], tile[i*pairs.Rows:][:data.N])
				}
			}
		})
		for i, j := range s.solve(s.costs, n) {
			p.partner[s.rows[i]] = s.columns[j]
		}
	})
}
