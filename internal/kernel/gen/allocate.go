package main

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/reg"
)

// usable lists the arm64 registers that a kernel may change. R16 and R17 belong to
// the linker, R18 to macOS and Windows, and R26 to R30 to Go and its assembler.
var usable = map[reg.Kind][]int{
	reg.KindGP:     slices.Concat(span(0, 15), span(19, 25)),
	reg.KindVector: span(0, 31),
}

func span(first, last int) (numbers []int) {
	for n := first; n <= last; n++ {
		numbers = append(numbers, n)
	}
	return numbers
}

// allocated holds the arm64 number of each register, in all functions.
var allocated = map[reg.ID]int{}

func number(r reg.Register) int { return allocated[r.ID()] }

// allocate gives each register, as it is first written, the lowest number that no
// register alive beside it has. A copy takes its source's number if it can, and
// is then dropped. Nothing is spilled.
func allocate(f *ir.Function) error {
	clashes := map[reg.ID][]reg.ID{}
	for _, i := range f.Instructions() {
		for _, r := range i.OutputRegisters() {
			if physical := reg.ToPhysical(r); physical != nil {
				allocated[r.ID()] = int(physical.PhysicalIndex())
			}
			for other := range i.LiveOut {
				if other.Kind() == r.Kind() && other != r.ID() {
					clashes[r.ID()], clashes[other] = append(clashes[r.ID()], other), append(clashes[other], r.ID())
				}
			}
		}
	}
	for _, i := range f.Instructions() {
		for _, r := range i.OutputRegisters() {
			if _, done := allocated[r.ID()]; done {
				continue
			}
			free := slices.Clone(usable[r.Kind()])
			if source := copied(i); source != nil {
				free = slices.Insert(free, 0, number(source))
			}
			for _, other := range clashes[r.ID()] {
				if taken, ok := allocated[other]; ok {
					free = slices.DeleteFunc(free, func(n int) bool { return n == taken })
				}
			}
			if len(free) == 0 {
				return fmt.Errorf("%s keeps too many values alive for arm64", f.Name)
			}
			allocated[r.ID()] = free[0]
		}
	}
	f.Nodes = slices.DeleteFunc(f.Nodes, func(node ir.Node) bool {
		i, ok := node.(*ir.Instruction)
		return ok && copied(i) != nil && i.Operands[0].Asm() == i.Operands[1].Asm()
	})
	return nil
}

// copied returns the source of a move from one register to another, and otherwise nil.
func copied(i *ir.Instruction) reg.Register {
	if i.Opcode != "MOVD" && i.Opcode != "VMOV" {
		return nil
	}
	if from, to := i.Operands[0].(field), i.Operands[1].(field); from.text == to.text {
		return from.register
	}
	return nil
}
