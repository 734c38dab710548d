package pairs

import "math"

// Minimax polynomials, lowest power first. Each is exact at 0.
var (
	// θ²/s for a squared chord s ≤ 2, within 5e-8.
	foldedTerms = [...]float32{1, 0.083335005, 0.011090759, 0.0018684566, 0.00016087566, 0.00021361542, -6.569523e-05, 1.9645178e-05}
	// θ²/s for any s, within 5e-7, in powers of 2 − √(4 − s). In s itself it has a cusp at the antipode.
	arcTerms = [...]float32{1, 0.3333081, 0.094853245, 0.023170253, 0.012414637, -0.0062621133, 0.0066458946, -0.002467624, 0.0005010966}
	// 2^f for |f| ≤ ½, within 1e-7.
	powerTerms = [...]float32{1, 0.693147, 0.24022242, 0.055507336, 0.009671513, 0.0013264727}
)

// leastPower is where 2^x is cut off, well above the subnormal numbers, which are slow.
const leastPower = -100

var portable = stages{"portable", chords, turns, arcs, folded, gauss}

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

func arcs(tile []float32) {
	c := &arcTerms
	for i, s := range tile {
		u := 2 - float32(math.Sqrt(float64(max(4-s, 0))))
		tile[i] = s * (1 + u*(c[1]+u*(c[2]+u*(c[3]+u*(c[4]+u*(c[5]+u*(c[6]+u*(c[7]+u*c[8]))))))))
	}
}

func folded(tile []float32) {
	c := &foldedTerms
	for i, s := range tile {
		s = max(min(s, 4-s), 0)
		tile[i] = s * (1 + s*(c[1]+s*(c[2]+s*(c[3]+s*(c[4]+s*(c[5]+s*(c[6]+s*c[7])))))))
	}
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
