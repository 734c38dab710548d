package kernel

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// bfloat16 rounds to the nearest, and ties to even.
func bfloat16(x float32) float32 {
	bits := math.Float32bits(x)
	return math.Float32frombits((bits + 0x7fff + bits>>16&1) &^ 0xffff)
}

func TestMultiply(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, rng *rand.Rand) {
		for i, depth := range []int{1, 2, 3, 15, 16, 17, 33, 99, 705, 1500} {
			for form := range 8 {
				p := Product{Depth: depth, Transposed: form&1 != 0, Add: form&2 != 0, Half: form&4 != 0}
				if !p.Half || s.Round != nil {
					checkProduct(t, s, rng, p, RowUnit*(1+rng.IntN(11)), 1+(i+form)%5)
				}
			}
		}
	})
}

func checkProduct(t *testing.T, s *Set, rng *rand.Rand, p Product, rows, strips int) {
	matrix := func(rows, columns int) Matrix {
		rows, columns = (rows+RowUnit-1)/RowUnit*RowUnit, (columns+s.Lanes-1)/s.Lanes*s.Lanes
		return Matrix{guarded(t, rng, rows*columns, 1), rows}
	}
	columns, depth := strips*s.Lanes, p.Depth
	a, b := matrix(rows, depth), matrix(depth, columns)
	if p.Transposed {
		a = matrix(depth, rows)
	}
	p.A, p.B, p.C = a, b, matrix(rows, columns)
	if p.Bottom = RowUnit * rng.IntN(rows/RowUnit+1); p.Bottom > 0 && !p.Transposed {
		p.Top = RowUnit * rng.IntN(p.Bottom/RowUnit)
	}
	at := func(m Matrix, i, j int) float64 {
		x := m.Data[s.Index(m.Rows, i, j)]
		if p.Half {
			x = bfloat16(x)
		}
		return float64(x)
	}
	if p.Half {
		round := func(m Matrix, paired bool) []float32 {
			forms := map[bool][]float32{false: guarded(t, rng, len(m.Data)/2, 1), true: guarded(t, rng, len(m.Data)/2, 1)}
			s.Round(forms[false], forms[true], m.Data)
			return forms[paired]
		}
		p.A.Data, p.B.Data, depth = round(a, p.Transposed), round(b, true), depth+depth%2
	}

	want := slices.Clone(p.C.Data)
	for i := p.Top; i < cmp.Or(p.Bottom, rows); i++ {
		for j := range columns {
			sum, c := 0.0, &want[s.Index(rows, i, j)]
			if p.Add {
				sum = float64(*c)
			}
			for k := range depth {
				if p.Transposed {
					sum += at(a, k, i) * at(b, k, j)
				} else {
					sum += at(a, i, k) * at(b, k, j)
				}
			}
			*c = float32(sum)
		}
	}
	s.Multiply(p)
	// Each of depth additions rounds a sum of about √depth.
	what := fmt.Sprintf("%d×%d×%d, transposed %t, add %t, half %t", rows, depth, columns, p.Transposed, p.Add, p.Half)
	near(t, what, p.C.Data, want, 5e-7, float64(depth)+1)
}

func TestTranspose(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, rng *rand.Rand) {
		columns := 3 * s.Lanes
		src := Matrix{guarded(t, rng, (2*s.Lanes+RowUnit)*columns, 1), 2*s.Lanes + RowUnit}
		for _, count := range []int{1, s.Lanes - 1, s.Lanes} {
			got, want := guarded(t, rng, columns*s.Lanes, 1), make([]float32, columns*s.Lanes)
			s.Transpose(got, src, s.Lanes, count)
			for i := range count {
				for j := range columns {
					want[j*s.Lanes+i] = src.Data[s.Index(src.Rows, s.Lanes+i, j)]
				}
			}
			near(t, "transpose", got, want, 0, 0)
		}
	})
}
