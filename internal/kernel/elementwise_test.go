package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

type activation struct {
	name   string
	inputs int
	Activation
}

func (s *Set) activations() []activation {
	return []activation{{"silu", 1, s.SiLU}, {"softplus", 1, s.Softplus}, {"gated", 3, s.Gated}}
}

func terms(t *testing.T, rng *rand.Rand, n int, spread float64) Terms {
	return Terms{guarded(t, rng, n, spread), guarded(t, rng, n, spread), guarded(t, rng, n, spread)}
}

// evaluate returns the value, then the slopes, then the curves.
func (a activation) evaluate(t *testing.T, rng *rand.Rand, in, along Terms) [][]float32 {
	n := len(in[0])
	value, slope, curve := guarded(t, rng, n, 1), terms(t, rng, n, 1), terms(t, rng, n, 1)
	a.Apply(value, slope, in)
	a.Curve(curve, in, along)
	return slices.Concat([][]float32{value}, slope[:a.inputs], curve[:a.inputs])
}

func TestActivationsMatchTheirTwins(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, rng *rand.Rand) {
		for i, a := range s.activations() {
			for _, spread := range []float64{0, 0.01, 1, 3, 200} {
				in, along := terms(t, rng, 37*s.Lanes, spread), terms(t, rng, 37*s.Lanes, 1)
				// The rounding of 1 − σ(z) is multiplied by z, up to 17, and a gate's curves by its size too.
				floor := 1 + spread
				if a.inputs > 1 {
					in[0], floor = guarded(t, rng, len(in[0]), min(spread, 1)), 17*floor
				}
				want := portable(s.Lanes).activations()[i].evaluate(t, rng, in, along)
				for j, got := range a.evaluate(t, rng, in, along) {
					near(t, a.name, got, want[j], 1e-6, floor)
				}
			}
		}
	})
}

func TestTwinsMatchFiniteDifferences(t *testing.T) {
	const delta = 1e-6
	rng := rand.New(rand.NewPCG(1, 2))
	normal := func(spread float64) point {
		return point{spread * rng.NormFloat64(), spread * rng.NormFloat64(), spread * rng.NormFloat64()}
	}
	for _, f := range []struct {
		apply func(point) (float64, point)
		curve func(in, along point) point
	}{{silu, siluCurve}, {softplus, softplusCurve}, {gated, gatedCurve}} {
		for range 100 {
			in, along := normal(2), normal(1)
			moved := func(by float64) point { return point{in.y + by*along.y, in.a + by*along.a, in.b + by*along.b} }
			off := func(low, high, derivative float64) float64 { return math.Abs((high-low)/(2*delta) - derivative) }
			_, slope := f.apply(in)
			low, lowSlope := f.apply(moved(-delta))
			high, highSlope := f.apply(moved(delta))
			curve := f.curve(in, along)
			worst := max(off(low, high, slope.y*along.y+slope.a*along.a+slope.b*along.b),
				off(lowSlope.y, highSlope.y, curve.y), off(lowSlope.a, highSlope.a, curve.a), off(lowSlope.b, highSlope.b, curve.b))
			if !(worst <= 1e-6) {
				t.Fatalf("off by %g at %v", worst, in)
			}
		}
	}
}

func TestActivationsKeepNaN(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, rng *rand.Rand) {
		for _, a := range s.activations() {
			for input := range a.inputs {
				in := terms(t, rng, s.Lanes, 1)
				in[input][3] = float32(math.NaN())
				for _, got := range a.evaluate(t, rng, in, terms(t, rng, s.Lanes, 1)) {
					if !isNaN(got[3]) || isNaN(got[2]) {
						t.Errorf("%s, NaN in input %d: %v", a.name, input, got)
					}
				}
			}
		}
	})
}

func TestMulFlushesDenormalsForItselfAlone(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, rng *rand.Rand) {
		n := 3 * s.Lanes
		got, want, a, b := guarded(t, rng, n, 1), make([]float32, n), guarded(t, rng, n, 1), guarded(t, rng, n, 1)
		a[0], b[0] = 1e-20, 1e-20
		s.Mul(got, a, b)
		mul(want, a, b)
		s.MulAdd(got, a, b)
		mulAdd(want, a, b)
		near(t, "mul", got, want, 2e-7, 0)
		if got[0] != 0 || a[0]*b[0] == 0 {
			t.Errorf("the kernel gives %g and Go %g", got[0], a[0]*b[0])
		}
	})
}

func TestFormulasMatchTheirTwins(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, rng *rand.Rand) {
		n := 5 * s.Lanes
		for _, pair := range [][2]Formula{{s.Sum, sum}, {s.Square, square}, {s.Ratio, ratio}} {
			got, want, y := guarded(t, rng, n, 1), make([]float32, n), guarded(t, rng, n, 1)
			mul(y, y, y)
			pair[1](want, got, y, -0.3, 0.7)
			pair[0](got, got, y, -0.3, 0.7)
			near(t, "formula", got, want, 2e-7, 0)
		}
	})
}

func TestDotSumsInFloat64(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, rng *rand.Rand) {
		a, b := guarded(t, rng, 101*s.Lanes, 1e25), guarded(t, rng, 101*s.Lanes, 1e25)
		if got, want := s.Dot(a, b), dot(a, b); !(math.Abs(got-want) <= 1e-13*dot(a, a)) {
			t.Errorf("got %g, want %g", got, want)
		}
	})
}
