// Package heat gives the heat kernel, the law of Brownian motion, on circles, spheres and
// the manifolds that spheres cover. There it depends on the distance alone.
package heat

import (
	"math"
	"slices"
	"sort"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/rmfbench/rmfbench/geometry"
)

// MostDimensions is that of the largest sphere whose series float64 can sum far into its tail.
const MostDimensions = 7

// A sphere is a unit sphere, on which opposite points may be one.
type sphere struct {
	dim       int
	antipodal bool
}

// Knows tells whether Diffuse serves a manifold.
func Knows(m geometry.Manifold) bool {
	return !slices.ContainsFunc(geometry.Factors(m), func(f geometry.Factor) bool {
		_, periodic := f.Manifold.(geometry.Periodic)
		_, round := f.Manifold.(geometry.Round)
		return !periodic && (!round || f.Dim() > MostDimensions)
	})
}

// Diffuse shortens a tangent at x that leads to a uniform point, so that it leads to where
// Brownian motion from x is after the time σ². It writes σ·∇log of the kernel there, as it
// is once transported back to x.
func Diffuse(factors []geometry.Factor, step, score, x []float64, sigma float64) {
	for _, f := range factors {
		v, g := f.Of(step), f.Of(score)
		round, ok := f.Manifold.(geometry.Round)
		if !ok { // each angle diffuses by itself
			for i, angle := range v {
				angle, slope := sphere{dim: 1}.table().at(math.Abs(angle), sigma)
				sign := math.Copysign(1, v[i])
				v[i], g[i] = sign*angle, sign*slope
			}
			continue
		}
		_, radius, antipodal := round.Cover()
		length := max(math.Sqrt(f.Inner(f.Of(x), v, v)), math.SmallestNonzeroFloat32)
		angle, slope := sphere{f.Dim(), antipodal}.table().at(length/radius, sigma/radius)
		for i := range v {
			v[i], g[i] = v[i]*radius*angle/length, v[i]*slope/length
		}
	}
}

// The tables have levels of σ, evenly spaced in its logarithm, and cells of the angle at each.
const (
	leastSigma, mostSigma = 0.005, 5.0
	levels, cells         = 96, 256
)

// A table holds the kernel's levels, and the uniform distribution.
type table struct {
	levels  [levels]profile
	uniform profile
}

// A profile holds, at the edges of the cells, the share of the kernel within that angle,
// and σ times the slope of its logarithm.
type profile struct {
	reach        float64
	share, slope [cells + 1]float64
}

var tables [MostDimensions + 1][2]struct {
	sync.Once
	*table
}

func (s sphere) table() *table {
	known := &tables[s.dim][0]
	if s.antipodal {
		known = &tables[s.dim][1]
	}
	known.Do(func() {
		known.table = &table{uniform: s.profile(1e3)}
		for i := range levels {
			known.levels[i] = s.profile(leastSigma * math.Pow(mostSigma/leastSigma, float64(i)/(levels-1)))
		}
	})
	return known.table
}

func (s sphere) profile(sigma float64) (p profile) {
	furthest := math.Pi
	if s.antipodal {
		furthest /= 2
	}
	p.reach = min(furthest, sigma*(math.Sqrt(float64(s.dim))+4))
	width, weights := p.reach/cells, s.weights(sigma)
	before := s.kernel(weights, width/2)
	for i := 1; i <= cells; i++ {
		middle := (float64(i) - 0.5) * width
		after := s.kernel(weights, middle+width)
		p.share[i] = p.share[i-1] + before*math.Pow(math.Sin(middle), float64(s.dim-1))
		p.slope[i], before = sigma*math.Log(after/before)/width, after
	}
	floats.Scale(1/p.share[cells], p.share[:])
	return p
}

// weights are those of the harmonics of each degree l: their number, times exp(−l(l+d−1)σ²/2).
func (s sphere) weights(sigma float64) []float64 {
	d, weights, binomial := float64(s.dim), []float64{1}, 1.0 // C(l+d−2, l−1)
	for l := 1.0; l*sigma < 10; l++ {
		weight := (2*l + d - 1) / l * binomial * math.Exp(-l*(l+d-1)*sigma*sigma/2)
		if s.antipodal && len(weights)%2 == 1 {
			weight = 0
		}
		weights, binomial = append(weights, weight), binomial*(l+d-1)/l
	}
	return weights
}

// kernel sums the series of Gegenbauer polynomials, each scaled to be 1 at the centre.
func (s sphere) kernel(weights []float64, angle float64) float64 {
	d, x := float64(s.dim), math.Cos(angle)
	sum, previous, current := weights[0], 1.0, x
	for i, weight := range weights[1:] {
		l := float64(i + 1)
		sum += weight * current
		previous, current = current, ((2*l+d-1)*x*current-l*previous)/(l+d-1)
	}
	return sum
}

// at returns the angle whose share of the kernel is that which a given angle has of the
// uniform distribution, and the kernel's slope there.
func (t *table) at(uniformAngle, sigma float64) (angle, slope float64) {
	share := between(t.uniform.share[:], uniformAngle/t.uniform.reach*cells)
	level := math.Log(sigma/leastSigma) / math.Log(mostSigma/leastSigma) * (levels - 1)
	var angles, slopes [2]float64
	below := min(max(int(level), 0), levels-2)
	for i := range angles {
		p := &t.levels[below+i]
		cell := min(max(sort.SearchFloat64s(p.share[:], share), 1), cells) - 1
		place := float64(cell) + (share-p.share[cell])/(p.share[cell+1]-p.share[cell])
		angles[i], slopes[i] = place*p.reach/cells, between(p.slope[:], place)
	}
	return between(angles[:], level-float64(below)), between(slopes[:], level-float64(below))
}

// between interpolates values at a fractional index.
func between(values []float64, index float64) float64 {
	index = min(max(index, 0), float64(len(values)-1))
	i := min(int(index), len(values)-2)
	return values[i] + (index-float64(i))*(values[i+1]-values[i])
}
