package pairs

import "math"

// Every product here is converted to float32 before it is added, which stops the
// compiler from fusing the two on some processors and not on others.

// Polynomials near the minimax ones, lowest power first. Each is exact at 0.
var (
	// θ²/s for a squared chord s ≤ 2, within 1e-8.
	foldedTerms = [...]float32{1, 0.08333302, 0.011115889, 0.0017605718, 0.0003806425, -2.5958083e-05, 7.79017e-05, -2.4978637e-05, 5.618346e-06}
	// θ²/s for any s, within 5e-7, in powers of 2 − √(4 − s). In s itself it has a cusp at the antipode.
	arcTerms = [...]float32{1, 0.3333081, 0.094853245, 0.023170253, 0.012414637, -0.0062621133, 0.0066458946, -0.002467624, 0.0005010966}
	// t²/s for s = sinh² t ≤ ½, within 1e-7.
	areaTerms = [...]float32{1, -0.33333333, 0.17777758, -0.11427734, 0.081131476, -0.060419137, 0.043335304, -0.024798701, 0.007679193}
	// 2^f for |f| ≤ ½, within 1e-7.
	powerTerms = [...]float32{1, 0.693147, 0.24022242, 0.055507336, 0.009671513, 0.0013264727}
)

// leastPower is where 2^x is cut off, well above the subnormal numbers, which are slow.
const leastPower = -100

func chords(tile, rows, columns []float32, stride int) {
	clear(tile)
	for j := range len(tile) / Rows {
		out := (*[Rows]float32)(tile[j*Rows:])
		for k, y := range columns[j*stride:][:len(rows)/Rows] {
			for i, x := range (*[Rows]float32)(rows[k*Rows:]) {
				out[i] += float32((x - y) * (x - y))
			}
		}
	}
}

func turns(tile, rows, columns []float32, stride int) {
	clear(tile)
	for j := range len(tile) / Rows {
		out := (*[Rows]float32)(tile[j*Rows:])
		for k, y := range columns[j*stride:][:len(rows)/Rows] {
			for i, x := range (*[Rows]float32)(rows[k*Rows:]) {
				d := offInteger(x - y)
				out[i] += float32(d * d)
			}
		}
	}
}

func preciseChords(tile, rows, columns []float32, stride int) {
	precise(tile, rows, columns, stride, false)
}
func preciseTurns(tile, rows, columns []float32, stride int) {
	precise(tile, rows, columns, stride, true)
}

func precise(tile, rows, columns []float32, stride int, wrap bool) {
	clear(tile)
	for j := range len(tile) / Rows {
		out, y := (*[Rows]float32)(tile[j*Rows:]), columns[j*stride:]
		for k := 0; k < len(rows)/Rows; k += 2 {
			large, small := (*[Rows]float32)(rows[k*Rows:]), (*[Rows]float32)(rows[(k+1)*Rows:])
			for i := range out {
				d := large[i] - y[k]
				if wrap {
					d = offInteger(d)
				}
				d += small[i] - y[k+1]
				out[i] += float32(d * d)
			}
		}
	}
}

// offInteger is x minus the nearest integer.
func offInteger(x float32) float32 { return x - ((x + rounder) - rounder) }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// rounder, added to a small number, leaves the nearest integer in the sum's low bits.
const rounder = 3 << 22

func arcs(tile []float32, terms *[9]float32) {
	for i, s := range tile {
		tile[i] = s * polynomial(terms[:], 2-sqrt(max(4-s, 0)))
	}
}

func folded(tile []float32, terms *[9]float32) {
	for i, s := range tile {
		s = max(min(s, 4-s), 0)
		tile[i] = s * polynomial(terms[:], s)
	}
}

// areas halves t five times, by cosh²(t/2) = (cosh t + 1)/2 and sinh t = 2·sinh(t/2)·cosh(t/2).
func areas(tile []float32, terms *[9]float32) {
	for i, s := range tile {
		square, product := 1+s, float32(1)
		for range 5 {
			square = (sqrt(square) + 1) / 2
			product *= square
		}
		s /= product
		tile[i] = s * polynomial(terms[:], min(s/1024, 0.5))
	}
}

func polynomial(c []float32, x float32) (sum float32) {
	for k := len(c) - 1; k >= 0; k-- {
		sum = float32(sum*x) + c[k]
	}
	return sum
}

func addScaled(tile, term []float32, factor float32) {
	for i, v := range term {
		tile[i] += float32(factor * v)
	}
}

func least(sofar *[Rows]float32, tile []float32) {
	for i, v := range tile {
		if v < sofar[i%Rows] {
			sofar[i%Rows] = v
		}
	}
}

func gauss(sums *[Rows]float64, tile []float32, rate float32) {
	for j := range len(tile) / Rows {
		for i, v := range (*[Rows]float32)(tile[j*Rows:]) {
			x := max(float32(rate*v), leastPower)
			shifted := x + rounder
			p := polynomial(powerTerms[:], x-(shifted-rounder))
			sums[i] += float64(math.Float32frombits(math.Float32bits(p) + math.Float32bits(shifted)<<23))
		}
	}
}
