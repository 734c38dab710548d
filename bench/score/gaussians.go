package score

import (
	"math"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/distances"
	"github.com/rmfbench/rmfbench/internal/kernel/pairs"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/internal/parallel"
)

// The kernels of fixed width.
const (
	coarse   = iota // exp(−d²)
	fine            // exp(−λd²), with a larger λ
	marginal        // the mean over angles of exp(−dᵢ²)
)

var kernelMetrics = [...]metric.Metric{metric.MMD, metric.MMDFine, metric.MMDMarginal}

// values holds one number for each kernel.
type values [len(kernelMetrics)]float64

var ones = values{1, 1, 1}

// plus returns v + weight·w.
func (v values) plus(weight float64, w values) values {
	for k := range v {
		v[k] += weight * w[k]
	}
	return v
}

func (v values) times(weight float64) values { return values{}.plus(weight, v) }

// roots takes squares to distances. A negative square counts as 0.
func (v values) roots() values {
	for k := range v {
		v[k] = math.Sqrt(max(v[k], 0))
	}
	return v
}

func total(parts []values) (sum values) {
	for _, part := range parts {
		sum = sum.plus(1, part)
	}
	return sum
}

func average(parts []values) values { return total(parts).times(1 / float64(len(parts))) }

// gaussians evaluates the first few kernels on a manifold.
type gaussians struct {
	*distances.Space
	count  int
	scales [len(kernelMetrics)][]float64 // each kernel is a sum of Gaussians, with these λ
}

// newGaussians returns every kernel that the manifold has.
func newGaussians(m geometry.Manifold, kernels *pairs.Set) gaussians {
	g := gaussians{distances.New(m, distances.Single, kernels), fine + 1, [...][]float64{coarse: {1}, fine: {10}, marginal: {1}}}
	if m.Dim() <= 2 {
		g.scales[fine] = []float64{100}
	}
	if _, periodic := m.(geometry.Periodic); periodic {
		g.count = marginal + 1
	}
	return g
}

// upTo leaves out the kernels after last.
func (g gaussians) upTo(last int) gaussians {
	g.count = min(g.count, last+1)
	return g
}

// rowSums holds the sums of the kernels before marginal, for each row of a block.
type rowSums [marginal][pairs.Rows]float64

func (g gaussians) add(sums *rowSums, tile []float32) {
	for k := range min(g.count, marginal) {
		for _, scale := range g.scales[k] {
			g.Kernels.Gauss(&sums[k], tile, scale*g.Unit*g.Unit)
		}
	}
}

func (s *rowSums) row(i int) values { return values{s[coarse][i], s[fine][i]} }

func (s *rowSums) total(rows int) (sum values) {
	for i := range rows {
		sum = sum.plus(1, s.row(i))
	}
	return sum
}

// blockSums sums the kernels over y for each row. It also writes the sum of all rows
// over y's points before each of the ends.
func (g gaussians) blockSums(b *distances.Block, y distances.Points, ends []int, before []values) (sums rowSums) {
	for from, tile := range b.Tiles(y) {
		for ; len(ends) > 0 && ends[0] <= from+len(tile)/pairs.Rows; ends, before = ends[1:], before[1:] {
			partial := sums
			if ends[0] > from {
				g.add(&partial, tile[:(ends[0]-from)*pairs.Rows])
			}
			before[0] = partial.total(b.N)
		}
		g.add(&sums, tile)
	}
	return sums
}

func blocks(x distances.Points) int { return ceilDiv(x.N, pairs.Rows) }

// groupMeans returns, for each point of x, the mean of the kernels over y. For each
// group of y, it also returns the sum over its points of their means over x.
func (g gaussians) groupMeans(w parallel.Workers, x, y distances.Points, ends []int) (means, groups []values) {
	means, groups = make([]values, x.N), make([]values, len(ends))
	before := make([]values, blocks(x)*len(ends))
	x.EachBlock(w, func(b *distances.Block) {
		sums := g.blockSums(b, y, ends, row(before, b.From/pairs.Rows, len(ends)))
		for i := range b.N {
			means[b.From+i] = sums.row(i).times(1 / float64(y.N))
		}
	})
	for i, sum := range before {
		group := i % len(ends)
		if group > 0 {
			sum = sum.plus(-1, before[i-1])
		}
		groups[group] = groups[group].plus(1/float64(x.N), sum)
	}
	if g.count > marginal {
		marginalMeans(w, means, groups, x, y, ends)
	}
	return means, groups
}

func (g gaussians) means(w parallel.Workers, x, y distances.Points) []values {
	means, _ := g.groupMeans(w, x, y, nil)
	return means
}

// between is the mean of the kernels over all pairs from x and y.
func (g gaussians) between(w parallel.Workers, x, y distances.Points) values {
	return average(g.means(w, x, y))
}

// within is between(x, x), from half of the pairs.
func (g gaussians) within(w parallel.Workers, x distances.Points) values {
	parts := make([]values, blocks(x))
	x.EachBlock(w, func(b *distances.Block) {
		own, later := g.blockSums(b, b.Points, nil, nil), g.blockSums(b, x.Slice(b.To, x.N), nil, nil)
		parts[b.From/pairs.Rows] = own.total(b.N).plus(2, later.total(b.N))
	})
	mean := total(parts).times(1 / (float64(x.N) * float64(x.N)))
	if g.count > marginal {
		s := spectrumOf(w, x)
		mean[marginal] = s.kernel(s) / (float64(x.N) * float64(x.N))
	}
	return mean
}
