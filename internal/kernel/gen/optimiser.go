package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	units["optimiser"] = func() {
		for _, v := range ISAs {
			v.adam()
			v.dot()
		}
	}
}

// adam emits the twin of kernel.adam. The array k is a kernel.Rates, field by field.
func (v *ISA) adam() {
	v.Function("adam", "func(weights, averaged, momentum, variance, first, second []float32, k [11]float32)", func() {
		array := func(name string) reg.Register { return Pointer(Param(name)) }
		weights, averaged, momentum, variance := array("weights"), array("averaged"), array("momentum"), array("variance")
		first, second := array("first"), array("second")
		var k [11]Vec
		for i := range k {
			field, _ := Param("k").Index(i).Resolve()
			k[i] = v.Broadcast(field.Addr)
		}
		mix1, mix2, beta1, rest1, beta2, rest2, rate, epsilon, decay, average, rest := k[0], k[1], k[2], k[3], k[4], k[5], k[6], k[7], k[8], k[9], k[10]
		v.Each(Param("weights"), func(at func(reg.Register) Mem) {
			blend := func(array reg.Register, kept, added Vec) Vec {
				VFMADD231PS(at(array), kept, added)
				VMOVUPS(added, at(array))
				return added
			}
			g := v.Mul(mix1, at(first))
			VFMADD231PS(at(second), mix2, g)
			zero := v.Const(0)
			VMOVUPS(zero, at(first))
			VMOVUPS(zero, at(second))
			m := blend(momentum, beta1, v.Mul(g, rest1))
			scale := v.Add(v.Sqrt(blend(variance, beta2, v.Mul(v.Mul(g, rest2), g))), epsilon)
			change, w := v.Div(v.Mul(m, rate), scale), v.Load(at(weights))
			VFMADD231PS(w, decay, change)
			w = v.Sub(w, change)
			VMOVUPS(w, at(weights))
			blend(averaged, average, v.Mul(w, rest))
		})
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
