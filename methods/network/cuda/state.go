package cuda

import (
	"math"
	"runtime"
	"slices"
	"unsafe"

	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/network/cuda/nvidia"
	"github.com/rmfbench/rmfbench/methods/network/optimiser"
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

func (e *engine) Products() network.Products { return e.products(e.gradients(), e.size) }

// products takes two vectors of a size. Zero stands for a vector of zeros.
func (e *engine) products(vectors [2]pointer, size int) (total network.Products) {
	used := min(lanes, roundUp(size/4, folds))
	slots := slotsArgument{e.laneSums, vectors, int64(size), int64(used)}
	columns := columnsArgument{e.foldSums, e.laneSums, int32(used / folds), 3 * folds}
	e.do(func() {
		nvidia.Launch(e.stream, "innerProducts", used, &slots)
		nvidia.Launch(e.stream, "foldColumns", 3*folds, &columns)
		e.stream.Download(e.sums, e.foldSums)
		e.wait()
	})
	if e.err != nil {
		return network.Products{First: math.NaN(), Cross: math.NaN(), Second: math.NaN()}
	}
	for sum := range slices.Chunk(unsafe.Slice((*float64)(unsafe.Pointer(&e.sums[0])), 3*folds), 3) {
		total.First += sum[0]
		total.Cross += sum[1]
		total.Second += sum[2]
	}
	return total
}

// Step returns while the device works, so that the host can draw the next batch.
func (e *engine) Step(u network.Update) {
	e.mustTrain()
	e.optimiser.Step(u, e.filled[network.Second])
	e.halve()
	e.filled = [2]bool{}
}

// halve brings the bfloat16 weights up to date, if there are any.
func (e *engine) halve() {
	if e.arithmetic == nvidia.BFloat16 {
		argument := roundingArgument{e.halves, e.parts[network.Weights], int64(e.size)}
		e.do(func() { nvidia.Launch(e.stream, "halve", e.size/4, &argument) })
	}
}

func (e *engine) Each(region optimiser.Region, operations []optimiser.Operation) {
	area, rest := e.side()*e.side(), 0
	for i, offset := range e.matrices {
		switch region {
		case optimiser.Region(i):
			e.operate(offset, offset+area, operations)
		case optimiser.Rest:
			e.operate(rest, offset, operations)
			rest = offset + area
		}
	}
	if region < 0 {
		e.operate(rest, e.size, operations)
	}
}

// operate launches the operations on a range of the parameters.
func (e *engine) operate(from, to int, operations []optimiser.Operation) {
	at := func(part network.Part) pointer {
		if part >= optimiser.X {
			return e.parts[part]
		}
		return e.parts[part] + pointer(4*from)
	}
	argument := operationsArgument{size: int64(to - from), count: int32(len(operations))}
	for n, o := range operations {
		argument.to[n], argument.x[n], argument.y[n] = at(o.To), at(o.X), at(o.Y)
		argument.a[n], argument.b[n], argument.formula[n] = float32(o.A), float32(o.B), int32(o.Formula)
	}
	if from < to {
		e.do(func() { nvidia.Launch(e.stream, "operate", (to-from)/4, &argument) })
	}
}

func (e *engine) Norm(of network.Part) float64 {
	return math.Sqrt(e.products([2]pointer{e.parts[of]}, e.side()*e.side()).First)
}

func (e *engine) Gram(to, x network.Part)      { e.multiply(to, e.square(x).T(), e.square(x)) }
func (e *engine) MatMul(to, x, y network.Part) { e.multiply(to, e.square(x), e.square(y)) }

// side is the rows and columns of a hidden matrix, with the padding.
func (e *engine) side() int { return padded(e.arch.Width) }

func (e *engine) square(part network.Part) nvidia.Matrix {
	return nvidia.Matrix{Data: e.parts[part], Rows: e.side(), Columns: e.side(), Stride: e.side()}
}

// multiply takes TF32 in place of bfloat16, as Muon's matrices are stored in float32.
func (e *engine) multiply(to network.Part, a, b nvidia.Matrix) {
	e.do(func() {
		e.stream.Multiply(nvidia.Product{C: e.square(to), A: a, B: b, Arithmetic: min(e.arithmetic, nvidia.TF32)})
	})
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
	e.spoil(numbers)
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
		e.wait()
	})
	runtime.KeepAlive(numbers)
	if part == network.Weights {
		e.halve()
	}
	if part >= network.FirstGradient {
		e.filled[part-network.FirstGradient] = true
	}
}
