package pairs

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rmfbench/rmfbench/internal/kernel"
)

// onEverySet runs a test with each instruction set of this processor.
func onEverySet[T interface {
	testing.TB
	Run(string, func(T)) bool
}](t T, test func(T, *Set)) {
	for _, set := range kernel.Sets() {
		t.Run(set.Name, func(t T) { test(t, cmp.Or(sets[set.Name], Portable)) })
	}
}

func uniform(n int, low, high float64) []float32 {
	rng, numbers := rand.New(rand.NewPCG(uint64(n), 1)), make([]float32, n)
	for i := range numbers {
		numbers[i] = float32(low + (high-low)*rng.Float64())
	}
	return numbers
}

// guarded runs a stage on a copy of a tile between sentinels, and returns the copy.
func guarded(t *testing.T, tile []float32, stage func(tile []float32)) []float32 {
	guard := slices.Repeat([]float32{-7}, 2*Rows)
	memory := slices.Concat(guard, tile, guard)
	tile = memory[len(guard):][:len(tile)]
	stage(tile)
	if !slices.Equal(memory, slices.Concat(guard, tile, guard)) {
		t.Fatal("wrote outside the tile")
	}
	return tile
}

func near(t *testing.T, got, want, bound float64) {
	t.Helper()
	if !(math.Abs(got-want) <= bound) {
		t.Fatalf("got %.9g, want %.9g within %.2g", got, want, bound)
	}
}

func TestSquares(t *testing.T) {
	onEverySet(t, func(t *testing.T, s *Set) {
		for _, c := range [][4]int{{1, 1, 1, 1}, {Rows, Columns, 3, 3}, {37, 5, 1, 7}, {63, 2, 131, 131}, {2, 31, 4, 4}} {
			rows, columns, width, stride := c[0], c[1], c[2], c[3]
			x, y := uniform(rows*width, -0.5, 0.5), uniform((columns-1)*stride+width, -0.49, 0.5)
			packed, dirty := Pack(uniform(9, 1, 2), x, width), uniform(columns*Rows, 1, 2)
			chords := guarded(t, dirty, func(tile []float32) { s.Chords(tile, packed, y, stride) })
			turns := guarded(t, dirty, func(tile []float32) { s.Turns(tile, packed, y, stride) })
			for pair := range rows * columns {
				i, j, chord, turn := pair%rows, pair/rows, 0.0, 0.0
				for k := range width {
					d := float64(x[i*width+k]) - float64(y[j*stride+k])
					chord, turn = chord+d*d, turn+math.Pow(math.Remainder(d, 1), 2)
				}
				near(t, float64(chords[j*Rows+i]), chord, 1e-6*chord)
				near(t, float64(turns[j*Rows+i]), turn, 1e-6*turn+1e-8)
			}
		}
	})
}

func TestPreciseSquares(t *testing.T) {
	onEverySet(t, func(t *testing.T, s *Set) {
		x := []float32{0.5, -1e-9, 0.25, 0}
		y := []float32{0.5, -3e-9, 0.25, 1e-9, 7, -0.5, 2e-9, 0.25, 0, 7, 0, 0, 0, 0}
		rows, dirty := Pack(nil, x, 4), uniform(3*Rows, 1, 2)
		chords := guarded(t, dirty, func(tile []float32) { s.PreciseChords(tile, rows, y, 5) })
		turns := guarded(t, dirty, func(tile []float32) { s.PreciseTurns(tile, rows, y, 5) })
		for j, want := range [][2]float64{{5e-18, 5e-18}, {1, 9e-18}, {0.3125, 0.3125}} {
			near(t, float64(chords[j*Rows]), want[0], 1e-6*want[0])
			near(t, float64(turns[j*Rows]), want[1], 1e-6*want[1])
		}
	})
}

func TestAreas(t *testing.T) {
	values := uniform(31*Rows, -25, 40)
	for i, v := range values {
		values[i] = float32(math.Exp(float64(v)))
	}
	values[0] = 0
	onEverySet(t, func(t *testing.T, s *Set) {
		for i, got := range guarded(t, values, s.Areas) {
			want := math.Pow(math.Asinh(math.Sqrt(float64(values[i]))), 2)
			near(t, float64(got), want, 1e-6*want)
		}
	})
}

func TestAddScaled(t *testing.T) {
	before, term := uniform(3*Rows, 0, 1), uniform(3*Rows, 2, 5)
	onEverySet(t, func(t *testing.T, s *Set) {
		for i, got := range guarded(t, before, func(tile []float32) { s.AddScaled(tile, term, 0.25) }) {
			near(t, float64(got), float64(before[i]+term[i]/4), 0)
		}
	})
}

func TestLeast(t *testing.T) {
	tile := uniform(7*Rows, 0, 1)
	onEverySet(t, func(t *testing.T, s *Set) {
		want := [Rows]float32(uniform(Rows, 0, 0.3))
		got := guarded(t, want[:], func(sofar []float32) { s.Least((*[Rows]float32)(sofar), tile) })
		for i, v := range tile {
			want[i%Rows] = min(want[i%Rows], v)
		}
		if !slices.Equal(got, want[:]) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestArcs(t *testing.T) {
	squares := uniform(31*Rows, 0, 4)
	copy(squares, []float32{0, 1e-12, 2, 4, 4.000001})
	onEverySet(t, func(t *testing.T, s *Set) {
		for _, antipodal := range []bool{false, true} {
			for i, got := range guarded(t, squares, func(tile []float32) { s.Arcs(tile, antipodal) }) {
				angle := 2 * math.Asin(min(math.Sqrt(float64(squares[i]))/2, 1))
				if antipodal {
					angle = min(angle, math.Pi-angle)
				}
				near(t, float64(got), angle*angle, 1e-6*angle*angle)
			}
		}
	})
}

func TestGauss(t *testing.T) {
	onEverySet(t, func(t *testing.T, s *Set) {
		for _, columns := range []int{1, 7, Columns} {
			for _, scale := range []float64{0, 1, 100, 1e20} {
				tile := uniform(columns*Rows, 0, 3)
				tile[0], tile[1] = 0, 1e30
				sums := [3][Rows]float64{1: {5: 1}}
				s.Gauss(&sums[1], tile, scale)
				if sums[0] != sums[2] || sums[0] != [Rows]float64{} {
					t.Fatal("wrote outside the sums")
				}
				want := [Rows]float64{5: 1}
				for i, v := range tile {
					want[i%Rows] += math.Exp(-scale * float64(v))
				}
				for i := range want {
					near(t, sums[1][i], want[i], 4e-7*want[i]+1e-7)
				}
			}
		}
	})
}

// BenchmarkStages times each stage on points of three coordinates.
func BenchmarkStages(b *testing.B) {
	rows, columns, values := uniform(3*Rows, -0.5, 0.5), uniform(3*Columns, -0.5, 0.5), uniform(Rows*Columns, 0, 4)
	tile, sums := slices.Clone(values), new([Rows]float64)
	onEverySet(b, func(b *testing.B, s *Set) {
		for name, stage := range map[string]func(){
			"chords":  func() { s.Chords(tile, rows, columns, 3) },
			"turns":   func() { s.Turns(tile, rows, columns, 3) },
			"precise": func() { s.PreciseChords(tile, rows[:2*Rows], columns, 3) },
			"areas":   func() { copy(tile, values); s.Areas(tile) },
			"arcs":    func() { copy(tile, values); s.Arcs(tile, false) },
			"gauss":   func() { s.Gauss(sums, values, 100) },
		} {
			b.Run(name, func(b *testing.B) {
				for b.Loop() {
					stage()
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(tile)), "ns/pair")
			})
		}
	})
}
