package main

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/reg"
)

// compileARM64 takes the place of avo's compiler, which knows only x86. For NEON
// a kernel emits AVX instructions on 128-bit registers. These passes translate
// them one by one and allocate arm64 registers, and avo prints the result.
var compileARM64 = pass.Concat(
	pass.FunctionPass(translate),
	pass.FunctionPass(pass.LabelTarget),
	pass.FunctionPass(pass.CFG),
	pass.FunctionPass(pass.Liveness),
	pass.FunctionPass(allocate),
	pass.Func(pass.IncludeTextFlagHeader),
)

// A translator collects the arm64 instructions of one function.
type translator struct {
	nodes []ir.Node
	// indexed holds the sums of a base and an index that are still good.
	indexed map[indexing]reg.Register
}

type indexing struct {
	base, index reg.ID
	scale       uint8
}

// setsFlags lists the instructions whose translations set the flags too.
var setsFlags = []string{"CMPB", "CMPQ", "DECQ", "TESTQ"}

var branches = map[string]string{"JMP": "B", "JE": "BEQ", "JNZ": "BNE", "JA": "BHI", "JB": "BLO"}

func translate(f *ir.Function) error {
	t, previous := &translator{indexed: map[indexing]reg.Register{}}, ""
	for _, node := range f.Nodes {
		i, ok := node.(*ir.Instruction)
		if !ok {
			clear(t.indexed) // a label may be reached from anywhere
			t.nodes = append(t.nodes, node)
			continue
		}
		if (i.IsConditional || i.Opcode == "CMOVQLT") && !slices.Contains(setsFlags, previous) {
			return fmt.Errorf("%s: on arm64, %s must follow one of %v", f.Name, i.Opcode, setsFlags)
		}
		switch previous = i.Opcode; {
		case i.IsTerminal:
			t.nodes = append(t.nodes, i)
		case branches[i.Opcode] != "":
			i.Opcode = branches[i.Opcode]
			t.nodes = append(t.nodes, i)
		case !t.scalar(i.Opcode, i.Operands) && !t.vector(i.Opcode, i.Operands):
			return fmt.Errorf("%s: %s has no translation to arm64", f.Name, i.Opcode)
		}
	}
	f.Nodes = t.nodes
	return nil
}

// A field is an operand in Go's syntax. If it has a register, %d stands for its number.
type field struct {
	text     string
	register reg.Register
}

func (f field) Asm() string {
	if f.register == nil {
		return f.text
	}
	return fmt.Sprintf(f.text, number(f.register))
}

func literal(text string) field { return field{text: text} }
func general(r Op) field        { return field{"R%d", r.(reg.Register)} }

// read emits an instruction that changes no register.
func (t *translator) read(opcode string, fields ...field) *ir.Instruction {
	i := &ir.Instruction{Opcode: opcode}
	for _, f := range fields {
		i.Operands = append(i.Operands, f)
		if f.register != nil {
			i.Inputs = append(i.Inputs, f.register)
		}
	}
	t.nodes = append(t.nodes, i)
	return i
}

// update emits an instruction that reads and changes its last operand.
func (t *translator) update(opcode string, fields ...field) *ir.Instruction {
	i, changed := t.read(opcode, fields...), fields[len(fields)-1].register
	i.Outputs = []Op{changed}
	for sum := range t.indexed {
		if sum.base == changed.ID() || sum.index == changed.ID() {
			delete(t.indexed, sum)
		}
	}
	return i
}

// write emits an instruction that replaces its last operand.
func (t *translator) write(opcode string, fields ...field) *ir.Instruction {
	i := t.update(opcode, fields...)
	i.Inputs = i.Inputs[:len(i.Inputs)-1]
	return i
}

// address returns m as a register and an offset, which is all that arm64 can add in a load.
func (t *translator) address(op Op) field {
	const link = 8 // the return address lies below a frame's locals
	m := op.(Mem)
	switch {
	case m.Base == reg.StackPointer:
		return literal(fmt.Sprintf("%d(RSP)", link+m.Disp))
	case m.Base.Kind() == reg.KindPseudo:
		return literal(m.Asm())
	case m.Index != nil:
		sum := indexing{m.Base.ID(), m.Index.ID(), m.Scale}
		if t.indexed[sum] == nil {
			t.indexed[sum] = build.GP64()
			scaled := field{fmt.Sprintf("R%%d<<%d", bits.TrailingZeros8(m.Scale)), m.Index}
			t.write("ADD", scaled, general(m.Base), general(t.indexed[sum]))
		}
		m.Base = t.indexed[sum]
	}
	if m.Disp == 0 {
		return field{"(R%d)", m.Base}
	}
	return field{fmt.Sprintf("%d(R%%d)", m.Disp), m.Base}
}

// pointer returns a register that holds the address of m, not to be written to.
func (t *translator) pointer(m Op) reg.Register {
	at := t.address(m)
	if at.text == "(R%d)" {
		return at.register
	}
	sum := build.GP64()
	t.write("MOVD", field{"$" + at.text, at.register}, general(sum))
	return sum
}

// integer returns an operand as a constant or a register, using load if it is in memory.
func (t *translator) integer(load string, op Op) field {
	switch op.(type) {
	case Constant:
		return literal(op.Asm())
	case Mem:
		loaded := general(build.GP64())
		t.write(load, t.address(op), loaded)
		return loaded
	}
	return general(op)
}

// scalar translates an instruction on general registers, or reports that it knows none such.
func (t *translator) scalar(opcode string, ops []Op) bool {
	long := func(i int) field { return t.integer("MOVD", ops[i]) }
	change := func(opcode string, by field, op Op) {
		value := t.integer("MOVD", op)
		t.update(opcode, by, value)
		if IsMem(op) {
			t.read("MOVD", value, t.address(op))
		}
	}
	move := func(load, store string) {
		if value := t.integer(load, ops[0]); IsMem(ops[1]) {
			t.read(store, value, t.address(ops[1]))
		} else {
			t.write("MOVD", value, general(ops[1]))
		}
	}
	switch opcode {
	case "MOVQ":
		move("MOVD", "MOVD")
	case "MOVL":
		move("MOVWU", "MOVW")
	case "LEAQ":
		t.write("MOVD", general(t.pointer(ops[0])), general(ops[1]))
	case "ADDQ":
		change("ADD", long(0), ops[1])
	case "SUBQ":
		change("SUB", long(0), ops[1])
	case "DECQ":
		change("SUBS", literal("$1"), ops[0])
	case "ORL":
		t.update("ORRW", t.integer("MOVWU", ops[0]), general(ops[1]))
	case "XORQ":
		if ops[0] != ops[1] {
			return false
		}
		t.write("MOVD", literal("ZR"), general(ops[1]))
	case "CMPQ":
		t.read("CMP", long(1), long(0))
	case "CMPB":
		t.read("CMP", t.integer("MOVBU", ops[1]), t.integer("MOVBU", ops[0]))
	case "TESTQ":
		t.read("TST", long(0), long(1))
	case "CMOVQLT":
		t.write("CSEL", literal("LT"), long(0), long(1), long(1))
	case "PREFETCHT0":
		t.read("PRFM", t.address(ops[0]), literal("PLDL1KEEP"))
	case "PREFETCHT1":
		t.read("PRFM", t.address(ops[0]), literal("PLDL2KEEP"))
	case "VSTMXCSR":
		mode := general(build.GP64())
		t.write("MRS", literal("FPCR"), mode)
		t.read("MOVW", mode, t.address(ops[0]))
	case "VLDMXCSR":
		t.read("MSR", t.integer("MOVWU", ops[0]), literal("FPCR"))
	default:
		return false
	}
	return true
}
