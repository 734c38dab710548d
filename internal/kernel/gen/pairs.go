package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// columnBytes is the size of one column of a tile of package pairs: pairs.Rows float32.
const columnBytes = 64 * 4

// The formulas are those of their twins, in portable.go of package pairs.
func init() {
	units["pairs"] = func() {
		for _, v := range ISAs {
			plain := func(d Vec) Vec { return d }
			v.pairSquares("chords", 1, plain)
			v.pairSquares("turns", 1, v.offInteger)
			v.pairSquares("preciseChords", 2, plain)
			v.pairSquares("preciseTurns", 2, v.offInteger)
			v.pairAngles("arcs", func(s Vec) (Vec, Vec) {
				return s, v.Sub(v.Const(2), v.Sqrt(v.Max(v.Sub(v.Const(4), s), v.Const(0))))
			})
			v.pairAngles("folded", func(s Vec) (Vec, Vec) {
				s = v.Max(v.Min(v.Sub(v.Const(4), s), s), v.Const(0))
				return s, s
			})
			v.pairAngles("areas", v.halveArea)
			v.pairGauss()
			v.pairLeast()
			v.pairAddScaled()
		}
	}
}

// offInteger returns x minus the nearest integer.
func (v *ISA) offInteger(x Vec) Vec {
	if v == AVX512 {
		return v.apply(VREDUCEPS, roundNearest, x)
	}
	whole := v.New()
	VROUNDPS(roundNearest, x, whole)
	return v.Sub(x, whole)
}

// halveArea takes s = sinh² t to 4⁵·u and u = sinh²(t/2⁵).
func (v *ISA) halveArea(s Vec) (scaled, u Vec) {
	square, product := v.Add(v.Const(1), s), v.Const(1)
	for range 5 {
		square = v.MulAdd(v.Sqrt(square), v.Const(0.5), v.Const(0.5))
		product = v.Mul(square, product)
	}
	scaled = v.Div(s, product)
	return scaled, v.Min(v.Mul(scaled, v.Const(1.0/1024)), v.Const(0.5))
}

func (v *ISA) zeros(n int) []Vec {
	sums := make([]Vec, n)
	for i := range sums {
		sums[i] = v.Zero()
	}
	return sums
}

// byteSpan loads the start and the end of a slice of float32.
func byteSpan(name string) (start, end reg.Register) {
	start, end = Pointer(Param(name)), Load(Param(name).Len(), GP64())
	LEAQ(Mem{Base: start, Index: end, Scale: 4}, end)
	return start, end
}

// pairSquares emits the sums of squared differences, of coordinates in one or two
// parts. It takes enough columns at once to keep eight sums in flight, and what is
// left one by one.
func (v *ISA) pairSquares(name string, parts int, shorten func(difference Vec) Vec) {
	vectors := columnBytes / v.Bytes()
	v.Function(name, "func(tile, rows, columns []float32, stride int)", func() {
		tile, tileEnd := byteSpan("tile")
		rows, rowsEnd := byteSpan("rows")
		columns, stride := Pointer(Param("columns")), Load(Param("stride"), GP64())
		for group := max(1, 8/vectors); group > 0; group-- {
			label := func(what string) string { return fmt.Sprint(what, group) }
			Label(label("columns"))
			next, x, y := GP64(), GP64(), GP64()
			LEAQ(Mem{Base: tile, Disp: group * columnBytes}, next)
			CMPQ(next, tileEnd)
			JA(LabelRef(label("done")))
			sums := v.zeros(group * vectors)
			MOVQ(rows, x)
			MOVQ(columns, y)

			Label(label("coordinates"))
			for j, at := range []Mem{{Base: y}, {Base: y, Index: stride, Scale: 4}}[:group] {
				var coordinate [2]Vec
				for part := range parts {
					coordinate[part] = v.Broadcast(at.Offset(4 * part))
				}
				for i := range vectors {
					d := shorten(v.Sub(coordinate[0], Mem{Base: x, Disp: i * v.Bytes()}))
					if parts == 2 {
						d = v.Add(d, v.Sub(coordinate[1], Mem{Base: x, Disp: columnBytes + i*v.Bytes()}))
					}
					VFMADD231PS(d, d, sums[j*vectors+i])
				}
			}
			ADDQ(U32(parts*columnBytes), x)
			ADDQ(U8(4*parts), y)
			CMPQ(x, rowsEnd)
			JB(LabelRef(label("coordinates")))

			for i, sum := range sums {
				VMOVUPS(sum, Mem{Base: tile, Disp: i * v.Bytes()})
			}
			MOVQ(next, tile)
			LEAQ(Mem{Base: columns, Index: stride, Scale: uint8(4 * group)}, columns)
			JMP(LabelRef(label("columns")))
			Label(label("done"))
		}
	})
}

// pairAngles emits the replacement of each value by s·P(u), where prepare gives s
// and u. Four chains are interleaved, since one alone would wait on itself.
func (v *ISA) pairAngles(name string, prepare func(value Vec) (s, u Vec)) {
	const chains, degree = 4, 8
	v.Function(name, "func(tile []float32, terms *[9]float32)", func() {
		tile, end := byteSpan("tile")
		terms := Pointer(Param("terms"))
		term := func(k int) Vec { return v.Broadcast(Mem{Base: terms, Disp: 4 * k}) }
		at := func(i int) Mem { return Mem{Base: tile, Disp: i * v.Bytes()} }
		var s, u, sum [chains]Vec
		Label("vectors")
		for i := range chains {
			s[i], u[i] = prepare(v.Load(at(i)))
			sum[i] = term(degree)
		}
		for k := degree - 1; k >= 0; k-- {
			c := term(k)
			for i := range chains {
				sum[i] = v.horner(sum[i], u[i], c)
			}
		}
		for i := range chains {
			VMOVUPS(v.Mul(sum[i], s[i]), at(i))
		}
		ADDQ(U32(chains*v.Bytes()), tile)
		CMPQ(tile, end)
		JB(LabelRef("vectors"))
	})
}

func (v *ISA) pairAddScaled() {
	v.Function("addScaled", "func(tile, term []float32, factor float32)", func() {
		tile, term, factor := Pointer(Param("tile")), Pointer(Param("term")), v.Broadcast(Argument("factor"))
		v.Each(Param("tile"), func(at func(reg.Register) Mem) { VMOVUPS(v.MulAdd(factor, at(term), at(tile)), at(tile)) })
	})
}

// pairLeast keeps each row's least value.
func (v *ISA) pairLeast() {
	v.Function("least", "func(sofar *[64]float32, tile []float32)", func() {
		tile, end := byteSpan("tile")
		sofar, least := Pointer(Param("sofar")), make([]Vec, columnBytes/v.Bytes())
		for i := range least {
			least[i] = v.Load(Mem{Base: sofar, Disp: i * v.Bytes()})
		}
		Label("columns")
		for i, value := range least {
			VMINPS(Mem{Base: tile, Disp: i * v.Bytes()}, value, value)
		}
		ADDQ(U32(columnBytes), tile)
		CMPQ(tile, end)
		JB(LabelRef("columns"))
		for i, value := range least {
			VMOVUPS(value, Mem{Base: sofar, Disp: i * v.Bytes()})
		}
	})
}

// pairGauss sums a tile's few columns in float32, and adds that to the float64 sums.
func (v *ISA) pairGauss() {
	v.Function("gauss", "func(sums *[64]float64, tile []float32, rate float32)", func() {
		tile, end := byteSpan("tile")
		rate, partial := v.Broadcast(Argument("rate")), v.zeros(columnBytes/v.Bytes())
		Label("columns")
		for i, sum := range partial {
			VADDPS(v.Exp2(v.Mul(rate, Mem{Base: tile, Disp: i * v.Bytes()})), sum, sum)
		}
		ADDQ(U32(columnBytes), tile)
		CMPQ(tile, end)
		JB(LabelRef("columns"))

		sums, spill := Pointer(Param("sums")), AllocLocal(columnBytes)
		for i, sum := range partial {
			VMOVUPS(sum, spill.Offset(i*v.Bytes()))
		}
		for i := range 2 * len(partial) {
			wide, to := v.apply(VCVTPS2PD, spill.Offset(i*v.Bytes()/2)), Mem{Base: sums, Disp: i * v.Bytes()}
			VMOVUPD(v.apply(VADDPD, to, wide), to)
		}
	})
}
