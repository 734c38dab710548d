package cpu

import (
	"slices"

	"github.com/rmfbench/rmfbench/internal/kernel"
	"github.com/rmfbench/rmfbench/methods/network"
)

func (e *engine) Backward(slot network.Slot, cot, dcot []float64) {
	if e.kept.keep == network.KeepNothing || dcot != nil && e.kept.keep != network.KeepBoth {
		panic("cpu: Backward through what no Forward kept")
	}
	e.pass, e.slot = e.kept, slot
	if dcot == nil {
		e.pass.orders = 1
	}
	if e.pass.rows == 0 {
		return
	}
	threads := e.threadsFor(e.pass.rows)
	e.transpose(threads)
	e.part(gradient(slot))
	e.filled[slot] = true
	for order := range e.pass.orders {
		width := e.arch.Outputs
		grow(&e.seeds[order], e.pass.padded*roundUp(width, e.Lanes))
		e.scatter(e.seeds[order], [...][]float64{cot, dcot}[order], width, width)
		for _, d := range e.denses {
			if d.cotangent != nil {
				grow(&d.cotangent[order], d.words(e.pass.padded*roundUp(d.width, e.Lanes)))
			}
		}
	}
	for _, phase := range slices.Backward(e.phases) {
		e.runPhase(phase, threads, (*engine).backward)
	}
}

func gradient(slot network.Slot) network.Part { return network.FirstGradient + network.Part(slot) }

// words is the length of so many elements in the map's precision.
func (d *dense) words(elements int) int {
	if d.half {
		return elements / 2
	}
	return elements
}

// backward finds the cotangents of a panel of a stage, and from them those of
// its maps' results and the same columns of their gradients. With h̄ and ḣ̄ for
// the cotangents of the stage's value and tangent, those of a map's are
// h̄·slope + ḣ̄·curve and ḣ̄·slope.
func (e *engine) backward(w *scratch, t task) {
	s, rows := t.stage, e.pass.padded
	from, to := t.from*rows*e.Lanes, t.to*rows*e.Lanes
	var cot [orders][]float32
	for order := range e.pass.orders {
		if s == e.output {
			cot[order] = e.seeds[order][from:to]
			continue
		}
		d := s.consumer
		cot[order] = w.out[order][:to-from]
		e.Multiply(kernel.Product{
			C: kernel.Matrix{Data: cot[order], Rows: rows}, A: kernel.Matrix{Data: d.cotangent[order], Rows: rows},
			B: e.transposedOf(d, t), Depth: d.width, Half: d.half,
		})
	}

	for i, d := range s.terms {
		for order := range e.pass.orders {
			result := w.in[value][0][:to-from]
			if d.cotangent != nil && !d.half {
				result = d.cotangent[order][from:to]
			}
			if s == e.output {
				copy(result, cot[order])
			} else {
				e.Mul(result, cot[order], s.slope[i][from:to])
				if order+1 < e.pass.orders {
					e.MulAdd(result, cot[tangent], s.curve[i][from:to])
				}
			}
			input := d.in.kept[order].plain
			if d.half {
				paired := w.spare[:(to-from)/2]
				e.Round(d.cotangent[order][from/2:to/2], paired, result)
				input, result = d.in.kept[order].paired, paired
			}
			e.Multiply(kernel.Product{
				C: e.panelOf(gradient(e.slot), d, t), A: kernel.Matrix{Data: input, Rows: rows},
				B: kernel.Matrix{Data: result, Rows: rows}, Depth: rows, Transposed: true, Add: true, Half: d.half,
			})
		}
	}
}
