package score

import (
	"context"
	"math"
	"slices"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/distances"
	"github.com/rmfbench/rmfbench/internal/parallel"
	"github.com/rmfbench/rmfbench/internal/stream"
)

// A source is a distribution P that sets are drawn from, as the kernels see it.
type source struct {
	points distances.Points // that stand for P, if any do
	self   values           // the mean kernel within P
	pool   distances.Points // points that are typical of P,
	near   []values         // and the mean kernel between each of them and P
}

// sourceOf is the distribution of points drawn with replacement from these. If they
// are more than most, that many stand for them, spread evenly along an order in
// which neighbours lie close. That raises self by (1/most − 1/n) times the variance
// among the points that each stands for, which 1 − k between successive ones estimates.
func (t *target) sourceOf(w parallel.Workers, points []float64, most int) (p source) {
	ambient := t.Manifold.Ambient()
	if n := len(points) / ambient; n <= most {
		p.points = t.Pack(points)
	} else {
		order, rows := upTo(n), make([]int, most)
		orderBySpace(w, order, points, ambient, n/most)
		for i := range rows {
			rows[i] = order[(2*i+1)*n/(2*most)]
		}
		p.points = t.Pack(distances.Gather(points, rows, ambient))
		variances := make([]values, min(t.sizes.pool, most-1))
		w.Each(len(variances), func(k int) {
			i := k * (most - 1) / len(variances)
			variances[k] = ones.plus(-1, t.between(w.One(), p.points.Slice(i, i+1), p.points.Slice(i+1, i+2)))
		})
		p.self = average(variances).times(1/float64(n) - 1/float64(most))
	}
	p.self = p.self.plus(1, t.within(w, p.points))
	p.pool = p.points.Pick(stream.New(0, "score pool").Perm(p.points.N)[:min(p.points.N, t.sizes.pool)])
	p.near = t.means(w, p.pool, p.points)
	return p
}

// orderBySpace puts rows in the order of a k-d tree with leaves of this size. A node
// is cut in the middle of the coordinate over which a few of its points range furthest.
func orderBySpace(ctx context.Context, rows []int, points []float64, ambient, leaf int) {
	const few = 16
	if len(rows) <= leaf || ctx.Err() != nil {
		return
	}
	axis, width, middle := 0, 0.0, 0.0
	for k := range ambient {
		low, high := math.Inf(1), math.Inf(-1)
		for i := 0; i < len(rows); i += ceilDiv(len(rows), few) {
			low, high = min(low, points[rows[i]*ambient+k]), max(high, points[rows[i]*ambient+k])
		}
		if high-low > width {
			axis, width, middle = k, high-low, (low+high)/2
		}
	}
	below := 0
	for i, r := range rows {
		if points[r*ambient+axis] < middle {
			rows[i], rows[below] = rows[below], r
			below++
		}
	}
	if width > 0 && below > 0 {
		orderBySpace(ctx, rows[:below], points, ambient, leaf)
		orderBySpace(ctx, rows[below:], points, ambient, leaf)
	}
}

// drawnFrom is the expected MMD of sets from a source that has points.
func (t *target) drawnFrom(w parallel.Workers, p source) values {
	return t.expected(w, p, t.between(w, p.points, t.held))
}

// noise is the expected MMD of points from the prior.
func (t *target) noise(w parallel.Workers) values {
	rng := stream.New(0, "score noise")
	if mean, known := t.uniformMean(); known {
		pool := t.Pack(prior(t.Manifold, t.sizes.pool, rng))
		return t.expected(w, source{self: mean, pool: pool, near: slices.Repeat([]values{mean}, pool.N)}, mean)
	}
	most := min(max(4*t.held.N, t.sizes.pool), t.sizes.thinTraining/2)
	return t.drawnFrom(w, t.sourceOf(w, prior(t.Manifold, 8*most, rng), most))
}

// repeated is the MMD of a set that repeats one point. No sum over many rows averages
// its float32 rounding away, and on a town's data that is more than the whole square.
// So it is the least that the square can be, lest rounding hide that a kernel is blind.
func (t *target) repeated(w parallel.Workers, x []float64) values {
	const rounding = 1e-6
	return ones.times(1-rounding).plus(1, t.own(w)).plus(-2, t.between(w, t.Pack(x), t.held)).roots()
}

// expected is the mean MMD of sets from a source, given the mean kernel between that
// and the target. With μ for mean embeddings, a set
// X of n points has
//
//	MMD² = ‖δ‖² + 2⟨δ, g⟩ + ‖g‖²,  δ = μ_P − μ_target,  g = μ_X − μ_P,
//
// whose mean, ‖δ‖² + (1 − self)/n, is known exactly. Only the ratio of the mean root
// to the root of the mean is simulated, and it lies near 1 whatever the source. By the
// central limit theorem a smaller set of m points gives the same g, times √(n/m).
func (t *target) expected(w parallel.Workers, p source, cross values) values {
	n, m := float64(t.held.N), min(t.held.N, t.sizes.smallSet)
	apart := p.self.plus(-2, cross).plus(1, t.own(w))
	exact := apart.plus(1/n, ones.plus(-1, p.self)).roots()

	// Each pool point's term of ⟨δ, g⟩ and of ‖g‖², with g measured from the pool's own mean.
	witness, inPool := t.means(w, p.pool, t.held), t.means(w, p.pool, p.pool)
	for i := range witness {
		witness[i] = p.near[i].plus(-1, witness[i])
	}
	meanWitness, poolSelf := average(witness), average(inPool)

	shrink := float64(m) / n
	squares, roots := make([]values, t.sizes.simulations), make([]values, t.sizes.simulations)
	w.Each(t.sizes.simulations, func(set int) {
		rng, drawn := stream.New(int64(set), "score reference"), make([]int, m)
		for i := range drawn {
			drawn[i] = rng.IntN(p.pool.N)
		}
		along := average(distances.Gather(witness, drawn, 1)).plus(-1, meanWitness)
		spread := t.within(w.One(), p.pool.Pick(drawn)).plus(-2, average(distances.Gather(inPool, drawn, 1))).plus(1, poolSelf)
		squares[set] = apart.plus(2*math.Sqrt(shrink), along).plus(shrink, spread)
		roots[set] = squares[set].roots()
	})
	meanRoot, rootMean := average(roots), average(squares).roots()
	for k := range exact {
		if meanRoot[k] < rootMean[k] {
			exact[k] *= meanRoot[k] / rootMean[k]
		}
	}
	clear(exact[t.count:])
	return exact
}

// uniformMean is the mean kernel between any one point and uniform points, on the
// manifolds where that is an integral over one angle.
func (g gaussians) uniformMean() (mean values, known bool) {
	// around averages exp(−λθ²) over a cap of the unit sphere in this many coordinates.
	around := func(scale, reach float64, ambient int) float64 {
		ring := func(angle float64) float64 { return math.Pow(math.Sin(angle), float64(ambient-2)) }
		return integral(reach, func(angle float64) float64 { return ring(angle) * math.Exp(-scale*angle*angle) }) / integral(reach, ring)
	}
	switch m := g.Manifold.(type) {
	case geometry.Round:
		ambient, radius, antipodal := m.Cover()
		reach := math.Pi
		if antipodal {
			reach /= 2
		}
		for k := range g.count {
			mean[k] = around(g.scales[k][0]*radius*radius, reach, ambient)
		}
	case geometry.Periodic:
		for k := range g.count {
			if mean[k] = around(g.scales[k][0], math.Pi, 2); k != marginal {
				mean[k] = math.Pow(mean[k], float64(m.Dim()))
			}
		}
	default:
		return mean, false
	}
	return mean, true
}
