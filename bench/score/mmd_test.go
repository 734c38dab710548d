package score

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/kernel/pairs"
	"github.com/rmfbench/rmfbench/internal/parallel"
	"github.com/rmfbench/rmfbench/internal/stream"
)

var background = parallel.New(context.Background(), nil)

func cores(n int) func() int { return func() int { return n } }

// foreign hides a manifold's fast paths.
type foreign struct{ geometry.Manifold }

var manifolds = []geometry.Manifold{
	geometry.NewSphere(2), geometry.NewSphere(3), geometry.NewSphere(131),
	geometry.NewTorus(1), geometry.NewTorus(2), geometry.NewTorus(7), geometry.SO3{}, geometry.NewEuclidean(3),
	geometry.NewHyperbolic(3), geometry.Product(geometry.SO3{}, geometry.NewEuclidean(3), geometry.NewTorus(2)),
}

func nameOf(m geometry.Manifold) string { return fmt.Sprint(m.Name(), m.Ambient()) }

// clusters draws points around three centres that depend on the manifold alone.
func clusters(m geometry.Manifold, n int, spread float64, seed int64) []float64 {
	ambient, rng := m.Ambient(), stream.New(seed, "clusters")
	centres, points := prior(m, 3, stream.New(0, "centres")), make([]float64, n*ambient)
	raw, v := make([]float64, ambient), make([]float64, ambient)
	for i := range n {
		for k := range raw {
			raw[k] = spread * rng.NormFloat64() / math.Sqrt(float64(m.Dim()))
		}
		centre := row(centres, rng.IntN(3), ambient)
		m.Project(v, centre, raw)
		m.Exp(row(points, i, ambient), centre, v)
	}
	return points
}

// definition is the MMD in float64, written as the protocol states it.
func definition(m geometry.Manifold, x, y []float64) values {
	s := newGaussians(m, pairs.Fastest)
	mean := func(x, y []float64) (sum values) {
		for a := range slices.Chunk(x, m.Ambient()) {
			for b := range slices.Chunk(y, m.Ambient()) {
				d := m.Distance(a, b)
				sum[coarse] += math.Exp(-d * d)
				sum[fine] += math.Exp(-s.scales[fine][0] * d * d)
				for k := 0; s.count > marginal && k < len(a); k++ {
					d := geometry.NewTorus(1).Distance(a[k:k+1], b[k:k+1])
					sum[marginal] += math.Exp(-d*d) / float64(len(a))
				}
			}
		}
		return sum.times(float64(m.Ambient()*m.Ambient()) / float64(len(x)*len(y)))
	}
	return mean(x, x).plus(1, mean(y, y)).plus(-2, mean(x, y)).roots()
}

func newTarget(m geometry.Manifold, points []float64) *target {
	kernels := newGaussians(m, pairs.Fastest)
	return &target{gaussians: kernels, sizes: protocol, held: kernels.Pack(points)}
}

func oneSet(w parallel.Workers, m geometry.Manifold, x, y []float64) (mmd values) {
	for k, measured := range newTarget(m, y).mmd(w, x) {
		mmd[k] = measured.value
	}
	return mmd
}

func near(t *testing.T, what string, got, want, bound float64) {
	t.Helper()
	if !(math.Abs(got-want) <= bound) {
		t.Errorf("%s = %.9g, want %.9g within %.2g", what, got, want, bound)
	}
}

func readGolden(t *testing.T, name string, into any) {
	t.Helper()
	text, err := os.ReadFile("../../testdata/golden/" + name + ".json")
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestGoldenMMD(t *testing.T) {
	var golden struct {
		Cases []struct {
			Manifold string
			X, Y     [][]float64
			MMD      float64 `json:"mmd_x_y"`
			Marginal float64 `json:"mmd_marginal_x_y"`
		}
	}
	readGolden(t, "geometry", &golden)
	for _, c := range golden.Cases {
		m, err := geometry.BuiltIn().New(c.Manifold, len(c.X[0]))
		if err != nil {
			t.Fatal(err)
		}
		x, y := slices.Concat(c.X...), slices.Concat(c.Y...)
		got := oneSet(background, m, x, y)
		near(t, nameOf(m)+" mmd", got[coarse], c.MMD, 1e-6)
		near(t, nameOf(m)+" marginal", got[marginal], c.Marginal, 1e-6)
		near(t, nameOf(m)+" by Distance", oneSet(background, foreign{m}, x, y)[coarse], c.MMD, 1e-6)
	}
}

// Two draws of one distribution are the hard case: the square is near 1/n, and the
// three means that it is made of are near 1.
func TestMMDMatchesItsDefinition(t *testing.T) {
	for _, m := range manifolds {
		for _, n := range []int{1, 65, 333} {
			for _, spread := range []float64{0.003, 1} {
				x, y := clusters(m, n, spread, 1), clusters(m, n, spread, 2)
				got, want := oneSet(background, m, x, y), definition(m, x, y)
				for k, name := range kernelMetrics {
					// A kernel value is good to 2e-7, the square counts it twice, and n² errors average out.
					square := want[k] * want[k]
					near(t, fmt.Sprint(nameOf(m), " ", n, " ", spread, " ", name, "²"), got[k]*got[k], square, 1e-4*square+4e-7/float64(n))
				}
			}
		}
	}
}

// Repeating both sets changes no MMD, so small sets give the float64 value for sets
// of real size. They differ in a few points, which makes the square about 1e-4.
func TestMMDAtRealSize(t *testing.T) {
	for _, m := range []geometry.Manifold{geometry.NewSphere(3), geometry.NewTorus(2), geometry.SO3{}} {
		x := clusters(m, 300, 0.5, 1)
		y := slices.Concat(x[5*m.Ambient():], clusters(m, 5, 0.5, 2))
		got, want := oneSet(background, m, slices.Repeat(x, 30), slices.Repeat(y, 30)), definition(m, x, y)
		for k, name := range kernelMetrics {
			near(t, nameOf(m)+" "+name.Name, got[k], want[k], 1e-4*want[k])
		}
	}
}

func TestEqualSetsScoreZero(t *testing.T) {
	for _, m := range manifolds {
		x := slices.Repeat(clusters(m, 1, 1, 1), 100)
		if got := oneSet(background, m, x, x); !(slices.Max(got[:]) <= 1e-7) {
			t.Errorf("%s: a repeated point scores %v against itself", nameOf(m), got)
		}
	}
}

func BenchmarkMMD(b *testing.B) {
	for _, m := range []geometry.Manifold{
		geometry.NewSphere(3), geometry.NewSphere(128), geometry.NewTorus(2), geometry.NewTorus(7), geometry.SO3{},
	} {
		x, y := clusters(m, 13820, 1, 1), clusters(m, 13820, 1, 2)
		b.Run(nameOf(m), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				oneSet(background, m, x, y)
			}
		})
	}
}
