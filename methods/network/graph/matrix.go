package graph

import (
	"gonum.org/v1/gonum/mat"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/rmfbench/rmfbench/methods/network"
)

// A matrix is storage that gonum and gorgonia both see. It is padded with zeros
// to at least 2×2, because gorgonia treats thinner matrices as vectors or scalars
// in some operations and not in others. Copy moves only what two matrices have
// in common, and so adds or drops the padding.
type matrix struct {
	*mat.Dense
	tensor *tensor.Dense
}

func newMatrix(rows, columns int) matrix {
	rows, columns = max(rows, 2), max(columns, 2)
	data := make([]float64, rows*columns)
	return matrix{mat.NewDense(rows, columns, data), tensor.New(tensor.WithShape(rows, columns), tensor.WithBacking(data))}
}

// node makes the matrix an input of a graph.
func (m matrix) node(g *gorgonia.ExprGraph, name string) *gorgonia.Node {
	return gorgonia.NewMatrix(g, tensor.Float64, gorgonia.WithName(name), gorgonia.WithShape(m.Dims()), gorgonia.WithValue(m.tensor))
}

// setSamples turns the rows of a dense slice into columns. Nil gives zeros.
func (m matrix) setSamples(samples int, data []float64) {
	m.Zero()
	if data != nil {
		m.Copy(mat.NewDense(samples, len(data)/samples, data).T())
	}
}

// fill sets the first row to one number.
func (m matrix) fill(v float64) {
	row := m.RawRowView(0)
	for i := range row {
		row[i] = v
	}
}

// dense views a result of the graph.
func dense(v gorgonia.Value) *mat.Dense {
	return mat.NewDense(v.Shape()[0], v.Shape()[1], v.Data().([]float64))
}

// span views a tensor's share of a flat vector. A vector is a column.
func span(t network.Tensor, flat []float64) *mat.Dense {
	return mat.NewDense(t.Shape[0], t.Size/t.Shape[0], t.Of(flat))
}
