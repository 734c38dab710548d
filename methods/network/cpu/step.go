package cpu

import (
	"math"
	"slices"

	"github.com/rmfbench/rmfbench/internal/kernel"
	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/network/optimiser"
)

// chunk is how many parameters one task takes. It fixes the order of Products' sums.
const chunk = 1 << 14

// addChunks cuts a range of the parameters into tasks.
func (e *engine) addChunks(from, to int) {
	for ; from < to; from += chunk {
		e.tasks = append(e.tasks, task{from: from, to: min(from+chunk, to)})
	}
}

func (e *engine) Products() (total network.Products) {
	e.tasks = e.tasks[:0]
	e.addChunks(0, e.size)
	e.sums = slices.Grow(e.sums[:0], len(e.tasks))[:len(e.tasks)]
	e.run(e.threadsFor(e.block*e.size), func(e *engine, _ *scratch, t task) {
		dot := func(a, b network.Slot) float64 {
			if !e.filled[a] || !e.filled[b] {
				return 0
			}
			return e.Dot(e.parts[gradient(a)][t.from:t.to], e.parts[gradient(b)][t.from:t.to])
		}
		const first, second = network.First, network.Second
		e.sums[t.from/chunk] = network.Products{First: dot(first, first), Cross: dot(first, second), Second: dot(second, second)}
	})
	for _, sum := range e.sums {
		total.First += sum.First
		total.Cross += sum.Cross
		total.Second += sum.Second
	}
	return total
}

func (e *engine) Step(u network.Update) {
	for part := range network.SecondGradient {
		e.part(part)
	}
	if u.Optimiser == network.Muon {
		for part := optimiser.X; part < optimiser.Parts; part++ {
			grow(&e.parts[part], e.side()*e.side())
		}
	}
	e.optimiser.Step(u, e.filled[network.Second])
	e.filled, e.packed, e.transposed = [2]bool{}, false, false
}

// algebra holds the arguments of the optimiser's latest call, for its tasks to read.
type algebra struct {
	optimiser  *optimiser.Optimiser
	operations []optimiser.Operation
	to, x, y   network.Part
}

// side is the rows of Muon's matrices, and their columns with the padding.
func (e *engine) side() int { return roundUp(e.arch.Width, e.Lanes) }

func (e *engine) Each(region optimiser.Region, operations []optimiser.Operation) {
	e.operations, e.tasks = operations, e.tasks[:0]
	rest := 0 // where the parameters after the last strip of a hidden matrix begin
	for i, d := range e.matrices {
		for strip := 0; strip < e.strips(d.width) && (region == optimiser.Rest || int(region) == i); strip++ {
			from := d.offset + strip*d.rows*e.Lanes
			to := from + d.in.width*e.Lanes
			if region == optimiser.Rest {
				e.addChunks(rest, from)
				rest = to
			} else {
				e.tasks = append(e.tasks, task{from: from, to: to, shift: strip*e.side()*e.Lanes - from})
			}
		}
	}
	work := e.side() * e.side() * e.side() // a matrix stays with the threads of its products
	if region < 0 {
		e.addChunks(rest, e.size)
		work = e.block * e.size
	}
	e.run(e.threadsFor(work), (*engine).operate)
}

// operate takes a range through all the operations, a little at a time, so that it stays in the L1 cache.
func (e *engine) operate(_ *scratch, t task) {
	const cached = 1 << 10
	formulas := [...]kernel.Formula{optimiser.Sum: e.Sum, optimiser.Square: e.Square, optimiser.Ratio: e.Ratio}
	for from := t.from; from < t.to; from += cached {
		of := func(part network.Part) []float32 {
			start := from
			if part >= optimiser.X {
				start += t.shift
			}
			return e.parts[part][start:][:min(cached, t.to-from)]
		}
		for _, o := range e.operations {
			if o.Formula == optimiser.Zero {
				clear(of(o.To))
			} else {
				formulas[o.Formula](of(o.To), of(o.X), of(o.Y), float32(o.A), float32(o.B))
			}
		}
	}
}

func (e *engine) Norm(of network.Part) float64 { return math.Sqrt(e.Dot(e.parts[of], e.parts[of])) }

// eachPanel runs a task on every panel of a product of Muon's matrices.
func (e *engine) eachPanel(to, x, y network.Part, do job) {
	threads := e.threadsFor(e.side() * e.side() * e.side())
	e.to, e.x, e.y, e.tasks = to, x, y, e.tasks[:0]
	e.addPanels(nil, e.arch.Width, threads)
	slices.Reverse(e.tasks) // Gram's longest first
	e.run(threads, do)
}

// product is a task's panel of the product in hand.
func (e *engine) product(t task) kernel.Product {
	side := e.side()
	from, to := t.from*side*e.Lanes, t.to*side*e.Lanes
	return kernel.Product{
		C: kernel.Matrix{Data: e.parts[e.to][from:to], Rows: side}, A: kernel.Matrix{Data: e.parts[e.x], Rows: side},
		B: kernel.Matrix{Data: e.parts[e.y][from:to], Rows: side}, Depth: e.arch.Width,
	}
}

func (e *engine) MatMul(to, x, y network.Part) {
	e.eachPanel(to, x, y, func(e *engine, _ *scratch, t task) { e.Multiply(e.product(t)) })
}

// Gram computes each panel down to the diagonal, and mirrors it.
func (e *engine) Gram(to, x network.Part) {
	e.eachPanel(to, x, x, func(e *engine, _ *scratch, t task) {
		p, lanes := e.product(t), e.Lanes
		p.Transposed, p.Bottom = true, t.to*lanes
		e.Multiply(p)
		for strip := range t.from {
			mirror := e.parts[e.to][e.Index(p.C.Rows, t.from*lanes, strip*lanes):]
			e.Transpose(mirror[:(t.to-t.from)*lanes*lanes], p.C, strip*lanes, lanes)
		}
	})
}
