// Package prior fits distributions to the training set: a mixture, and a kernel
// density estimate. Each is a model by itself. The mixture also stands in for a
// manifold's own prior, so that a network only has to reshape its components.
package prior

import (
	"math"
	"math/rand/v2"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/rmfbench/rmfbench/geometry"
)

// Parameters define a mixture. Beside its components it has the manifold's own
// prior, with the share that they leave, so that no point has zero density.
type Parameters []Component

// A Component is a wrapped normal: Exp(Mean, Σ zᵢ·axisᵢ) for standard normal z.
type Component struct {
	Share float64
	Mean  []float64
	Axes  []float64 // Dim tangents at Mean, one after another
}

// A Mixture is a distribution on a manifold that passes geometry.HasJacobi. It serves one
// goroutine at a time.
type Mixture struct {
	Parameters
	space      geometry.Manifold
	densities  []density
	cumulative []float64 // shares, of the components in order
	v, z, logs []float64 // scratch
}

// density is what evaluating a component needs.
type density struct {
	duals     []float64     // rows whose dot products with a tangent are its z
	inverse   *mat.SymDense // of the axes' matrix of inner products
	logFactor float64       // of the share and the normal's constant
}

// New prepares a mixture.
func New(space geometry.Manifold, parameters Parameters) *Mixture {
	n, dim := space.Ambient(), space.Dim()
	m := &Mixture{Parameters: parameters, space: space}
	m.v, m.z, m.logs = make([]float64, n), make([]float64, dim), make([]float64, len(parameters)+1)
	total := 0.0
	for _, c := range parameters {
		axes, d := lowered(space, c), density{duals: make([]float64, dim*n), inverse: new(mat.SymDense)}
		var factors mat.Cholesky
		gram := mat.NewDense(dim, dim, nil)
		gram.Mul(axes, mat.NewDense(dim, n, c.Axes).T())
		if !factors.Factorize(mat.NewSymDense(dim, gram.RawMatrix().Data)) || factors.InverseTo(d.inverse) != nil {
			panic("prior: a component's axes do not span the tangent space")
		}
		mat.NewDense(dim, n, d.duals).Mul(d.inverse, axes)
		d.logFactor = math.Log(c.Share) - (factors.LogDet()+float64(dim)*math.Log(2*math.Pi))/2
		total += c.Share
		m.densities, m.cumulative = append(m.densities, d), append(m.cumulative, total)
	}
	return m
}

// lowered returns the rows whose dot products with a tangent are its inner products with the axes.
func lowered(space geometry.Manifold, c Component) *mat.Dense {
	n := space.Ambient()
	rows, unit := mat.NewDense(space.Dim(), n, nil), make([]float64, n)
	for j := range unit {
		unit[j] = 1
		for i := range space.Dim() {
			rows.Set(i, j, space.Inner(c.Mean, c.Axes[i*n:(i+1)*n], unit))
		}
		unit[j] = 0
	}
	return rows
}

// Sample draws a point.
func (m *Mixture) Sample(dst []float64, rng *rand.Rand) {
	m.sampleFrom(dst, sort.SearchFloat64s(m.cumulative, rng.Float64()), rng)
}

// sampleFrom draws from component k, where the one past the last is the manifold's prior.
func (m *Mixture) sampleFrom(dst []float64, k int, rng *rand.Rand) {
	if k == len(m.Parameters) {
		m.space.Sample(dst, rng)
		return
	}
	c := &m.Parameters[k]
	clear(m.v)
	for i := range m.z {
		z := rng.NormFloat64()
		for j := range m.v {
			m.v[j] += z * c.Axes[i*len(m.v)+j]
		}
	}
	m.space.Exp(dst, c.Mean, m.v)
}

// LogPrior is the log density at x. It counts only the shortest way from each mean
// to x, so where a component is wide enough to wrap around, it is a lower bound.
func (m *Mixture) LogPrior(x []float64) float64 {
	for k := range m.logs {
		m.logs[k] = m.logTerm(k, x)
	}
	return floats.LogSumExp(m.logs)
}

// logTerm is the log of component k's share times its density at x. It leaves x's
// standard coordinates in m.z.
func (m *Mixture) logTerm(k int, x []float64) float64 {
	if k == len(m.Parameters) {
		return math.Log(1-m.cumulative[k-1]) + m.space.LogPrior(x)
	}
	d := &m.densities[k]
	m.space.Log(m.v, m.Parameters[k].Mean, x)
	for i := range m.z {
		m.z[i] = geometry.Dot(m.v, d.duals[i*len(m.v):])
	}
	return d.logFactor - geometry.Dot(m.z, m.z)/2 - geometry.JacobiAt(m.space, m.Parameters[k].Mean, m.v).LogVolume()
}
