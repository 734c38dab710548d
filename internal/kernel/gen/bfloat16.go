package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// physical returns register n of the instruction set.
func (v *ISA) physical(n int) reg.Physical {
	return reg.Vector.Lookup(reg.Index(n), reg.Spec(v.New().Mask()))
}

// evex emits an instruction that Go's assembler lacks: EVEX.512.prefix.0F38.W0
// opcode /r on three registers (Intel SDM, volume 2, section 2.7).
func evex(prefix, opcode uint32, rm, vvvv, dst reg.Physical) {
	b, v, r := uint32(rm.PhysicalIndex()), uint32(vvvv.PhysicalIndex()), uint32(dst.PhysicalIndex())
	not := func(n uint32, bit int) uint32 { return ^n >> bit & 1 }
	p0 := not(r, 3)<<7 | not(b, 4)<<6 | not(b, 3)<<5 | not(r, 4)<<4 | 2
	p1 := (^v&15)<<3 | 1<<2 | prefix
	p2 := 2<<5 | not(v, 4)<<3
	Instruction(&ir.Instruction{
		Opcode: "LONG", Operands: []Op{U32(0x62 | p0<<8 | p1<<16 | p2<<24)},
		Inputs: []Op{rm, vvvv, dst}, Outputs: []Op{dst},
	})
	Instruction(&ir.Instruction{Opcode: "WORD", Operands: []Op{U16(opcode | (3<<6|r&7<<3|b&7)<<8)}})
}

// vdpbf16ps adds to each lane of sum the inner product of a pair in a with a pair in b.
func vdpbf16ps(a, b, sum reg.Physical) { evex(2, 0x52, a, b, sum) }

// vcvtne2ps2bf16 rounds two vectors into the halves of one.
func vcvtne2ps2bf16(low, high, dst reg.Physical) { evex(3, 0x72, low, high, dst) }

// round emits the conversion of a matrix to bfloat16, two rows at a time.
func round() {
	v := AVX512
	order := GLOBL("interleave", RODATA|NOPTR)
	for i := range v.Lanes {
		DATA(4*i, U32(i|(i+v.Lanes)<<16))
	}
	TEXT("round"+v.Name, NOSPLIT, "func(plain, paired, src []float32)")
	Pragma("noescape")
	plain, paired, src := Pointer(Param("plain")), Pointer(Param("paired")), Pointer(Param("src"))
	low, high, both, interleave := v.physical(0), v.physical(1), v.physical(2), v.physical(3)
	VMOVUPS(order, interleave)
	v.Each(Param("plain"), func(at func(reg.Register) Mem) {
		rows := at(src)
		rows.Scale *= 2
		VMOVUPS(rows, low)
		VMOVUPS(rows.Offset(v.Bytes()), high)
		vcvtne2ps2bf16(low, high, both)
		VMOVUPS(both, at(plain))
		VPERMW(both, interleave, both)
		VMOVUPS(both, at(paired))
	})
	VZEROUPPER()
	RET()
}
