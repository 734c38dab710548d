package cuda

import (
	"runtime"
	"slices"
	"unsafe"

	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/network/cuda/nvidia"
)

func (e *engine) gradient(slot network.Slot) pointer {
	return e.parts[network.FirstGradient+network.Part(slot)]
}

// gradients leaves out the slots that are known to be zero.
func (e *engine) gradients() (slots [2]pointer) {
	e.mustTrain()
	for slot, filled := range e.filled {
		if filled {
			slots[slot] = e.gradient(network.Slot(slot))
		}
	}
	return slots
}

func (e *engine) Products() (total network.Products) {
	used := min(lanes, roundUp(e.size/4, folds))
	slots := slotsArgument{e.laneSums, e.gradients(), int64(e.size), int64(used)}
	columns := columnsArgument{e.foldSums, e.laneSums, int32(used / folds), 3 * folds}
	e.do(func() {
		nvidia.Launch(e.stream, "innerProducts", used, &slots)
		nvidia.Launch(e.stream, "foldColumns", 3*folds, &columns)
		e.stream.Download(e.sums, e.foldSums)
		e.wait()
	})
	for sum := range slices.Chunk(unsafe.Slice((*float64)(unsafe.Pointer(&e.sums[0])), 3*folds), 3) {
		total.First += sum[0]
		total.Cross += sum[1]
		total.Second += sum[2]
	}
	return total
}

// Step returns while the device works, so that the host can draw the next batch.
func (e *engine) Step(u network.Update) {
	rate, epsilon := u.Corrected()
	argument := updateArgument{
		weights: e.parts[network.Weights], averaged: e.parts[network.Averaged],
		momentum: e.parts[network.Momentum], variance: e.parts[network.Variance],
		gradients: e.gradients(), halves: e.halves, size: int64(e.size),
		mix:   [2]float32{float32(u.Mix[0]), float32(u.Mix[1])},
		beta1: network.Beta1, rest1: 1 - network.Beta1, beta2: network.Beta2, rest2: 1 - network.Beta2,
		rate: float32(rate), epsilon: float32(epsilon), decay: float32(u.Rate * u.Decay), average: float32(u.Average),
	}
	e.do(func() { nvidia.Launch(e.stream, "adamW", e.size/4, &argument) })
	e.filled = [2]bool{}
}

func (e *engine) part(p network.Part) pointer {
	if p != network.Weights {
		e.mustTrain()
	}
	return e.parts[p]
}

func (e *engine) Get(part network.Part, dst []float64) {
	from, numbers := e.part(part), make([]float32, e.size)
	e.do(func() {
		e.stream.Download(numbers, from)
		e.wait()
	})
	e.eachRow(numbers, dst, func(placed []float32, across int, row []float64) {
		for j := range row {
			row[j] = float64(placed[j*across])
		}
	})
}

// Set writes the padding too, which a non-finite step will have reached.
func (e *engine) Set(part network.Part, src []float64) {
	to, numbers := e.part(part), make([]float32, e.size)
	e.eachRow(numbers, src, func(placed []float32, across int, row []float64) {
		for j, x := range row {
			placed[j*across] = float32(x)
		}
	})
	e.do(func() {
		e.stream.Upload(to, numbers)
		if part == network.Weights && e.half {
			nvidia.Launch(e.stream, "halve", e.size/4, &updateArgument{weights: to, halves: e.halves, size: int64(e.size)})
		}
		e.wait()
	})
	runtime.KeepAlive(numbers)
	if part >= network.FirstGradient {
		e.filled[part-network.FirstGradient] = true
	}
}
