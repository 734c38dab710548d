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
	e.schedule()
	e.part(network.Weights)
	e.pack()
	e.load(in)
	for _, phase := range e.phases {
		for _, s := range phase {
			s.still = s.time != nil && s.time.still
			e.reserve(s)
		}
	}
	if e.pass.byRows {
		e.runRows(func(e *engine, w *scratch, t task) {
			for _, phase := range e.phases {
				e.alone(phase, w, t, (*engine).forward)
			}
		})
	} else {
		for _, phase := range e.phases {
			e.runPanels(phase, (*engine).forward)
		}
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

// ordersOf is how many orders of a node the current pass computes.
func (e *engine) ordersOf(s *node) int {
	if s.still {
		return 1
	}
	return e.pass.orders
}

// reserve chooses and grows the buffers that the current pass writes for a node.
func (e *engine) reserve(s *node) {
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

// rounded says whether the node's results are stored in bfloat16.
func (s *node) rounded() bool { return s.consumer != nil && s.consumer.half }

// forward computes some rows of a panel of a node.
func (e *engine) forward(w *scratch, t task) {
	s, rows := t.node, e.pass.padded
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
				B: weights, Depth: d.in.width + d.in.extra, Top: t.top, Bottom: t.bottom, Half: d.half,
			})
		}
	}
	if s == e.output {
		return
	}
	for order := e.pass.first; order < e.ordersOf(s); order++ {
		result := w.out[value]
		if !s.rounded() {
			result = s.now[order].plain[from:]
		}
		for p := e.pieces(t); p.more(); p.next() {
			e.activate(s, order, result[p.from:p.to], &in, from, p)
		}
		whole := t
		if t.to*e.Lanes >= s.width {
			e.extend(result, s, order, t)
			whole.to = e.strips(s.columns())
		}
		for p := e.pieces(whole); s.rounded() && p.more(); p.next() {
			paired := w.spare
			if e.pass.keeps(order) {
				paired = s.now[order].paired[from/2:]
			}
			e.Round(s.now[order].plain[from/2:][p.from/2:p.to/2], paired[p.from/2:p.to/2], result[p.from:p.to])
		}
	}
}

// activate computes one order of a piece of the panel that starts at origin. Slopes
// that are not kept overwrite the values of the terms, where the tangent finds them.
func (e *engine) activate(s *node, order int, result []float32, in *[orders]kernel.Terms, origin int, p piece) {
	values, along := cut(&in[value], p.from, p.to), cut(&in[tangent], p.from, p.to)
	slope := values
	if e.pass.keeps(value) {
		slope = cut(&s.slope, origin+p.from, origin+p.to)
	}
	if order == value {
		if e.pass.keeps(tangent) {
			s.activation.Curve(cut(&s.curve, origin+p.from, origin+p.to), values, along)
		}
		s.activation.Apply(result, slope, values)
		return
	}
	e.Mul(result, slope[0], along[0])
	for i := 1; i < len(along); i++ {
		if along[i] != nil {
			e.MulAdd(result, slope[i], along[i])
		}
	}
}

func cut(terms *kernel.Terms, from, to int) (piece kernel.Terms) {
	for i, term := range terms {
		if term != nil {
			piece[i] = term[from:to]
		}
	}
	return piece
}

// extend writes a task's rows of the columns after a node's own, in a matrix that starts at the task's first strip.
func (e *engine) extend(matrix []float32, s *node, order int, t task) {
	lanes, extras := e.Lanes, e.extras[order][t.top:t.bottom]
	for i := range s.columns() - s.width {
		column := matrix[e.Index(e.pass.padded, t.top, s.width+i-t.from*lanes):]
		switch {
		case s.width%kernel.RowUnit == 0 && s.extra == 3: // the usual case, a row at a time
			for row := range extras {
				*(*[kernel.RowUnit]float32)(column[row*lanes:]) = extras[row]
			}
			return
		case i < s.extra:
			for row := range extras {
				column[row*lanes] = extras[row][i]
			}
		default:
			for row := range extras {
				column[row*lanes] = 0
			}
		}
	}
}
