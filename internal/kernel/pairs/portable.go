package pairs

import "math"

// Minimax polynomials, lowest power first. Each is exact at 0.
var (
	// θ²/s for a squared chord s ≤ 2, within 1e-8.
	foldedTerms = [...]float32{1, 0.08333302, 0.011115889, 0.0017605718, 0.0003806425, -2.5958083e-05, 7.79017e-05, -2.4978637e-05, 5.618346e-06}
	// θ²/s for any s, within 5e-7, in powers of 2 − √(4 − s). In s itself it has a cusp at the antipode.
	arcTerms = [...]float32{1, 0.3333081, 0.094853245, 0.023170253, 0.012414637, -0.0062621133, 0.0066458946, -0.002467624, 0.0005010966}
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
				out[i] += (x - y) * (x - y)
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
				d := x - y
				d -= (d + rounder) - rounder
				out[i] += d * d
			}
		}
	}
}

// rounder, added to a small number, leaves the nearest integer in the sum's low bits.
const rounder = 3 << 22

func arcs(tile []float32, terms *[9]float32) {
	for i, s := range tile {
		tile[i] = s * polynomial(terms, 2-float32(math.Sqrt(float64(max(4-s, 0)))))
	}
}

func folded(tile []float32, terms *[9]float32) {
	for i, s := range tile {
		s = max(min(s, 4-s), 0)
		tile[i] = s * polynomial(terms, s)
	}
}

func polynomial(c *[9]float32, x float32) float32 {
	return c[0] + x*(c[1]+x*(c[2]+x*(c[3]+x*(c[4]+x*(c[5]+x*(c[6]+x*(c[7]+x*c[8])))))))
}

func gauss(sums *[Rows]float64, tile []float32, rate float32) {
	c := &powerTerms
	for j := range len(tile) / Rows {
		for i, v := range (*[Rows]float32)(tile[j*Rows:]) {
			x := max(rate*v, leastPower)
			shifted := x + rounder
			f := x - (shifted - rounder)
			p := 1 + f*(c[1]+f*(c[2]+f*(c[3]+f*(c[4]+f*c[5]))))
			sums[i] += float64(math.Float32frombits(math.Float32bits(p) + math.Float32bits(shifted)<<23))
		}
	}
}
