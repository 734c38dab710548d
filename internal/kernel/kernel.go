// Package kernel holds the vector kernels of the cpu engine. Each exists in
// generated assembly, for AVX-512, AVX2 and NEON, and as a plain Go twin that
// states what it computes and serves every other processor.
//
// All kernels propagate NaN and infinities. The assembly flushes denormals to zero.
package kernel

//go:generate go run -C gen . -unit product -pkg kernel -out ../product_amd64.s -stubs ../product_amd64.go
//go:generate go run -C gen . -unit activation -pkg kernel -out ../activation_amd64.s -stubs ../activation_amd64.go
//go:generate go run -C gen . -unit optimiser -pkg kernel -out ../optimiser_amd64.s -stubs ../optimiser_amd64.go
//go:generate go run -C gen . -arm64 -unit product -pkg kernel -out ../product_arm64.s -stubs ../product_arm64.go
//go:generate go run -C gen . -arm64 -unit activation -pkg kernel -out ../activation_arm64.s -stubs ../activation_arm64.go
//go:generate go run -C gen . -arm64 -unit optimiser -pkg kernel -out ../optimiser_arm64.s -stubs ../optimiser_arm64.go

import "math"

// The names of the sets.
const (
	AVX512   = "avx512"
	AVX2     = "avx2"
	NEON     = "neon"
	Portable = "portable"
)

// A Set is the kernels of one instruction set.
//
// A matrix is cut into strips of Lanes columns. The strips follow one another
// and each is stored by rows, so element (i, j) of a matrix of n rows lies at
// ((j/Lanes)·n + i)·Lanes + j%Lanes. Its rows are a multiple of RowUnit.
// The slices of an elementwise kernel are equally long, and whole vectors.
type Set struct {
	Name  string
	Lanes int

	// Multiply computes a Product.
	Multiply func(Product)
	// Transpose fills one strip of a transpose, whose rows are all of src's
	// columns, from the count ≤ Lanes rows of src that start at first. The
	// strip's remaining columns become zero.
	Transpose func(strip []float32, src Matrix, first, count int)
	// Round converts strips to bfloat16, two to a word, in two orders of half
	// src's length each: plain keeps the order of src, and paired puts the elements
	// of rows 2i and 2i+1 side by side. It is nil if the set lacks bfloat16.
	Round func(plain, paired, src []float32)

	SiLU, Softplus, Gated Activation

	// Mul sets dst to a·b, and MulAdd adds that to it.
	Mul, MulAdd func(dst, a, b []float32)

	// Dot multiplies and sums in float64.
	Dot func(a, b []float32) float64

	// Sum is a·x + b·y, Square is a·x² + b·y, and Ratio is a·x/(√y + b).
	Sum, Square, Ratio Formula
}

// Sets lists what this processor can run, the fastest first.
func Sets() []*Set { return append(vectorSets(), portable(32)) }

// Narrow is the portable set for networks of a few units, which wide strips would mostly
// pad. Its float32 arithmetic is never fused, and so is the same on every processor.
func Narrow() *Set { return portable(narrowLanes) }

const narrowLanes = 8

func portable(lanes int) *Set {
	s := &Set{
		Name: Portable, Lanes: lanes,
		SiLU: twin(1, silu, siluCurve), Softplus: twin(1, softplus, softplusCurve), Gated: twin(3, gated, gatedCurve),
		Mul: mul, MulAdd: mulAdd, Dot: dot, Sum: sum, Square: square, Ratio: ratio,
	}
	s.Multiply, s.Transpose = s.multiply, s.transpose
	return s
}

// flush rounds x to float32, or to zero if that would be denormal.
func flush(x float64) float32 {
	if math.Abs(x) < 0x1p-126 {
		return 0
	}
	return float32(x)
}
