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
	e.schedule()
	e.transpose()
	e.part(gradient(slot))
	e.filled[slot] = true
	for order := range e.pass.orders {
		width := e.arch.Outputs
		grow(&e.seeds[order], e.pass.padded*roundUp(width, e.Lanes))
		e.scatter(e.seeds[order], [...][]float64{cot, dcot}[order], width, width)
		for _, d := range e.denses {
			size := d.words(e.pass.padded * roundUp(d.width, e.Lanes))
			if grow(&d.cotangent[order].plain, size); d.half {
				grow(&d.cotangent[order].paired, size)
			}
		}
	}
	if !e.pass.byRows {
		for _, phase := range slices.Backward(e.phases) {
			e.runPanels(phase, func(e *engine, w *scratch, t task) {
				e.backward(w, t)
				e.accumulate(w, t)
			})
		}
		return
	}
	e.runRows(func(e *engine, w *scratch, t task) {
		for _, phase := range slices.Backward(e.phases) {
			e.alone(phase, w, t, (*engine).backward)
		}
	})
	// A gradient is a sum over all the rows, so here threads share out the panels of all the nodes.
	e.tasks = e.tasks[:0]
	for _, phase := range e.phases {
		for _, s := range phase {
			e.addPanels(s, s.width, 1)
		}
	}
	e.run(e.pass.threads, (*engine).accumulate)
}

func gradient(slot network.Slot) network.Part { return network.FirstGradient + network.Part(slot) }

// words is the length of so many elements in the map's precision.
func (d *dense) words(elements int) int {
	if d.half {
		return elements / 2
	}
	return elements
}

// backward finds the cotangents of some rows of a panel of a node, and from them those
// of its maps' results. With h̄ and ḣ̄ for the cotangents of the node's value and
// tangent, those of a map's are h̄·slope + ḣ̄·curve and ḣ̄·slope.
func (e *engine) backward(w *scratch, t task) {
	s, rows := t.node, e.pass.padded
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
			C: kernel.Matrix{Data: cot[order], Rows: rows}, A: kernel.Matrix{Data: d.cotangent[order].plain, Rows: rows},
			B: e.transposedOf(d, t), Depth: d.width, Top: t.top, Bottom: t.bottom, Half: d.half,
		})
	}
	for i, d := range s.terms {
		for order := range e.pass.orders {
			for p := e.pieces(t); p.more(); p.next() {
				stored, lo, hi := &d.cotangent[order], from+p.from, from+p.to
				result := w.spare[:hi-lo]
				if !d.half {
					result = stored.plain[lo:hi]
				}
				if s == e.output {
					copy(result, cot[order][p.from:])
				} else {
					e.Mul(result, cot[order][p.from:p.to], s.slope[i][lo:hi])
					if order+1 < e.pass.orders {
						e.MulAdd(result, cot[tangent][p.from:p.to], s.curve[i][lo:hi])
					}
				}
				if d.half {
					e.Round(stored.plain[lo/2:hi/2], stored.paired[lo/2:hi/2], result)
				}
			}
		}
	}
}

// accumulate adds to a panel of the gradients of a node's maps.
func (e *engine) accumulate(_ *scratch, t task) {
	rows := e.pass.padded
	for _, d := range t.node.terms {
		for order := range e.pass.orders {
			input, cotangent := d.in.kept[order].plain, d.cotangent[order].plain
			if d.half {
				input, cotangent = d.in.kept[order].paired, d.cotangent[order].paired
			}
			e.Multiply(kernel.Product{
				C: e.panelOf(gradient(e.slot), d, t), A: kernel.Matrix{Data: input, Rows: rows},
				B: kernel.Matrix{Data: cotangent[d.words(t.from*rows*e.Lanes):], Rows: rows}, Depth: rows, Transposed: true, Add: true, Half: d.half,
			})
		}
	}
}
