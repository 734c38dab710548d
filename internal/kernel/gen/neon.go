package main

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// assembled maps AVX instructions to those that Go's assembler has for arm64,
// which take their operands in the same order.
var assembled = map[string]struct {
	opcode, lanes string
	accumulates   bool
}{
	"VANDPS":      {"VAND", "B16", false},
	"VORPS":       {"VORR", "B16", false},
	"VXORPS":      {"VEOR", "B16", false},
	"VPADDD":      {"VADD", "S4", false},
	"VPSLLD":      {"VSHL", "S4", false},
	"VUNPCKLPS":   {"VZIP1", "S4", false},
	"VUNPCKHPS":   {"VZIP2", "S4", false},
	"VUNPCKLPD":   {"VZIP1", "D2", false},
	"VUNPCKHPD":   {"VZIP2", "D2", false},
	"VFMADD231PS": {"VFMLA", "S4", true},
	"VFMADD231PD": {"VFMLA", "D2", true},
}

// An encoding is an instruction that Go's assembler lacks. Its registers go to
// bits 0, 5 and 16, in the order of Arm's syntax.
type encoding struct {
	bits   uint32
	syntax string
}

var encodings = map[string]encoding{
	"VADDPS":    {0x4e20d400, "fadd v%d.4s, v%d.4s, v%d.4s"},
	"VADDPD":    {0x4e60d400, "fadd v%d.2d, v%d.2d, v%d.2d"},
	"VSUBPS":    {0x4ea0d400, "fsub v%d.4s, v%d.4s, v%d.4s"},
	"VMULPS":    {0x6e20dc00, "fmul v%d.4s, v%d.4s, v%d.4s"},
	"VDIVPS":    {0x6e20fc00, "fdiv v%d.4s, v%d.4s, v%d.4s"},
	"VMAXPS":    {0x4e20f400, "fmax v%d.4s, v%d.4s, v%d.4s"},
	"VMINPS":    {0x4ea0f400, "fmin v%d.4s, v%d.4s, v%d.4s"},
	"VSQRTPS":   {0x6ea1f800, "fsqrt v%d.4s, v%d.4s"},
	"VCVTPS2DQ": {0x4e21a800, "fcvtns v%d.4s, v%d.4s"},
	"VCVTPS2PD": {0x0e617800, "fcvtl v%d.2d, v%d.2s"},
}

var roundings = map[Op]encoding{
	roundNearest: {0x4e218800, "frintn v%d.4s, v%d.4s"},
	roundDown:    {0x4e219800, "frintm v%d.4s, v%d.4s"},
}

// encoded is the operand of a WORD, with its mnemonic as a comment.
type encoded struct {
	encoding
	registers []Op
}

func (e encoded) Asm() string {
	var numbers []any
	for i, r := range e.registers {
		n := number(r.(reg.Register))
		e.bits |= uint32(n) << [...]int{0, 5, 16}[i]
		numbers = append(numbers, n)
	}
	return fmt.Sprintf("$0x%08x // ", e.bits) + fmt.Sprintf(e.syntax, numbers...)
}

// fmlaByElement adds b times one lane of a to sum. AVX has no such instruction.
func fmlaByElement(lane int, a, b, sum reg.Register) {
	build.Instruction(&ir.Instruction{Opcode: "FMLA", Operands: []Op{U8(lane), a, b, sum}})
}

func float(r Op) field                { return field{"F%d", r.(reg.Register)} }
func shaped(r Op, lanes string) field { return field{"V%d." + lanes, r.(reg.Register)} }

// inRegister loads an operand if it is in memory.
func (t *translator) inRegister(load string, op Op) Op {
	if !IsMem(op) {
		return op
	}
	loaded := build.XMM()
	t.write(load, t.address(op), float(loaded))
	return loaded
}

// encode emits a WORD, from operands in Go's order.
func (t *translator) encode(e encoding, load string, ops []Op) *ir.Instruction {
	var registers []Op
	for _, op := range slices.Backward(ops) {
		registers = append(registers, t.inRegister(load, op))
	}
	i := t.read("WORD")
	i.Operands, i.Outputs, i.Inputs = []Op{encoded{e, registers}}, registers[:1], slices.Clone(registers[1:])
	return i
}

func (t *translator) moveVector(opcode string, from, to Op) {
	switch {
	case IsMem(from):
		t.write(opcode, t.address(from), float(to))
	case IsMem(to):
		t.read(opcode, float(from), t.address(to))
	default:
		t.write("VMOV", shaped(from, "B16"), shaped(to, "B16"))
	}
}

// vector translates an instruction on vector registers, or reports that it knows none such.
func (t *translator) vector(opcode string, ops []Op) bool {
	switch same, e := assembled[opcode], encodings[opcode]; {
	case opcode == "VZEROUPPER":
	case opcode == "VMOVUPS" || opcode == "VMOVUPD":
		t.moveVector("FMOVQ", ops[0], ops[1])
	case opcode == "VMOVSD":
		t.moveVector("FMOVD", ops[0], ops[1])
	case opcode == "VADDSD":
		t.write("FADDD", float(t.inRegister("FMOVD", ops[0])), float(ops[1]), float(ops[2]))
	case opcode == "VBROADCASTSS":
		t.write("VLD1R", field{"(R%d)", t.pointer(ops[0])}, field{"[V%d.S4]", ops[1].(reg.Register)})
	case opcode == "VXORPS" && ops[0] == ops[1]:
		t.write("VMOVI", literal("$0"), shaped(ops[2], "B16"))
	case opcode == "VROUNDPS" && roundings[ops[0]].bits != 0:
		t.encode(roundings[ops[0]], "FMOVQ", ops[1:])
	case opcode == "FMLA":
		lane := uint32(ops[0].(U8))
		e = encoding{0x4f801000 | lane&1<<21 | lane>>1<<11, fmt.Sprintf("fmla v%%d.4s, v%%d.4s, v%%d.s[%d]", lane)}
		i := t.encode(e, "FMOVQ", ops[1:])
		i.Inputs = append(i.Inputs, i.Outputs...)
	case opcode == "VCVTPS2PD":
		t.encode(e, "FMOVD", ops)
	case e.bits != 0:
		t.encode(e, "FMOVQ", ops)
	case same.opcode != "":
		var fields []field
		for _, op := range ops {
			if _, constant := op.(Constant); constant {
				fields = append(fields, literal(op.Asm()))
			} else {
				fields = append(fields, shaped(t.inRegister("FMOVQ", op), same.lanes))
			}
		}
		if same.accumulates {
			t.update(same.opcode, fields...)
		} else {
			t.write(same.opcode, fields...)
		}
	default:
		return false
	}
	return true
}
