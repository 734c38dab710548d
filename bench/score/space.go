package score

import (
	"math"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/kernel/pairs"
)

// The kernels, in the order in which a pass over the pairs adds them up.
const (
	coarse   = iota // exp(−d²)
	fine            // exp(−λd²), with λ from space.scale
	marginal        // the mean over angles of exp(−dᵢ²)
)

var kernelNames = [...]string{"mmd", "mmd_fine", "mmd_marginal"}

// values holds one number for each kernel.
type values [len(kernelNames)]float64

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

// A space evaluates the first few kernels on a manifold.
type space struct {
	geometry.Manifold
	kernels int
	width   int     // of a point as the vector kernels take it; 0 if they do not know the manifold
	unit    float64 // the length of the unit in which distances come from them
	// embed writes a point for the vector kernels, and squares finds a tile of squared distances.
	embed   func(dst, x []float64)
	squares func(dst, rows, columns []float32)
}

// newSpace returns the space with every kernel that the manifold has.
func newSpace(m geometry.Manifold) space {
	s := space{Manifold: m, kernels: fine + 1, unit: 1}
	switch m := m.(type) {
	case geometry.Round:
		width, radius, antipodal := m.Cover()
		s.width, s.unit, s.embed = width, radius, m.Unit
		s.squares = func(dst, rows, columns []float32) {
			pairs.Chords(dst, rows, columns, width)
			pairs.Arcs(dst, antipodal)
		}
	case geometry.Periodic:
		width := m.Ambient()
		s.kernels, s.width, s.unit = marginal+1, width, 2*math.Pi
		s.embed = func(dst, x []float64) {
			m.Wrap(dst, x)
			for i := range dst {
				dst[i] = dst[i]/(2*math.Pi) - 0.5
			}
		}
		s.squares = func(dst, rows, columns []float32) { pairs.Turns(dst, rows, columns, width) }
	}
	return s
}

// upTo returns the space without the kernels after last.
func (s space) upTo(last int) space {
	s.kernels = min(s.kernels, last+1)
	return s
}

// scale is a kernel's λ.
func (s space) scale(kernel int) float64 {
	switch {
	case kernel != fine:
		return 1
	case s.Dim() <= 2:
		return 100
	}
	return 10
}

// A cloud is a set of points, ready for pairwise sums.
type cloud struct {
	n      int
	points []float64 // ambient coordinates
	packed []float32 // as space.embed gives them
}

func (s space) cloud(points []float64) cloud {
	ambient := s.Ambient()
	c := cloud{n: len(points) / ambient, points: points}
	if s.width == 0 {
		return c
	}
	c.packed = make([]float32, c.n*s.width)
	one := make([]float64, s.width)
	for i := range c.n {
		s.embed(one, row(points, i, ambient))
		for k, v := range one {
			c.packed[i*s.width+k] = float32(v)
		}
	}
	return c
}

// slice returns the points from one index up to another.
func (c cloud) slice(from, to int) cloud {
	ambient, width := len(c.points)/c.n, len(c.packed)/c.n
	return cloud{to - from, c.points[from*ambient : to*ambient], c.packed[from*width : to*width]}
}

// pick returns a copy of the points at these indices.
func (c cloud) pick(indices []int) cloud {
	return cloud{len(indices), gather(c.points, indices, len(c.points)/c.n), gather(c.packed, indices, len(c.packed)/c.n)}
}

func row[T any](rows []T, i, width int) []T { return rows[i*width : (i+1)*width] }

func gather[T any](rows []T, indices []int, width int) []T {
	picked := make([]T, 0, len(indices)*width)
	for _, i := range indices {
		picked = append(picked, row(rows, i, width)...)
	}
	return picked
}
