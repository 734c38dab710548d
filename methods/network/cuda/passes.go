package cuda

import (
	"slices"

	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/network/cuda/nvidia"
)

// A pass is all that decides the launches of one sweep through the network.
type pass struct {
	rows, orders int // two orders are the values and, below them, the tangents
	keep         network.Keep
	still        [byR + 1]bool // the gates of that time have no tangent
}

// A pullback is all that decides the launches of Backward.
type pullback struct {
	pass
	orders int // of the cotangents
	slot   network.Slot
}

func (p pass) frame() int {
	if p.keep == network.KeepNothing {
		return passing
	}
	return kept
}

func (p pass) ordersOf(s *node) int {
	if p.still[s.time] {
		return 1
	}
	return p.orders
}

func (p pass) span() int  { return (p.rows + mostSpans - 1) / mostSpans }
func (p pass) spans() int { return (p.rows + p.span() - 1) / p.span() }

func (e *engine) Forward(out, dout []float64, in network.Input, keep network.Keep) {
	if in.Rows > e.block {
		panic("cuda: more rows than Block")
	}
	p := pass{rows: in.Rows, orders: 1, keep: keep}
	if dout != nil || keep == network.KeepBoth {
		p.orders = 2
		p.still[byT], p.still[byR] = in.DT == 0 && keep != network.KeepBoth, in.DR == 0 && keep != network.KeepBoth
	}
	if keep != network.KeepNothing {
		e.mustTrain()
		e.kept = p
	}
	if in.Rows == 0 {
		return
	}
	inputs, outputs := e.load(in, p), e.outputs[:p.orders*p.rows*e.output.width]
	e.do(func() {
		e.stream.Repeat(p, func() {
			e.stream.Upload(e.input.frames[p.frame()].result, inputs)
			for _, s := range e.nodes {
				e.forward(s, p)
			}
			e.stream.Download(outputs, e.output.frames[p.frame()].result)
		})
		e.wait()
	})
	e.spoil(outputs)
	gather(out, e.arch.Outputs, outputs, e.output.width, p.rows)
	if dout != nil {
		gather(dout, e.arch.Outputs, outputs[p.rows*e.output.width:], e.output.width, p.rows)
	}
}

func (e *engine) Derivatives(out, dout []float64, in network.Input) {
	network.OneByOne(e, e.arch, out, dout, in)
}

// load writes the input to pinned memory.
func (e *engine) load(in network.Input, p pass) []float32 {
	inputs, width := e.inputs[:e.inputWords(p.rows, p.orders)], e.input.width
	times := scatter(inputs, width, p.rows, e.arch.Inputs, [][]float64{in.X, in.DX}[:p.orders])
	times[0], times[1] = float32(in.DT), float32(in.DR)
	for row := range p.rows {
		times[2+2*row], times[3+2*row] = float32(in.T[row]), float32(in.R[row])
	}
	if e.arch.Labels > 0 {
		for row, label := range in.Labels[:p.rows] {
			if label < 0 || label > e.arch.Labels {
				panic("cuda: label out of range")
			}
			inputs[row*width+e.arch.Inputs+label] = 1
		}
	}
	return inputs
}

// scatter stacks matrices of so many rows and columns, padded to a width, and
// returns the rest of dst. A nil matrix is zeros.
func scatter(dst []float32, width, rows, columns int, matrices [][]float64) []float32 {
	for _, matrix := range matrices {
		clear(dst[:rows*width])
		for row := 0; row < rows && matrix != nil; row++ {
			for j, x := range matrix[row*columns:][:columns] {
				dst[row*width+j] = float32(x)
			}
		}
		dst = dst[rows*width:]
	}
	return dst
}

func gather(dst []float64, columns int, matrix []float32, width, rows int) {
	for row := range rows {
		for j, x := range matrix[row*width:][:columns] {
			dst[row*columns+j] = float64(x)
		}
	}
}

func (e *engine) forward(s *node, p pass) {
	for i, d := range s.terms {
		rows := p.ordersOf(d.from) * p.rows
		e.stream.Multiply(nvidia.Product{
			C: s.matrix(s.frames[p.frame()].products[i], rows), A: d.input(p, rows), B: e.weightsOf(d, s).T(), Arithmetic: d.arithmetic,
		})
	}
	e.launch("forward", s, p, p.ordersOf(s))
}

// Backward returns while the device works, so that the host can prepare the next block.
func (e *engine) Backward(slot network.Slot, cot, dcot []float64) {
	if e.kept.keep == network.KeepNothing || dcot != nil && e.kept.keep != network.KeepBoth {
		panic("cuda: Backward through what no Forward kept")
	}
	b := pullback{pass: e.kept, orders: 1, slot: slot}
	if dcot != nil {
		b.orders = 2
	}
	if b.rows == 0 {
		return
	}
	if e.inFlight[slot] {
		e.do(e.wait)
	}
	seeds := e.seeds[slot][:b.orders*b.rows*e.output.width]
	scatter(seeds, e.output.width, b.rows, e.arch.Outputs, [][]float64{cot, dcot}[:b.orders])
	e.filled[slot], e.inFlight[slot] = true, true
	e.do(func() {
		e.stream.Repeat(b, func() {
			e.stream.Upload(e.output.cotangent, seeds)
			for _, s := range slices.Backward(e.nodes) {
				e.backward(s, b)
			}
			sums := columnsArgument{e.gradient(slot), e.partials, int32(b.spans()), int32(e.vectors)}
			nvidia.Launch(e.stream, "addColumns", e.vectors, &sums)
		})
	})
}

// backward takes a node's cotangent to its maps' gradients and to their inputs' cotangents.
func (e *engine) backward(s *node, b pullback) {
	e.launch([]string{"backward", "backwardBoth"}[b.orders-1], s, b.pass, b.orders)
	rows := b.orders * b.rows
	for i, d := range s.terms {
		pulled := s.matrix(e.pulled[i], rows)
		e.stream.Multiply(nvidia.Product{
			C: d.within(e.gradient(b.slot), 4, s), A: pulled.T(), B: d.input(b.pass, rows), Add: true, Arithmetic: d.arithmetic,
		})
		if d.from != e.input {
			e.stream.Multiply(nvidia.Product{C: d.columnsOf(d.from.cotangent, 4, rows), A: pulled, B: e.weightsOf(d, s), Arithmetic: d.arithmetic})
		}
	}
}

// launch runs one of a node's kernels on so many orders.
func (e *engine) launch(kernel string, s *node, p pass, orders int) {
	flag := func(on bool) int32 {
		if on {
			return 1
		}
		return 0
	}
	f := s.frames[p.frame()]
	argument := nodeArgument{
		products: f.products, result: f.result, cotangent: s.cotangent, halfResult: flag(s.half),
		times:   e.input.frames[p.frame()].result + pointer(4*p.orders*p.rows*e.input.width),
		weights: e.parts[network.Weights], vectors: s.vectors, partials: e.partials, stride: int32(e.vectors),
		rows: int32(p.rows), width: int32(s.width), orders: int32(orders), span: int32(p.span()),
		period: int32(s.period), live: int32(s.live),
	}
	for i, d := range s.terms {
		argument.held[i] = int32(min(orders, p.ordersOf(d.from)))
		argument.pulled[i], argument.halfPulled[i] = e.pulled[i], flag(d.arithmetic == nvidia.BFloat16)
	}
	nvidia.Launch(e.stream, kernel+string(s.activation), p.spans()*s.width/4, &argument)
}

func (s *node) matrix(data pointer, rows int) nvidia.Matrix {
	return nvidia.Matrix{Data: data, Rows: rows, Columns: s.width, Stride: s.width}
}

// columnsOf is the map's columns of a matrix of its source node, whose elements have so many bytes.
func (d dense) columnsOf(data pointer, bytes, rows int) nvidia.Matrix {
	return nvidia.Matrix{Data: data + pointer(bytes*d.column), Rows: rows, Columns: d.columns, Stride: d.from.width}
}

func (d dense) input(p pass, rows int) nvidia.Matrix {
	return d.columnsOf(d.from.frames[p.frame()].result, d.arithmetic.Bytes(), rows)
}

// within is the map's matrix in a part whose elements have so many bytes.
func (d dense) within(part pointer, bytes int, to *node) nvidia.Matrix {
	return nvidia.Matrix{Data: part + pointer(bytes*d.offset), Rows: to.width, Columns: d.columns, Stride: d.columns}
}

func (e *engine) weightsOf(d dense, to *node) nvidia.Matrix {
	if d.arithmetic == nvidia.BFloat16 {
		return d.within(e.halves, 2, to)
	}
	return d.within(e.parts[network.Weights], 4, to)
}
