package cpu

import (
	"runtime"
	"unsafe"

	"github.com/rmfbench/rmfbench/internal/kernel"
	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/network/optimiser"
)

// grow makes a buffer at least n long. A new one is zero and starts on a cache line.
func grow(buffer *[]float32, n int) {
	if len(*buffer) < n {
		*buffer = aligned(n)
	}
}

func aligned(n int) []float32 {
	const line = 16 // float32s
	memory := make([]float32, n+line)
	clear(memory) // a page that is read before it is written faults twice, and stops every thread
	skip := -int(uintptr(unsafe.Pointer(&memory[0]))/4) & (line - 1)
	return memory[skip:][:n:n]
}

// memory adds up every buffer at its largest, in float32, since bfloat16 takes no more.
func memory(a network.Architecture, set string) int64 {
	kernels, _, err := choose(set, "float32")
	if err != nil {
		kernels = kernel.Sets()[0]
	}
	e := newEngine(a, kernels, false, nil)
	const ownParts, transposes, shared = int(optimiser.X), 1, 2 * 3 * orders // see share
	words := (ownParts+transposes)*e.size + int(optimiser.Parts-optimiser.X)*e.side()*e.side()
	words += min(runtime.GOMAXPROCS(0), mostThreads) * (4*orders + 1) * e.scratchSize()
	columns := shared*e.side() + (2*orders)*roundUp(e.input.columns(), e.Lanes) + 4*orders*roundUp(a.Outputs, e.Lanes)
	for _, d := range e.denses {
		columns += 2 * orders * roundUp(d.width, e.Lanes)    // the slope, the curve and the cotangents
		columns += orders * roundUp(d.in.columns(), e.Lanes) // what it reads
	}
	const float32Bytes, bookkeeping = 4, 1 << 20
	bytes := float32Bytes * (int64(words) + int64(e.block)*int64(columns))
	return bytes + bytes/8 + bookkeeping // Go rounds an allocation up by an eighth at most
}
