package main

import (
	"fmt"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	units["product"] = func() {
		for strips := 1; strips <= 3; strips++ {
			for _, v := range slices.Backward(ISAs) {
				for _, rows := range v.heights {
					tile{v, rows, strips, false}.emit()
					if v == AVX512 {
						tile{v, rows, strips, true}.emit()
					}
				}
			}
		}
		if slices.Contains(ISAs, AVX512) {
			round()
		}
		for _, v := range ISAs {
			transpose(v)
		}
	}
}

const cacheLine = 64

// A tile is the part of a product that stays in registers: some rows of some
// strips. Its function, of type tileFunc in package kernel, goes down the rows.
type tile struct {
	*ISA
	rows, strips int
	half         bool
}

// sum is the accumulator of a row and a strip.
func (t tile) sum(row, strip int) reg.Physical { return t.physical(4 + row*t.strips + strip) }

func (t tile) eachSum(c, stride reg.Register, do func(Mem, reg.Physical)) {
	for strip := range t.strips {
		for row := range t.rows {
			do(strided(c, stride, strip).Offset(row*t.Bytes()), t.sum(row, strip))
		}
	}
}

// strided addresses base + n·stride, for n up to 2.
func strided(base, stride reg.Register, n int) Mem {
	if n == 0 {
		return Mem{Base: base}
	}
	return Mem{Base: base, Index: stride, Scale: uint8(n)}
}

func (t tile) emit() {
	name := fmt.Sprintf("tile%dx%d", t.rows, t.strips)
	if t.half {
		name += "Half"
	}
	const signature = "func(c, a, b *float32, cStrip, bStrip, aRow, aStep, aJump, run, depth, aNext, aAfter, tiles int, add bool)"
	t.Function(name, signature, func() {
		c, cStrip := Pointer(Param("c")), Load(Param("cStrip"), GP64())
		Label("tile")
		t.eachSum(c, cStrip, func(m Mem, sum reg.Physical) {
			if m.Disp%cacheLine == 0 {
				PREFETCHT0(m)
			}
			VXORPS(sum, sum, sum)
		})
		t.accumulate()
		CMPB(Argument("add"), U8(0))
		JE(LabelRef("store"))
		t.eachSum(c, cStrip, func(m Mem, sum reg.Physical) { VADDPS(m, sum, sum) })
		Label("store")
		t.eachSum(c, cStrip, func(m Mem, sum reg.Physical) { VMOVUPS(sum, m) })

		ADDQ(U32(t.rows*t.Bytes()), c)
		next, after := Load(Param("aNext"), GP64()), Load(Param("aAfter"), GP64())
		ADDQ(next, Argument("a"))
		MOVQ(after, Argument("aNext"))
		MOVQ(next, Argument("aAfter"))
		DECQ(Argument("tiles"))
		JNZ(LabelRef("tile"))
	})
}

// accumulate emits the loop over the depth. Each step broadcasts a word from
// every row of a and multiplies it by a vector from every strip of b.
func (t tile) accumulate() {
	a, b, lower := Pointer(Param("a")), Pointer(Param("b")), GP64()
	aRow, aRow3, aStep := Load(Param("aRow"), GP64()), GP64(), Load(Param("aStep"), GP64())
	bStrip, left := Load(Param("bStrip"), GP64()), Load(Param("depth"), GP64())
	LEAQ(Mem{Base: aRow, Index: aRow, Scale: 2}, aRow3)
	if t.ISA == NEON {
		t.byElement(a, b, aRow, bStrip, left)
		defer Label("summed")
	}

	Label("run")
	steps := Load(Param("run"), GP64())
	CMPQ(left, steps)
	CMOVQLT(left, steps)
	SUBQ(steps, left)
	t.prefetchNext(a)
	Label("step")
	for strip := range t.strips {
		VMOVUPS(strided(b, bStrip, strip), t.physical(strip))
	}
	for row := range t.rows {
		base, scalar := a, t.physical(3)
		if row == 4 {
			LEAQ(Mem{Base: a, Index: aRow, Scale: 4}, lower)
		}
		if row >= 4 {
			base = lower
		}
		if row%4 == 3 {
			VBROADCASTSS(strided(base, aRow3, 1), scalar)
		} else {
			VBROADCASTSS(strided(base, aRow, row%4), scalar)
		}
		for strip := range t.strips {
			if t.half {
				vdpbf16ps(t.physical(strip), scalar, t.sum(row, strip))
			} else {
				VFMADD231PS(t.physical(strip), scalar, t.sum(row, strip))
			}
		}
	}
	ADDQ(aStep, a)
	ADDQ(U8(t.Bytes()), b)
	DECQ(steps)
	JNZ(LabelRef("step"))
	ADDQ(Argument("aJump"), a)
	TESTQ(left, left)
	JNZ(LabelRef("run"))
}

// byElement emits the steps for which a vector of a holds four factors, each of
// which NEON can multiply by without a broadcast. That is every step if a is
// transposed, and otherwise all but a last, partial run.
func (t tile) byElement(a, b, aRow, bStrip, left reg.Register) {
	// step adds step k to four rows, whose factors are each a lane of a vector.
	step := func(k, first int, factor func(row int) (Vec, int)) {
		for strip := range t.strips {
			vector := t.Load(strided(b, bStrip, strip).Offset(k * t.Bytes()))
			for row := range t.Lanes {
				factors, lane := factor(row)
				fmlaByElement(lane, factors, vector, t.sum(first+row, strip))
			}
		}
	}
	jump := Load(Param("aJump"), GP64())
	CMPQ(aRow, U8(t.Bytes()))
	JE(LabelRef("rows"))

	Label("columns")
	for first := 0; first < t.rows; first += t.Lanes {
		factors := t.Load(strided(a, jump, first/t.Lanes))
		step(0, first, func(row int) (Vec, int) { return factors, row })
	}
	ADDQ(U8(t.Bytes()), a)
	ADDQ(U8(t.Bytes()), b)
	DECQ(left)
	JNZ(LabelRef("columns"))
	JMP(LabelRef("summed"))

	Label("rows")
	CMPQ(left, U8(t.Lanes))
	JB(LabelRef("run"))
	t.prefetchNext(a)
	for first := 0; first < t.rows; first += t.Lanes {
		var factors [4]Vec
		for row := range factors {
			factors[row] = t.Load(Mem{Base: a, Disp: (first + row) * t.Bytes()})
		}
		for k := range t.Lanes {
			step(k, first, func(row int) (Vec, int) { return factors[row], k })
		}
	}
	LEAQ(Mem{Base: a, Index: jump, Scale: 1, Disp: t.Bytes()}, a)
	ADDQ(U8(t.Lanes*t.Bytes()), b)
	SUBQ(U8(t.Lanes), left)
	TESTQ(left, left)
	JNZ(LabelRef("rows"))
	JMP(LabelRef("summed"))
}

// prefetchNext fetches what the next tile will read in this run. The runs lie
// too far apart for the processor to foresee, and often in another core's cache.
func (t tile) prefetchNext(a reg.Register) {
	bytes := t.rows * t.Bytes()
	if t.half {
		bytes /= 2
	}
	for offset := 0; offset < bytes; offset += cacheLine {
		PREFETCHT1(Mem{Base: a, Disp: bytes + offset})
	}
}

// transpose emits the transposition of square blocks, one after another in dst
// and stride bytes apart in src. The loads gather 4×4 squares side by side, so
// that no shuffle crosses 128 bits.
func transpose(v *ISA) {
	TEXT("transpose"+v.Name, NOSPLIT, "func(dst, src *float32, stride, blocks int)")
	Pragma("noescape")
	dst, src, blocks := Pointer(Param("dst")), Pointer(Param("src")), Load(Param("blocks"), GP64())
	Label("block")
	for quarter := range v.Lanes / 4 {
		var rows [4]Vec
		for i := range rows {
			rows[i] = v.New()
			piece := func(n int) Mem { return Mem{Base: src, Disp: (4*n+i)*v.Bytes() + 16*quarter} }
			VMOVUPS(piece(0), rows[i])
			for n := 1; n < v.Lanes/4; n++ {
				if v == AVX512 {
					VINSERTF32X4(U8(n), piece(n), rows[i], rows[i])
				} else {
					VINSERTF128(U8(n), piece(n), rows[i], rows[i])
				}
			}
		}
		for i, unpack := range []func(...Op){VUNPCKLPS, VUNPCKHPS} {
			top, bottom := v.apply(unpack, rows[1], rows[0]), v.apply(unpack, rows[3], rows[2])
			for j, unpack := range []func(...Op){VUNPCKLPD, VUNPCKHPD} {
				VMOVUPS(v.apply(unpack, bottom, top), Mem{Base: dst, Disp: (4*quarter + 2*i + j) * v.Bytes()})
			}
		}
	}
	ADDQ(Argument("stride"), src)
	ADDQ(U32(v.Lanes*v.Bytes()), dst)
	DECQ(blocks)
	JNZ(LabelRef("block"))
	VZEROUPPER()
	RET()
}
