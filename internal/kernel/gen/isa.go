package main

import (
	"fmt"
	"log"
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Vec is a register of float32 lanes.
type Vec = reg.VecVirtual

// An ISA emits vector arithmetic for one instruction set. Its operations return
// a new register and leave their operands alone. avo never spills, and on AVX2
// it would silently take registers that only AVX-512 has, so keep at most 16
// values alive; a test of package kernel checks the output for that.
// NEON is written as AVX on 128-bit registers, which compileARM64 translates.
type ISA struct {
	Name  string // the suffix of its functions' names
	Lanes int
	New   func() Vec

	flush   uint32 // the bits of the control register that flush denormals, read or written
	hoists  int    // how many constants a function may hold in registers
	heights []int  // of a product's tiles

	hoisted []constant // of the function being written
}

type constant struct {
	bits     uint32
	register Vec
}

// The instruction sets, and those of the architecture being written.
var (
	AVX512 = &ISA{Name: "AVX512", Lanes: 16, New: ZMM, flush: 1<<15 | 1<<6, hoists: 32, heights: []int{4, 8}}
	AVX2   = &ISA{Name: "AVX2", Lanes: 8, New: YMM, flush: 1<<15 | 1<<6, heights: []int{4}}
	NEON   = &ISA{Name: "NEON", Lanes: 4, New: XMM, flush: 1 << 24, hoists: 22, heights: []int{4, 8}}
	ISAs   = []*ISA{AVX512, AVX2}
)

// Ways to round to an integer, raising no exception.
const (
	roundNearest = U8(8)
	roundDown    = U8(9)
)

// Bytes is the size of a vector.
func (v *ISA) Bytes() int { return 4 * v.Lanes }

// Function emits name+v.Name. Its body runs with denormals flushed to zero,
// which many processors would otherwise handle in microcode, and must fall
// through at its end instead of returning.
func (v *ISA) Function(name, signature string, body func()) {
	TEXT(name+v.Name, NOSPLIT, signature)
	Pragma("noescape")
	saved, changed, mode := AllocLocal(4), AllocLocal(4), GP32()
	VSTMXCSR(saved)
	MOVL(saved, mode)
	ORL(U32(v.flush), mode)
	MOVL(mode, changed)
	VLDMXCSR(changed)

	// The constants are known only once the body is written, so they load after it.
	v.hoisted = nil
	JMP(LabelRef("constants"))
	Label("body")
	body()
	VLDMXCSR(saved)
	VZEROUPPER()
	RET()
	Label("constants")
	for _, c := range v.hoisted {
		VBROADCASTSS(word(c.bits), c.register)
	}
	JMP(LabelRef("body"))
}

var words = map[uint32]Mem{}

func word(bits uint32) Mem {
	if _, ok := words[bits]; !ok {
		words[bits] = ConstData(fmt.Sprintf("x%08x", bits), U32(bits))
	}
	return words[bits]
}

// Bits returns a bit pattern in every lane, not to be written to. It stays in a
// register for the whole function if there is one to spare, or is loaded at each use.
func (v *ISA) Bits(bits uint32) Vec {
	for _, c := range v.hoisted {
		if c.bits == bits {
			return c.register
		}
	}
	if len(v.hoisted) == v.hoists {
		return v.Broadcast(word(bits))
	}
	v.hoisted = append(v.hoisted, constant{bits, v.New()})
	return v.Bits(bits)
}

// Const is Bits for a number.
func (v *ISA) Const(x float64) Vec { return v.Bits(math.Float32bits(float32(x))) }

// Broadcast loads one float32 into every lane.
func (v *ISA) Broadcast(m Mem) Vec { return v.apply(VBROADCASTSS, m) }

// Load reads a vector, or copies a register.
func (v *ISA) Load(from Op) Vec { return v.apply(VMOVUPS, from) }

// Zero returns a cleared register that may be written to.
func (v *ISA) Zero() Vec {
	zero := v.Bits(0)
	return v.Load(zero)
}

func (v *ISA) apply(instruction func(...Op), operands ...Op) Vec {
	result := v.New()
	instruction(append(operands, result)...)
	return result
}

// In these the second operand may be in memory. Min and Max return NaN if it
// is NaN; for a NaN in the first, the instruction sets differ.

func (v *ISA) Add(a Vec, b Op) Vec { return v.apply(VADDPS, b, a) }
func (v *ISA) Sub(a Vec, b Op) Vec { return v.apply(VSUBPS, b, a) }
func (v *ISA) Mul(a Vec, b Op) Vec { return v.apply(VMULPS, b, a) }
func (v *ISA) Div(a Vec, b Op) Vec { return v.apply(VDIVPS, b, a) }
func (v *ISA) Min(a Vec, b Op) Vec { return v.apply(VMINPS, b, a) }
func (v *ISA) Max(a Vec, b Op) Vec { return v.apply(VMAXPS, b, a) }
func (v *ISA) And(a Vec, b Op) Vec { return v.apply(VANDPS, b, a) }
func (v *ISA) Or(a Vec, b Op) Vec  { return v.apply(VORPS, b, a) }
func (v *ISA) Sqrt(a Op) Vec       { return v.apply(VSQRTPS, a) }

// MulAdd returns a·b + c.
func (v *ISA) MulAdd(a Vec, b, c Op) Vec {
	result := v.Load(c)
	VFMADD231PS(b, a, result)
	return result
}

// horner returns sum·x + c, and may overwrite sum.
func (v *ISA) horner(sum, x, c Vec) Vec {
	if v == NEON { // which can overwrite only the addend
		return v.MulAdd(sum, x, c)
	}
	VFMADD213PS(c, x, sum)
	return sum
}

// Polynomial returns c[0] + c[1]·x + c[2]·x² + ….
func (v *ISA) Polynomial(x Vec, c ...float64) Vec {
	sum := v.Load(v.Const(c[len(c)-1]))
	for i := len(c) - 2; i >= 0; i-- {
		sum = v.horner(sum, x, v.Const(c[i]))
	}
	return sum
}

// Exp2 returns 2ˣ to a relative 2e-7: exactly 1 at 0, 0 and +Inf beyond the
// range of float32, and NaN for NaN.
func (v *ISA) Exp2(x Vec) Vec {
	power := func(fraction Vec) Vec {
		return v.Polynomial(fraction, 1, 0.693151312, 0.24016445, 0.0557999146, 0.00901702829, 0.00186713102)
	}
	if v == AVX512 {
		return v.apply(VSCALEFPS, x, power(v.apply(VREDUCEPS, roundDown, x)))
	}
	x = v.Min(v.Const(128), v.Max(v.Const(-127), x))
	whole := v.New()
	VROUNDPS(roundDown, x, whole)
	exponent := v.apply(VPADDD, v.Bits(127), v.apply(VCVTPS2DQ, whole))
	return v.Mul(power(v.Sub(x, whole)), v.apply(VPSLLD, U8(23), exponent))
}

// Exp returns eˣ. Rounding x·log₂e adds a relative error of 6e-8·|x| to Exp2's.
func (v *ISA) Exp(x Vec) Vec { return v.Exp2(v.Mul(x, v.Const(math.Log2E))) }

// Pointer loads a pointer parameter, or the start of a slice, into a register.
func Pointer(c gotypes.Component) reg.Register {
	if _, err := c.Resolve(); err != nil {
		c = c.Base()
	}
	return Load(c, GP64())
}

// Argument is the memory of a parameter, which the function may overwrite.
func Argument(name string) Mem {
	basic, err := Param(name).Resolve()
	if err != nil {
		log.Fatal(err)
	}
	return basic.Addr
}

// Each emits a loop over as many float32 as the slice has, a positive multiple
// of the lanes. The body gets the address of the current vector in any array.
func (v *ISA) Each(slice gotypes.Component, body func(at func(reg.Register) Mem)) {
	length, i := Load(slice.Len(), GP64()), GP64()
	XORQ(i, i)
	Label("each")
	body(func(array reg.Register) Mem { return Mem{Base: array, Index: i, Scale: 4} })
	ADDQ(U8(v.Lanes), i)
	CMPQ(i, length)
	JB(LabelRef("each"))
}
