package cpu

import (
	"github.com/rmfbench/rmfbench/internal/kernel"
	"github.com/rmfbench/rmfbench/methods/network"
)

// part returns a vector of the state, which takes memory only once it is used.
func (e *engine) part(p network.Part) []float32 {
	grow(&e.parts[p], e.size)
	return e.parts[p][:e.size]
}

func (e *engine) Get(part network.Part, dst []float64) {
	if e.parts[part] == nil {
		clear(dst)
		return
	}
	e.eachRow(e.parts[part], dst, func(placed []float32, stride int, row []float64) {
		for j := range row {
			row[j] = float64(placed[j*stride])
		}
	})
}

func (e *engine) Set(part network.Part, src []float64) {
	// A non-finite step reaches the padding too.
	clear(e.parts[part])
	e.eachRow(e.part(part), src, func(placed []float32, stride int, row []float64) {
		for j, x := range row {
			placed[j*stride] = float32(x)
		}
	})
	if part == network.Weights {
		e.packed, e.transposed = false, false
	}
	if part >= network.FirstGradient {
		e.filled[part-network.FirstGradient] = true
	}
}

// eachRow pairs each stretch of the flat parameters with its place in a part.
func (e *engine) eachRow(part []float32, flat []float64, do func(placed []float32, stride int, row []float64)) {
	for _, d := range e.denses {
		for _, s := range d.spans {
			tensor, rows := s.Of(flat), s.Size/d.width
			for column := 0; s.transposed && column < d.width; column++ {
				do(part[d.offset+e.Index(d.rows, s.row, column):], e.Lanes, tensor[column*rows:][:rows])
			}
			for row := 0; !s.transposed && row < rows; row++ {
				for first := 0; first < d.width; first += e.Lanes {
					do(part[d.offset+e.Index(d.rows, s.row+row, first):], 1, tensor[row*d.width+first:][:min(e.Lanes, d.width-first)])
				}
			}
		}
	}
}

// panelOf returns a task's strips of a map, in a part.
func (e *engine) panelOf(part network.Part, d *dense, t task) kernel.Matrix {
	strip := d.rows * e.Lanes
	return kernel.Matrix{Data: e.parts[part][d.offset+t.from*strip : d.offset+t.to*strip], Rows: d.rows}
}

// weightsOf is panelOf for the weights in the map's precision.
func (e *engine) weightsOf(d *dense, t task) kernel.Matrix {
	if !d.half {
		return e.panelOf(network.Weights, d, t)
	}
	strip := d.rows * e.Lanes / 2
	return kernel.Matrix{Data: d.packed[t.from*strip : t.to*strip], Rows: d.rows}
}

// transposedOf is weightsOf for the transpose.
func (e *engine) transposedOf(d *dense, t task) kernel.Matrix {
	rows := roundUp(d.width, e.Lanes)
	strip := d.words(rows * e.Lanes)
	return kernel.Matrix{Data: d.transposed[t.from*strip : t.to*strip], Rows: rows}
}

// pack brings the bfloat16 weights up to date.
func (e *engine) pack() {
	if e.packed {
		return
	}
	e.packed, e.tasks = true, e.tasks[:0]
	for _, d := range e.denses {
		if d.half {
			grow(&d.packed, d.rows*roundUp(d.width, e.Lanes)/2)
			e.eachStrip(d, d.width)
		}
	}
	e.run(e.pass.threads, func(e *engine, w *scratch, t task) {
		packed := e.weightsOf(t.dense, t).Data
		e.Round(w.spare[:len(packed)], packed, e.panelOf(network.Weights, t.dense, t).Data)
	})
}

// transpose brings the transposed weights up to date.
func (e *engine) transpose() {
	if e.transposed {
		return
	}
	e.transposed, e.tasks = true, e.tasks[:0]
	for _, d := range e.denses {
		if d.in.hidden() {
			grow(&d.transposed, d.words(roundUp(d.in.width, e.Lanes)*roundUp(d.width, e.Lanes)))
			e.eachStrip(d, d.in.width)
		}
	}
	e.run(e.pass.threads, func(e *engine, w *scratch, t task) {
		d, first := t.dense, t.from*e.Lanes
		weights := e.panelOf(network.Weights, d, task{to: e.strips(d.width)})
		result := e.transposedOf(d, t).Data
		strip := result
		if d.half {
			strip = w.out[value][:2*len(result)]
		}
		e.Transpose(strip, weights, first, min(e.Lanes, d.in.width-first))
		if d.half {
			e.Round(w.spare[:len(result)], result, strip)
		}
	})
}

// eachStrip adds a task for each strip of so many columns.
func (e *engine) eachStrip(d *dense, columns int) {
	for strip := range e.strips(columns) {
		e.tasks = append(e.tasks, task{dense: d, from: strip, to: strip + 1})
	}
}
