package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The formulas are those of their twins, in activation.go of package kernel.
func init() {
	units["activation"] = func() {
		for _, v := range ISAs {
			usual := v.hoists
			v.hoists = max(usual, 10) // SiLU is short enough to leave registers even on AVX2
			v.activation("silu", 1, v.silu, v.siluCurve)
			v.hoists = usual
			v.activation("softplus", 1, v.softplusSlope, v.softplusCurve)
			v.activation("gated", 3, v.gated, v.gatedCurve)
			v.elementwise("mul", func(_, a, b Mem) Vec { return v.Mul(v.Load(a), b) })
			v.elementwise("mulAdd", func(dst, a, b Mem) Vec { return v.MulAdd(v.Load(a), b, dst) })
		}
	}
}

func (v *ISA) elementwise(name string, result func(dst, a, b Mem) Vec) {
	v.Function(name, "func(dst, a, b []float32)", func() {
		dst, a, b := Pointer(Param("dst")), Pointer(Param("a")), Pointer(Param("b"))
		v.Each(Param("dst"), func(at func(reg.Register) Mem) { VMOVUPS(result(at(dst), at(a), at(b)), at(dst)) })
	})
}

// activation emits the two functions of a kernel.Activation of n inputs.
func (v *ISA) activation(name string, n int, apply func(in []Mem) (Vec, []Vec), curve func(in, along []Mem) []Vec) {
	type address = func(reg.Register) Mem
	terms := func(name string) func(address) []Mem {
		var arrays []reg.Register
		for i := range n {
			arrays = append(arrays, Pointer(Param(name).Index(i)))
		}
		return func(at address) (current []Mem) {
			for _, array := range arrays {
				current = append(current, at(array))
			}
			return current
		}
	}
	store := func(values []Vec, to []Mem) {
		for i, value := range values {
			VMOVUPS(value, to[i])
		}
	}
	v.Function(name, "func(value []float32, slope, in [3][]float32)", func() {
		value, slope, in := Pointer(Param("value")), terms("slope"), terms("in")
		v.Each(Param("value"), func(at address) {
			h, slopes := apply(in(at))
			VMOVUPS(h, at(value))
			store(slopes, slope(at))
		})
	})
	v.Function(name+"Curve", "func(curve, in, along [3][]float32)", func() {
		out, in, along := terms("curve"), terms("in"), terms("along")
		v.Each(Param("curve").Index(0), func(at address) { store(curve(in(at), along(at)), out(at)) })
	})
}

const signBit = 1 << 31

func (v *ISA) negate(x Vec) Vec { return v.apply(VXORPS, v.Bits(signBit), x) }

func (v *ISA) sigmoid(x Vec) Vec {
	e := v.Exp2(v.Mul(x, v.Const(-math.Log2E)))
	one := v.Const(1)
	return v.Div(one, v.Add(e, one))
}

// bell is σ(1 − σ), the derivative of the sigmoid σ.
func (v *ISA) bell(sigmoid Vec) Vec { return v.Mul(sigmoid, v.Sub(v.Const(1), sigmoid)) }

// tilt is 1 − 2σ, the ratio of the sigmoid's second derivative to its first.
func (v *ISA) tilt(sigmoid Vec) Vec { return v.MulAdd(sigmoid, v.Const(-2), v.Const(1)) }

// softplus returns max(x, 0) + log(1 + e) for e = exp(−|x|), and its derivative
// σ(x), which is e/(1 + e) for a negative x and 1/(1 + e) otherwise.
func (v *ISA) softplus(from Mem) (value, sigmoid Vec) {
	x := v.Load(from)
	e := v.Exp(v.Or(x, v.Bits(signBit)))
	logOverE := v.Polynomial(e, 1, -0.499994931, 0.333190964, -0.248429794, 0.191059966,
		-0.136632256, 0.078225723, -0.0295051016, 0.00523266052)
	value = v.Max(v.Const(0), x)
	VFMADD231PS(e, logOverE, value)
	sign := v.Or(v.And(x, v.Bits(signBit)), v.Const(1))
	return value, v.Div(v.Max(sign, e), v.Add(e, v.Const(1)))
}

func (v *ISA) softplusSlope(in []Mem) (Vec, []Vec) {
	value, sigmoid := v.softplus(in[0])
	return value, []Vec{sigmoid}
}

func (v *ISA) softplusCurve(in, along []Mem) []Vec {
	return []Vec{v.Mul(v.bell(v.sigmoid(v.Load(in[0]))), along[0])}
}

func (v *ISA) silu(in []Mem) (Vec, []Vec) {
	y := v.Load(in[0])
	g := v.sigmoid(y)
	h := v.Mul(y, g)
	VFMADD231PS(h, v.Sub(v.Const(1), g), g)
	return h, []Vec{g}
}

func (v *ISA) siluCurve(in, along []Mem) []Vec {
	g := v.sigmoid(v.Load(in[0]))
	return []Vec{v.Mul(v.Mul(v.bell(g), v.MulAdd(v.tilt(g), in[0], v.Const(2))), along[0])}
}

// gate returns s = softplus(a) − softplus(b), with the derivatives of the two terms.
func (v *ISA) gate(in []Mem) (s, sigmoidA, sigmoidB Vec) {
	beta, sigmoidA := v.softplus(in[1])
	gamma, sigmoidB := v.softplus(in[2])
	return v.Sub(beta, gamma), sigmoidA, sigmoidB
}

func (v *ISA) gated(in []Mem) (Vec, []Vec) {
	s, sigmoidA, sigmoidB := v.gate(in)
	y := v.Load(in[0])
	g := v.sigmoid(v.Mul(y, s))
	h := v.Mul(y, g)
	yq := v.Mul(h, v.Sub(v.Const(1), g))
	VFMADD231PS(yq, s, g)
	byS := v.Mul(yq, y)
	return h, []Vec{g, v.Mul(byS, sigmoidA), v.negate(v.Mul(byS, sigmoidB))}
}

func (v *ISA) gatedCurve(in, along []Mem) []Vec {
	s, sigmoidA, sigmoidB := v.gate(in)
	y := v.Load(in[0])
	z := v.Mul(y, s)
	g := v.sigmoid(z)
	q := v.bell(g)
	ds := v.Sub(v.Mul(sigmoidA, along[1]), v.Mul(sigmoidB, along[2]))
	qdz := v.Mul(q, v.MulAdd(s, along[0], v.Mul(y, ds)))
	dq := v.Mul(qdz, v.tilt(g))
	curveY := v.MulAdd(z, dq, v.Add(qdz, qdz))
	yq := v.Mul(y, q)
	byS := v.Mul(y, yq)
	curveS := v.MulAdd(v.Add(yq, yq), along[0], v.Mul(v.Mul(y, y), dq))
	through := func(sigmoid Vec, along Mem) Vec {
		return v.MulAdd(curveS, sigmoid, v.Mul(v.Mul(byS, v.bell(sigmoid)), along))
	}
	return []Vec{curveY, through(sigmoidA, along[1]), v.negate(through(sigmoidB, along[2]))}
}
