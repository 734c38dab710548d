package cpu

import "github.com/rmfbench/rmfbench/methods/network"

// load fills the input nodes and the extra columns. The rows that pad a block
// are zero throughout, so they add nothing to a gradient.
func (e *engine) load(in *network.Input) {
	rows := e.pass.rows
	for row := range rows {
		e.extras[value][row] = [...]float32{1, float32(in.T[row]), float32(in.R[row]), 0}
		e.extras[tangent][row] = [...]float32{0, float32(in.DT), float32(in.DR), 0}
	}
	for _, extras := range e.extras {
		clear(extras[rows:e.pass.padded])
	}

	e.reserve(e.input)
	for order := e.pass.first; order < e.pass.orders; order++ {
		matrix := e.input.now[order].plain
		e.scatter(matrix, [...][]float64{in.X, in.DX}[order], e.arch.Inputs, e.input.columns())
		e.extend(matrix, e.input, order, task{bottom: e.pass.padded})
	}
	if e.arch.Labels > 0 {
		for row, label := range in.Labels[:rows] {
			if label < 0 || label > e.arch.Labels {
				panic("cpu: label out of range")
			}
			e.input.now[value].plain[e.Index(e.pass.padded, row, e.arch.Inputs+label)] = 1
		}
	}

	for i, s := range e.times {
		s.still = [...]float64{in.DT, in.DR}[i] == 0 && e.pass.keep != network.KeepBoth
		e.reserve(s)
		for order := range e.ordersOf(s) {
			matrix := s.now[order].plain
			for row, extras := range e.extras[order][:e.pass.padded] {
				matrix[row*e.Lanes] = extras[1+i]
			}
			e.extend(matrix, s, order, task{bottom: e.pass.padded})
		}
	}
}

// scatter clears a matrix of so many columns, and copies in the current pass's
// rows of src, which are width long. A nil src is zeros.
func (e *engine) scatter(matrix []float32, src []float64, width, columns int) {
	lanes, padded := e.Lanes, e.pass.padded
	clear(matrix[:padded*roundUp(columns, lanes)])
	if src == nil {
		return
	}
	for first := 0; first < width; first += lanes {
		strip, n := matrix[first*padded:], min(lanes, width-first)
		for row := range e.pass.rows {
			to := strip[row*lanes:][:n]
			for j, x := range src[row*width+first:][:n] {
				to[j] = float32(x)
			}
		}
	}
}

// gather copies the current pass's rows of the output matrix to dst.
func (e *engine) gather(dst []float64, matrix []float32) {
	lanes, width := e.Lanes, e.arch.Outputs
	for first := 0; first < width; first += lanes {
		strip, n := matrix[first*e.pass.padded:], min(lanes, width-first)
		for row := range e.pass.rows {
			to := dst[row*width+first:][:n]
			for j, x := range strip[row*lanes:][:n] {
				to[j] = float64(x)
			}
		}
	}
}
