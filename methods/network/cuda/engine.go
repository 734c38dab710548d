package cuda

import (
	"fmt"
	"math"

	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/network/cuda/nvidia"
	"github.com/rmfbench/rmfbench/methods/network/optimiser"
)

const (
	// mostSpans is the most pieces that a block's rows are cut into, each summed by its own threads.
	mostSpans = 256
	// The inner products are summed in lanes, which the device folds into folds, and the host into one.
	lanes, folds = 1 << 16, 1 << 8
)

// An engine takes all its memory when it is made, so it cannot run out later.
type engine struct {
	layout
	arch       network.Architecture
	block      int
	arithmetic nvidia.Arithmetic
	scoring    bool // it has nothing that only training needs
	stream     *nvidia.Stream
	release    func()
	err        error

	optimiser *optimiser.Optimiser

	parts  [optimiser.Parts]pointer
	halves pointer // the weights in bfloat16, if the products take that
	filled [2]bool // which gradient slots may be other than zero
	kept   pass

	pulled             [3]pointer // the cotangents of one node's products
	partials           pointer
	laneSums, foldSums pointer // of float64

	// Pinned memory. Forward and Products wait for the device, so only seeds can be in flight.
	inputs, outputs, sums []float32
	seeds                 [2][]float32 // the output's cotangents, by slot
	inFlight              [2]bool
}

func plan(a network.Architecture, arithmetic nvidia.Arithmetic, scoring bool) *engine {
	e := &engine{layout: newLayout(a, arithmetic), arch: a, block: blockRows(a), arithmetic: arithmetic, scoring: scoring}
	e.optimiser = optimiser.New(e, a.Settings)
	return e
}

// blockRows takes the paper's batches whole, unless their activations would pass 4 GiB.
func blockRows(a network.Architecture) int {
	const most, least, budget, shared = 8192, 64, 4 << 30, 8
	perLayer := 2 + len(a.Describe().Layers[0].Gates)
	rows, perRow := most, int64(2*4*(perLayer*(a.Layers-1)+shared)*a.Width)
	for rows > least && int64(rows)*perRow > budget {
		rows /= 2
	}
	return rows
}

// inputWords is the size of an input of so many rows and orders: the matrix, dt and dr, and each row's t and r.
func (e *engine) inputWords(rows, orders int) int { return orders*rows*e.input.width + 2 + 2*rows }

// allocate takes the device's memory from take, in float32 words.
func (e *engine) allocate(take func(words int) pointer) {
	matrix := func(width int) pointer { return take(2 * e.block * width) }
	widest, terms := max(e.side(), e.output.width), len(e.nodes[len(e.nodes)-2].terms)
	e.parts[network.Weights] = take(e.size)
	if e.arithmetic == nvidia.BFloat16 {
		e.halves = take(e.size / 2)
	}
	// A layer's products are made before its result overwrites the last layer's.
	shared := frame{result: matrix(widest)}
	for i := range terms {
		shared.products[i] = matrix(widest)
	}
	e.input.frames[passing].result = take(e.inputWords(e.block, 2))
	for _, s := range e.nodes {
		if s.frames[passing] = shared; s.terms == nil {
			s.frames[passing] = frame{result: matrix(s.width)}
		}
	}
	if e.scoring {
		return
	}

	for part := network.Averaged; part <= network.SecondGradient; part++ {
		e.parts[part] = take(e.size)
	}
	for part := optimiser.X; part < optimiser.Parts; part++ {
		e.parts[part] = take(e.side() * e.side())
	}
	e.input.frames[kept].result = take(e.inputWords(e.block, 2))
	cotangent := matrix(widest)
	for _, s := range e.nodes {
		s.frames[kept].result = matrix(s.width)
		for i := range s.terms {
			s.frames[kept].products[i] = matrix(s.width)
		}
		if s.cotangent = cotangent; s.terms == nil {
			s.cotangent = matrix(s.width)
		}
	}
	for i := range terms {
		e.pulled[i] = matrix(widest)
	}
	e.partials = take(mostSpans * e.vectors)
	e.laneSums, e.foldSums = take(2*3*lanes), take(2*3*folds)
}

// bytes is the device memory that the engine asks for. It leaves the engine unusable.
func (e *engine) bytes() int64 {
	total := int64(nvidia.WorkspaceBytes)
	e.allocate(func(words int) pointer {
		total += 4 * int64(words)
		return 0
	})
	return total
}

// open puts a planned engine on a device.
func (e *engine) open(device *nvidia.Device) (err error) {
	if e.stream, err = device.NewStream(); err != nil {
		return err
	}
	s := e.stream
	if err = s.Do(func() {
		e.allocate(s.Allocate)
		for _, part := range e.parts[:optimiser.X] {
			if part != 0 {
				s.Clear(part, e.size)
			}
		}
		if e.halves != 0 {
			s.Clear(e.halves, e.size/2)
		}
		outputs := 2 * e.block * e.output.width
		e.inputs, e.outputs = s.Pin(e.inputWords(e.block, 2)), s.Pin(outputs)
		if !e.scoring {
			e.seeds, e.sums = [2][]float32{s.Pin(outputs), s.Pin(outputs)}, s.Pin(2*3*folds)
		}
	}); err != nil {
		s.Close()
	}
	return err
}

// do runs work on the stream, unless the device has failed.
func (e *engine) do(work func()) {
	if e.err != nil {
		return
	}
	if err := e.stream.Do(work); err != nil {
		e.err = fmt.Errorf("the GPU failed: %w", err)
	}
}

func (e *engine) Err() error { return e.err }

// spoil replaces what a failed device was to deliver by NaN.
func (e *engine) spoil(numbers []float32) {
	for i := 0; e.err != nil && i < len(numbers); i++ {
		numbers[i] = float32(math.NaN())
	}
}

func (e *engine) wait() {
	e.stream.Wait()
	e.inFlight = [2]bool{}
}

func (e *engine) mustTrain() {
	if e.scoring {
		panic("cuda: an engine for scoring holds only the weights")
	}
}

func (e *engine) Block() int { return e.block }

func (e *engine) Close() {
	e.stream.Close()
	if e.release != nil {
		e.release()
	}
	*e = engine{stream: e.stream} // the pinned memory is gone
}
