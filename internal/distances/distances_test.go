package distances

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/kernel/pairs"
	"github.com/rmfbench/rmfbench/internal/parallel"
	"github.com/rmfbench/rmfbench/internal/stream"
)

// foreign hides a manifold's kind.
type foreign struct{ geometry.Manifold }

var manifolds = []geometry.Manifold{
	geometry.NewSphere(3), geometry.NewSphere(40), geometry.NewTorus(1), geometry.NewTorus(7), geometry.SO3{},
	geometry.NewEuclidean(3), geometry.NewHyperbolic(3), foreign{geometry.NewSphere(3)},
	geometry.Product(geometry.SO3{}, geometry.NewEuclidean(3)),
	geometry.Product(geometry.NewTorus(2), foreign{geometry.NewTorus(1)}, geometry.NewHyperbolic(4), geometry.NewSphere(3)),
}

// around draws points near each of the centres in turn.
func around(m geometry.Manifold, centres []float64, n int, spread float64) []float64 {
	ambient, rng := m.Ambient(), stream.New(1, "around")
	points, raw, v := make([]float64, n*ambient), make([]float64, ambient), make([]float64, ambient)
	for i := range n {
		for k := range raw {
			raw[k] = spread * rng.NormFloat64()
		}
		centre := centres[i*ambient%len(centres):][:ambient]
		m.Lift(v, centre, raw)
		m.Exp(points[i*ambient:][:ambient], centre, v)
	}
	return points
}

func noise(m geometry.Manifold, n int) []float64 {
	points, rng := make([]float64, n*m.Ambient()), stream.New(1, "noise")
	for x := range slices.Chunk(points, m.Ambient()) {
		m.Sample(x, rng.Rand)
	}
	return points
}

func agree(t *testing.T, m geometry.Manifold, precision Precision, points []float64, resolution float64) {
	t.Helper()
	for _, kernels := range []*pairs.Set{pairs.Fastest, pairs.Portable} {
		s := New(m, precision, kernels)
		p := s.Pack(points)
		p.EachBlock(parallel.New(t.Context(), nil), func(b *Block) {
			for from, tile := range b.Tiles(p) {
				for pair := range b.N * len(tile) / pairs.Rows {
					i, j := pair%b.N, pair/b.N
					got, want := s.length(tile[j*pairs.Rows+i]), m.Distance(b.At(i), p.At(from+j))
					// Near the furthest point of a sphere, a chord barely changes with the distance.
					if bound := resolution + 2e-6*want + 2e-3*math.Floor(min(want/3, 1)); !(math.Abs(got-want) <= bound) {
						panic(fmt.Sprintf("%s: a distance of %v came out as %v", m.Name(), want, got))
					}
				}
			}
		})
	}
}

func TestTilesHoldTheManifoldsDistances(t *testing.T) {
	for _, m := range manifolds {
		agree(t, m, Single, noise(m, 70), 1e-5)
		agree(t, m, Double, around(m, noise(m, 3), 70, 1e-9), 1e-12)
	}
}

func TestDoublePrecisionHoldsAtSeams(t *testing.T) {
	halfTurn := []float64{1, 0, 0, 0, -1, 0, 0, 0, -1}
	farOut := []float64{math.Cosh(12), math.Sinh(12) * 0.6, math.Sinh(12) * 0.8}
	agree(t, geometry.NewTorus(2), Double, around(geometry.NewTorus(2), []float64{0, 0}, 20, 1e-9), 1e-13)
	agree(t, geometry.SO3{}, Double, around(geometry.SO3{}, halfTurn, 20, 1e-9), 1e-13)
	agree(t, geometry.NewHyperbolic(3), Double, around(geometry.NewHyperbolic(3), farOut, 20, 1e-3), 1e-8)
}

func TestNeighbours(t *testing.T) {
	w := parallel.New(t.Context(), nil)
	for _, m := range manifolds {
		s := New(m, Double, pairs.Fastest)
		p := s.Pack(noise(m, 170))
		x, y := p.First(70), p.Slice(50, p.N)
		nearest, third := x.Nearest(w, y), x.KthNearest(w, y, 3)
		for i := range x.N {
			var all []float64
			for j := range y.N {
				all = append(all, m.Distance(x.At(i), y.At(j)))
			}
			slices.Sort(all)
			want := all[2+i/50] // from 50 on, a point is among the others
			if !(math.Abs(nearest[i]-all[0]) <= 1e-5 && math.Abs(third[i]-want) <= 1e-5) {
				t.Fatalf("%s: the neighbours are %v and %v away, not %v and %v", m.Name(), all[0], want, nearest[i], third[i])
			}
		}
		if got := x.First(1).KthNearest(w, x.First(1), 3); got[0] != 0 {
			t.Errorf("%s: a lone point has a neighbour %v away", m.Name(), got)
		}
	}
}
