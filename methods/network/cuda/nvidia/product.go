package nvidia

import (
	"cmp"
	"fmt"
	"unsafe"
)

// Arithmetic is the precision of a product's factors. Sums and results are float32.
type Arithmetic int

// The arithmetics.
const (
	Float32  Arithmetic = iota
	TF32                // stored as float32, of which 11 bits count
	BFloat16            // stored as bfloat16
)

// Bytes is the size of one element of a factor.
func (a Arithmetic) Bytes() int {
	if a == BFloat16 {
		return 2
	}
	return 4
}

func (a Arithmetic) String() string { return [...]string{"float32", "TF32", "bfloat16"}[a] }

// Alignment, in bytes, divides the address of every row of a Matrix.
const Alignment = 16

// A Matrix is stored by rows, Stride elements apart.
type Matrix struct {
	Data                  Pointer
	Rows, Columns, Stride int
	Transposed            bool // it enters a product as its transpose
}

// T is the transpose.
func (m Matrix) T() Matrix {
	m.Transposed = !m.Transposed
	return m
}

// A Product is C = A·B, or C += A·B.
type Product struct {
	C, A, B    Matrix
	Add        bool
	Arithmetic Arithmetic
}

// A plan is a product in cuBLASLt's terms. That library stores by columns, so it
// sees each of our matrices as its transpose, and is asked for Cᵀ = Bᵀ·Aᵀ.
type plan struct {
	operation, preference handle
	left, right, result   handle // the layouts of B, A and C
	choice                choice
	alpha, beta           float32
}

// Multiply queues a product. Its algorithm is cuBLASLt's first choice for the
// shapes and never comes from timing, so every process gets the same bits.
func (s *Stream) Multiply(product Product) {
	if s.err != nil {
		return
	}
	shape := product
	shape.A.Data, shape.B.Data, shape.C.Data = 0, 0, 0
	p := s.plans[shape]
	if p == nil {
		p = new(plan)
		s.plans[shape] = p
		if s.err = p.describe(shape); s.err == nil {
			s.err = p.choose(s.device.blas, shape)
		}
	}
	if s.err == nil {
		s.err = blas.Multiply(s.device.blas, p.operation,
			unsafe.Pointer(&p.alpha), product.B.Data, p.left, product.A.Data, p.right,
			unsafe.Pointer(&p.beta), product.C.Data, p.result, product.C.Data, p.result,
			&p.choice.algo, s.workspace, WorkspaceBytes, s.handle).blasFailure("multiplying")
	}
}

func (p *plan) describe(product Product) error {
	p.alpha = 1
	if product.Add {
		p.beta = 1
	}
	var compute, factors int32 = computeFloat32, realFloat32
	switch product.Arithmetic {
	case TF32:
		compute = computeTF32
	case BFloat16:
		factors = realBFloat16
	}
	layout := func(to *handle, m Matrix, element int32) status {
		return blas.CreateLayout(to, element, uint64(m.Columns), uint64(m.Rows), int64(m.Stride))
	}
	outcome := cmp.Or(
		blas.CreateOperation(&p.operation, compute, realFloat32), blas.CreatePreference(&p.preference),
		layout(&p.left, product.B, factors), layout(&p.right, product.A, factors), layout(&p.result, product.C, realFloat32),
	)
	if outcome == 0 && product.B.Transposed {
		outcome = set(blas.SetOperation, p.operation, transposeA, int32(transposed))
	}
	if outcome == 0 && product.A.Transposed {
		outcome = set(blas.SetOperation, p.operation, transposeB, int32(transposed))
	}
	if outcome == 0 {
		outcome = cmp.Or(
			set(blas.SetPreference, p.preference, preferWorkspace, uint64(WorkspaceBytes)),
			// A long sum may be split only if its parts meet in the workspace, in a fixed order.
			set(blas.SetPreference, p.preference, preferReductions, uint32(reduceInFloat32)),
		)
		for _, key := range []int32{preferAlignmentA, preferAlignmentB, preferAlignmentC, preferAlignmentD} {
			outcome = cmp.Or(outcome, set(blas.SetPreference, p.preference, key, uint32(Alignment)))
		}
	}
	return outcome.blasFailure("describing a product")
}

func set[T any](setter func(handle, int32, unsafe.Pointer, uint64) status, of handle, key int32, value T) status {
	return setter(of, key, unsafe.Pointer(&value), uint64(unsafe.Sizeof(value)))
}

func (p *plan) choose(library handle, product Product) error {
	var found int32
	outcome := blas.Choose(library, p.operation, p.left, p.right, p.result, p.result, p.preference, 1, &p.choice, &found)
	if outcome == 0 && found == 0 {
		return fmt.Errorf("cuBLASLt has no algorithm for %+v", product)
	}
	return cmp.Or(outcome, p.choice.state).blasFailure(fmt.Sprintf("planning %+v", product))
}

func (p *plan) destroy() {
	for _, layout := range []handle{p.left, p.right, p.result} {
		if layout != 0 {
			blas.DestroyLayout(layout)
		}
	}
	if p.operation != 0 {
		blas.DestroyOperation(p.operation)
	}
	if p.preference != 0 {
		blas.DestroyPreference(p.preference)
	}
}
