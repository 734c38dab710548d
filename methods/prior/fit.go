package prior

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/rmfbench/rmfbench/geometry"
)

const (
	// Expectation-maximisation takes rounds × updates steps. Only the first of a round
	// weighs every component against every point.
	rounds, updates = 4, 8
	// pointsPerComponent bounds the points that shape the components. All points set their shares.
	pointsPerComponent = 200
	// leastPoints for each component keeps a small dataset from being copied point by point.
	leastPoints = 8
)

// Fit fits at most count components to the points, and pairs the points with them.
// The result is meaningless if ctx has ended.
func Fit(ctx context.Context, space geometry.Manifold, points []float64, count int, rng *rand.Rand) *Pairing {
	n := space.Ambient()
	count = max(1, min(count, len(points)/n/leastPoints))
	var some []float64
	for _, i := range rng.Perm(len(points) / n)[:min(len(points)/n, count*pointsPerComponent)] {
		some = append(some, points[i*n:(i+1)*n]...)
	}
	parameters, spread := scatter(ctx, space, some, count, rng)
	mixture := New(space, parameters)
	for range rounds {
		p := mixture.Pair(ctx, some)
		for range updates {
			p.update(ctx, spread)
		}
		mixture = p.Mixture
	}
	p := mixture.Pair(ctx, points)
	p.balance()
	return p
}

// scatter starts round components at points drawn in proportion to their distance
// from those chosen before. They start wide enough to cover the distances that are
// left. spread is the deviation on each axis that the typical one of those suggests.
func scatter(ctx context.Context, space geometry.Manifold, points []float64, count int, rng *rand.Rand) (_ Parameters, spread float64) {
	n, dim := space.Ambient(), space.Dim()
	gaps, sums := slices.Repeat([]float64{math.Inf(1)}, len(points)/n), make([]float64, len(points)/n)
	var parameters Parameters
	for pick := 0; len(parameters) == 0 || len(parameters) < count && ctx.Err() == nil; {
		c := Component{Share: (1 - strayShare) / float64(count), Mean: slices.Clone(points[pick*n : (pick+1)*n]), Axes: make([]float64, dim*n)}
		space.Basis(c.Axes, c.Mean)
		parameters = append(parameters, c)
		for i := range gaps {
			gaps[i] = min(gaps[i], space.Distance(c.Mean, points[i*n:(i+1)*n]))
		}
		pick, _ = slices.BinarySearch(floats.CumSum(sums, gaps), rng.Float64()*sums[len(sums)-1])
	}
	const narrowest = 1e-3 // for data that is mostly copies of the chosen points
	perAxis := 1 / math.Sqrt(float64(dim))
	cover := max(narrowest, perAxis*floats.Norm(gaps, 2)/math.Sqrt(float64(len(gaps))))
	for _, c := range parameters {
		floats.Scale(cover, c.Axes)
	}
	slices.Sort(gaps)
	return parameters, max(cover/8, perAxis*gaps[len(gaps)/2])
}

// moments are a component's weighted sums of 1, z and z·zᵀ, in its standard coordinates.
type moments struct {
	weight        float64
	first, second []float64
}

// update takes one step of expectation-maximisation among each point's candidates.
func (p *Pairing) update(ctx context.Context, spread float64) {
	dim := len(p.z)
	sums, coordinates := make([]moments, len(p.logs)), make([]float64, candidates*dim)
	for k := range sums {
		sums[k] = moments{first: make([]float64, dim), second: make([]float64, dim*dim)}
	}
	for i := range p.owners {
		if ctx.Err() != nil {
			return
		}
		owners := p.owners[i][:min(candidates, len(sums))]
		for slot, o := range owners {
			owners[slot].share = p.logTerm(o.component, p.point(i))
			copy(coordinates[slot*dim:], p.z)
		}
		normalise(owners)
		for slot, o := range owners {
			sums[o.component].add(o.share, coordinates[slot*dim:(slot+1)*dim])
		}
	}
	for k := range p.Parameters {
		p.reshape(k, sums[k], spread)
	}
	p.balance()
}

func (s *moments) add(weight float64, z []float64) {
	s.weight += weight
	for i, value := range z {
		s.first[i] += weight * value
		for j := i; j < len(z); j++ {
			s.second[i*len(z)+j] += weight * value * z[j]
		}
	}
}

// reshape gives a component its points' mean and covariance. One imagined point at
// its old mean, with a round spread, keeps it from collapsing on a few.
func (p *Pairing) reshape(k int, sums moments, spread float64) {
	n, dim, c, weight := len(p.v), len(p.z), &p.Parameters[k], sums.weight+1
	mean, covariance := mat.NewVecDense(dim, sums.first), mat.NewSymDense(dim, sums.second)
	var imagined mat.SymDense
	imagined.ScaleSym(spread*spread, p.densities[k].inverse)
	covariance.AddSym(covariance, &imagined)
	covariance.ScaleSym(1/weight, covariance)
	mean.ScaleVec(1/weight, mean)
	covariance.SymRankOne(covariance, -1, mean)
	var factors mat.Cholesky
	if !factors.Factorize(covariance) {
		return
	}
	var axes mat.Dense
	old, from := mat.NewDense(dim, n, c.Axes), slices.Clone(c.Mean)
	axes.Mul(factors.RawU(), old)
	mat.NewVecDense(n, p.v).MulVec(old.T(), mean)
	for i := range dim {
		p.space.Transport(c.Mean, old.RawRowView(i), from, p.v, axes.RawRowView(i))
	}
}
