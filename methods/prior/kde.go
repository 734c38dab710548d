package prior

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/distances"
	"github.com/rmfbench/rmfbench/internal/kernel/pairs"
	"github.com/rmfbench/rmfbench/internal/parallel"
)

// KDEParameters define a kernel density estimate. It mixes several estimates, each
// the mean of a Riemannian normal about every centre, and the manifold's own prior.
type KDEParameters struct {
	Centres []byte    // their ambient coordinates, as little-endian float64
	Bands   []Band    // the centres, in order
	Weights []float64 // of the estimates; the prior has the rest
}

// A Band is consecutive centres that have the same widths, one in each estimate.
type Band struct {
	Count  int
	Widths []float64
}

// A KDE is ready to sample and to evaluate. It is safe for concurrent use.
type KDE struct {
	space      *distances.Space
	centres    distances.Points
	starts     []int       // of each band, then the end of the last
	normals    [][]*normal // by band and estimate
	weights    []float64   // with the prior's last
	cumulative []float64
}

// NewKDE prepares a kernel density estimate.
func NewKDE(m geometry.Manifold, p KDEParameters, kernels *pairs.Set) (*KDE, error) {
	damaged := errors.New("the parts of the kernel density estimate do not fit together")
	k := &KDE{space: distances.New(m, distances.Double, kernels), starts: []int{0}}
	centres := make([]float64, len(p.Centres)/8)
	if _, err := binary.Decode(p.Centres, binary.LittleEndian, centres); err != nil || len(centres) < m.Ambient() {
		return nil, damaged
	}
	k.centres, k.weights = k.space.Pack(centres), append(slices.Clone(p.Weights), 1-floats.Sum(p.Weights))
	k.cumulative = floats.CumSum(make([]float64, len(k.weights)), k.weights)
	byWidth := map[float64]*normal{}
	for b, band := range p.Bands {
		if band.Count < 1 || len(band.Widths) != len(p.Weights) || slices.ContainsFunc(band.Widths, func(w float64) bool { return w <= 0 }) {
			return nil, damaged
		}
		k.starts, k.normals = append(k.starts, k.starts[b]+band.Count), append(k.normals, nil)
		for _, width := range band.Widths {
			if byWidth[width] == nil {
				byWidth[width] = newNormal(m, width, k.centres)
			}
			k.normals[b] = append(k.normals[b], byWidth[width])
		}
	}
	if k.starts[len(p.Bands)] != k.centres.N || slices.Min(k.weights) < 0 {
		return nil, damaged
	}
	return k, nil
}

// Sample draws a point.
func (k *KDE) Sample(dst []float64, rng *rand.Rand) {
	estimate := sort.SearchFloat64s(k.cumulative, rng.Float64())
	if estimate >= len(k.weights)-1 {
		k.space.Manifold.Sample(dst, rng)
		return
	}
	centre := rng.IntN(k.centres.N)
	k.normals[sort.SearchInts(k.starts, centre+1)-1][estimate].sample(dst, k.centres.At(centre), rng)
}

// LogPrior is the log density at one point. LogDensities is far quicker for many.
func (k *KDE) LogPrior(x []float64) float64 {
	var density [1]float64
	LogDensities(context.Background(), k, density[:], x)
	return density[0]
}

// LogDensities writes any prior's log density at each point, until ctx ends.
func LogDensities(ctx context.Context, p geometry.Prior, dst, points []float64) {
	w := parallel.New(ctx, nil)
	k, batched := p.(*KDE)
	if !batched {
		w.Each(len(dst), func(i int) { dst[i] = p.LogPrior(points[i*len(points)/len(dst):][:len(points)/len(dst)]) })
		return
	}
	for i, logs := range k.logEstimates(w, points) {
		for e, weight := range k.weights {
			logs[e] += math.Log(weight)
		}
		dst[i] = floats.LogSumExp(logs)
	}
}

// logEstimates returns, for each point, the log density of each estimate and of the prior.
// It takes a row's least squared distance out of each tile, so that no sum underflows.
func (k *KDE) logEstimates(w parallel.Workers, points []float64) [][]float64 {
	const columns = 256 // of a tile, over which the logarithms are spread
	x, kernels, square := k.space.Pack(points), k.space.Kernels, k.space.Unit*k.space.Unit
	logs := make([][]float64, x.N)
	for i := range logs {
		logs[i] = append(slices.Repeat([]float64{math.Inf(-1)}, len(k.weights)-1), k.space.Manifold.LogPrior(x.At(i)))
	}
	x.EachBlock(w, func(b *distances.Block) {
		for band, normals := range k.normals {
			for from, end := k.starts[band], k.starts[band+1]; from < end && w.Err() == nil; from += columns {
				tile, least := b.Squares(k.centres.Slice(from, min(end, from+columns))), distances.Unreached()
				kernels.Least(&least, tile)
				for column := range slices.Chunk(tile, pairs.Rows) {
					kernels.AddScaled(column, least[:], -1)
				}
				for e, n := range normals {
					var sums [pairs.Rows]float64
					rate, logShare := square/(2*n.width*n.width), -n.logMass-math.Log(float64(k.centres.N))
					kernels.Gauss(&sums, tile, rate)
					for i, of := range logs[b.From:b.To] {
						of[e] = logAdd(of[e], logShare-rate*float64(least[i]), sums[i])
					}
				}
			}
		}
	})
	return logs
}

// logAdd is log(exp(a) + times·exp(b)).
func logAdd(a, b, times float64) float64 {
	switch {
	case b < a-50: // the usual case, and beyond float64
		return a
	case b < a:
		return a + math.Log1p(times*math.Exp(b-a))
	}
	return b + math.Log(times+math.Exp(a-b))
}
