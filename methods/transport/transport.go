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
	blockSize = 32
	rounds    = 24
	scales    = 3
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
	p := pairing{noise: space.Pack(noise), data: space.Pack(data), workers: w, ofNoise: encode(m, noise), ofData: encode(m, data), width: m.Features()}
	p.partner = rng.Perm(p.noise.N)
	for round := 0; round < rounds && w.Err() == nil; round++ {
		p.improve(p.blocks(round, rng))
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

type keyed struct {
	key  float32
	pair int32
}

// blocks halves the pairs again and again, at the median of their midpoints along a random line.
func (p *pairing) blocks(round int, rng *rand.Rand) (blocks [][]keyed) {
	all, middles := make([]keyed, p.noise.N), make([]float32, len(p.ofNoise))
	for i, j := range p.partner {
		all[i].pair = int32(i)
		for k := range p.width {
			middles[i*p.width+k] = p.ofNoise[i*p.width+k] + p.ofData[j*p.width+k]
		}
	}
	cell := blockSize << (2 * ((rounds - 1 - round) % scales))
	line := make([]float32, p.width)
	var halve func(part []keyed)
	halve = func(part []keyed) {
		if len(part) <= blockSize {
			blocks = append(blocks, part)
			return
		}
		a, b := middles[int(part[rng.IntN(len(part))].pair)*p.width:], middles[int(part[rng.IntN(len(part))].pair)*p.width:]
		for k := range line {
			line[k] = a[k] - b[k]
		}
		for i := range part {
			key := float32(0)
			for k, v := range middles[int(part[i].pair)*p.width:][:p.width] {
				key += float32(v * line[k]) // the conversion keeps processors from fusing these
			}
			if part[i].key = key; len(part) <= cell {
				part[i].key = rng.Float32()
			}
		}
		count := (len(part) + blockSize - 1) / blockSize
		cut := len(part) * ((count + rng.IntN(2)) / 2) / count
		if count > 4 {
			cut = len(part) * (count/3 + rng.IntN(count/3+1)) / count
		}
		partition(part, cut)
		halve(part[:cut])
		halve(part[cut:])
	}
	halve(all)
	return blocks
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
