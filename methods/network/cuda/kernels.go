package cuda

import (
	_ "embed"

	"github.com/rmfbench/rmfbench/methods/network/cuda/nvidia"
)

//go:embed kernels.cu
var source string

type pointer = nvidia.Pointer

// The vectors of a stage.
const (
	bias = iota
	byT
	byR
	gateT
	gateR
	vectorCount
)

// The kernels' arguments. kernels.cu explains the fields of Stage, Columns, Slots and Update.

type stageArgument struct {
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

type updateArgument struct {
	weights, averaged, momentum, variance pointer

	gradients [2]pointer
	halves    pointer
	size      int64
	mix       [2]float32

	beta1, rest1, beta2, rest2, rate, epsilon, decay, average float32
}
