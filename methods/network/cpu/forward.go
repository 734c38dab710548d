package cpu

import (
	"github.com/rmfbench/rmfbench/internal/kernel"
	"github.com/rmfbench/rmfbench/methods/network"
)

func (e *engine) Forward(out, dout []float64, in network.Input, keep network.Keep) {
	if in.Rows > e.block {
		panic("cpu: more rows than Block")
	}
	e.pass = pass{rows: in.Rows, padded: roundUp(in.Rows, kernel.RowUnit), orders: 1, keep: keep}
	if dout != nil || keep == network.KeepBoth {
		e.pass.orders = orders
	}
	if keep != network.KeepNothing {
		e.kept = e.pass
	}
	e.propagate(out, dout, &in)
}

// Derivatives keeps the activations' slopes, so that each direction costs its tangent alone.
func (e *engine) Derivatives(out, dout []float64, in network.Input) {
	e.Forward(out, nil, in, network.KeepValue)
	e.pass.first, e.pass.orders, in.DR, in.DT = tangent, orders, 0, 0
	for inputs := in.Rows * e.arch.Inputs; len(in.DX) > 0; in.DX, dout = in.DX[inputs:], dout[in.Rows*e.arch.Outputs:] {
		e.propagate(nil, dout, &in)
	}
}

// propagate takes the current pass through the network.
func (e *engine) propagate(out, dout []float64, in *network.Input) {
	if in.Rows == 0 {
		return
	}
	threads := e.threadsFor(in.Rows)
	e.part(network.Weights)
	e.pack(threads)
	e.load(in)
	for _, phase := range e.phases {
		for _, s := range phase {
			s.still = s.time != nil && s.time.still
			e.reserve(s)
		}
		e.runPhase(phase, threads, (*engine).forward)
	}
	for order, dst := range [...][]float64{out, dout} {
		if dst != nil {
			e.gather(dst, e.output.now[order].plain)
		}
	}
}

// keeps says whether Backward will need an order of the current pass.
func (p *pass) keeps(order int) bool {
	return p.keep == network.KeepBoth || p.keep == network.KeepValue && order == value
}

// ordersOf is how many orders of a stage the current pass computes.
func (e *engine) ordersOf(s *stage) int {
	if s.still {
		return 1
	}
	return e.pass.orders
}

// reserve chooses and grows the buffers that the current pass writes for a stage.
func (e *engine) reserve(s *stage) {
	size := e.pass.padded * roundUp(s.columns(), e.Lanes)
	for order := range e.pass.orders {
		keeps := e.pass.keeps(order) && s != e.output
		to := &s.passing[order]
		if keeps {
			to = &s.kept[order]
			partials := [...]*kernel.Terms{&s.slope, &s.curve}[order]
			for i := range s.terms {
				grow(&partials[i], size)
			}
		}
		s.now[order] = to
		switch {
		case !s.rounded():
			grow(&to.plain, size)
		case keeps:
			grow(&to.paired, size/2)
			fallthrough
		default:
			grow(&to.plain, size/2)
		}
	}
}

// rounded says whether the stage's results are stored in bfloat16.
func (s *stage) rounded() bool { return s.consumer != nil && s.consumer.half }

// forward computes a panel of a stage.
func (e *engine) forward(w *scratch, t task) {
	s, rows := t.stage, e.pass.padded
	from, to := t.from*rows*e.Lanes, t.to*rows*e.Lanes
	var in [orders]kernel.Terms
	for i, d := range s.terms {
		weights := e.weightsOf(d, t)
		for order := e.pass.first; order < e.ordersOf(d.in); order++ {
			in[order][i] = w.in[order][i][:to-from]
			if s == e.output {
				in[order][i] = s.now[order].plain[from:to]
			}
			e.Multiply(kernel.Product{
				C: kernel.Matrix{Data: in[order][i], Rows: rows}, A: kernel.Matrix{Data: d.in.now[order].plain, Rows: rows},
				B: weights, Depth: d.in.width + d.in.extra, Half: d.half,
			})
		}
	}
	if s == e.output {
		return
	}

	slope := in[value]
	if e.pass.keeps(value) {
		slope = cut(&s.slope, len(s.terms), from, to)
	}
	if e.pass.keeps(tangent) {
		s.activation.Curve(cut(&s.curve, len(s.terms), from, to), in[value], in[tangent])
	}
	for order := e.pass.first; order < e.ordersOf(s); order++ {
		result := w.out[value]
		if !s.rounded() {
			result = s.now[order].plain[from:]
		}
		if panel := result[:to-from]; order == value {
			s.activation.Apply(panel, slope, in[value])
		} else {
			e.Mul(panel, slope[0], in[tangent][0])
			for i, along := range in[tangent][1:] {
				if along != nil {
					e.MulAdd(panel, slope[1+i], along)
				}
			}
		}
		end := to
		if t.to*e.Lanes >= s.width {
			e.extend(result, s, order, t.from*e.Lanes)
			end = rows * roundUp(s.columns(), e.Lanes)
		}
		if s.rounded() {
			paired := w.spare
			if e.pass.keeps(order) {
				paired = s.now[order].paired[from/2:]
			}
			e.Round(s.now[order].plain[from/2:end/2], paired[:(end-from)/2], result[:end-from])
		}
	}
}

func cut(terms *kernel.Terms, n, from, to int) (panel kernel.Terms) {
	for i := range n {
		panel[i] = terms[i][from:to]
	}
	return panel
}

// extend writes the columns after a stage's own, in a matrix that starts at its column first.
func (e *engine) extend(matrix []float32, s *stage, order, first int) {
	rows, lanes := e.pass.padded, e.Lanes
	for i := range s.columns() - s.width {
		column := matrix[e.Index(rows, 0, s.width+i-first):]
		source := e.columns[tangent][0] // zeros
		if i < s.extra {
			source = e.columns[order][i]
		}
		for row, x := range source[:rows] {
			column[row*lanes] = x
		}
	}
}
