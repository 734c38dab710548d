package graph

import "gorgonia.org/gorgonia"

// A dual is a matrix and its derivative along one direction. gorgonia has no
// forward mode, so each operation here adds its own tangent rule to the graph.
// A nil tangent is zero and costs nothing.
type dual struct{ value, tangent *gorgonia.Node }

// must unwraps a graph operation, which fails only on mismatched shapes: a bug.
var must = gorgonia.Must

// sum and product act on elements, and take nil for zero.
func sum(a, b *gorgonia.Node) *gorgonia.Node {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return must(gorgonia.Add(a, b))
}

func product(a, b *gorgonia.Node) *gorgonia.Node {
	if a == nil || b == nil {
		return nil
	}
	return must(gorgonia.HadamardProd(a, b))
}

// linear applies a linear map, which is its own derivative.
func (a dual) linear(f func(*gorgonia.Node) (*gorgonia.Node, error)) dual {
	result := dual{value: must(f(a.value))}
	if a.tangent != nil {
		result.tangent = must(f(a.tangent))
	}
	return result
}

// mappedBy is the matrix product w·a.
func (a dual) mappedBy(w *gorgonia.Node) dual {
	return a.linear(func(n *gorgonia.Node) (*gorgonia.Node, error) { return gorgonia.Mul(w, n) })
}

func (a dual) plus(b dual) dual { return dual{sum(a.value, b.value), sum(a.tangent, b.tangent)} }

func (a dual) minus(b dual) dual { return a.plus(b.linear(gorgonia.Neg)) }

func (a dual) times(b dual) dual {
	return dual{product(a.value, b.value), sum(product(a.tangent, b.value), product(a.value, b.tangent))}
}

// sigmoid has σ′ = σ − σ². gorgonia rounds σ to 1 above 19, an error under 6e-9.
func (a dual) sigmoid() dual {
	s := must(gorgonia.Sigmoid(a.value))
	if a.tangent == nil {
		return dual{value: s}
	}
	return dual{s, product(must(gorgonia.Sub(s, must(gorgonia.Square(s)))), a.tangent)}
}

// softplus has the derivative σ. gorgonia takes it for the identity above 16, an error under 2e-7.
func (a dual) softplus() dual {
	result := dual{value: must(gorgonia.Softplus(a.value))}
	if a.tangent != nil {
		result.tangent = product(must(gorgonia.Sigmoid(a.value)), a.tangent)
	}
	return result
}
