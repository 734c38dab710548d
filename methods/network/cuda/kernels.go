package cuda

import (
	_ "embed"

	"github.com/rmfbench/rmfbench/methods/network/cuda/nvidia"
	"github.com/rmfbench/rmfbench/methods/network/optimiser"
)

//go:embed kernels.cu
var source string

type pointer = nvidia.Pointer

// The vectors of a node.
const (
	bias = iota
	byT
	byR
	gateT
	gateR
	vectorCount
)

// The kernels' arguments. kernels.cu explains their fields.

type nodeArgument struct {
	products, pulled                            [3]pointer
	result, cotangent, times, weights, partials pointer

	vectors                                                     [vectorCount]int32
	held, halfPulled                                            [3]int32
	halfResult, rows, width, orders, span, stride, period, live int32
}

type columnsArgument struct {
	sums, matrix pointer
	rows, width  int32
}

type slotsArgument struct {
	sums        pointer
	gradients   [2]pointer
	size, lanes int64
}

type operationsArgument struct {
	to, x, y [optimiser.MostOperations]pointer
	size     int64
	a, b     [optimiser.MostOperations]float32
	formula  [optimiser.MostOperations]int32
	count    int32
}

type roundingArgument struct {
	halves, weights pointer
	size            int64
}
