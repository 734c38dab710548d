package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	units["optimiser"] = func() {
		for _, v := range ISAs {
			v.formula("sum", func(x Vec, y Mem, a, b Vec) Vec { return v.MulAdd(b, y, v.Mul(x, a)) })
			v.formula("square", func(x Vec, y Mem, a, b Vec) Vec { return v.MulAdd(b, y, v.Mul(v.Mul(x, a), x)) })
			v.formula("ratio", func(x Vec, y Mem, a, b Vec) Vec { return v.Div(v.Mul(x, a), v.Add(v.Sqrt(y), b)) })
			v.dot()
		}
	}
}

// formula emits a kernel.Formula.
func (v *ISA) formula(name string, result func(x Vec, y Mem, a, b Vec) Vec) {
	v.Function(name, "func(dst, x, y []float32, a, b float32)", func() {
		dst, x, y := Pointer(Param("dst")), Pointer(Param("x")), Pointer(Param("y"))
		a, b := v.Broadcast(Argument("a")), v.Broadcast(Argument("b"))
		v.Each(Param("dst"), func(at func(reg.Register) Mem) { VMOVUPS(result(v.Load(at(x)), at(y), a, b), at(dst)) })
	})
}

// dot emits an inner product that multiplies and sums in float64.
func (v *ISA) dot() {
	v.Function("dot", "func(a, b []float32) float64", func() {
		a, b := Pointer(Param("a")), Pointer(Param("b"))
		sums := []Vec{v.Zero(), v.Zero()}
		v.Each(Param("a"), func(at func(reg.Register) Mem) {
			for half, sum := range sums {
				offset := half * v.Bytes() / 2
				VFMADD231PD(v.apply(VCVTPS2PD, at(a).Offset(offset)), v.apply(VCVTPS2PD, at(b).Offset(offset)), sum)
			}
		})
		lanes, total := AllocLocal(v.Bytes()), XMM()
		VMOVUPD(v.apply(VADDPD, sums[0], sums[1]), lanes)
		VMOVSD(lanes, total)
		for offset := 8; offset < v.Bytes(); offset += 8 {
			VADDSD(lanes.Offset(offset), total, total)
		}
		result, _ := ReturnIndex(0).Resolve()
		VMOVSD(total, result.Addr)
	})
}
