package geometry

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// A Factor is one manifold of a product. Its coordinates are [From, To) of the product's.
type Factor struct {
	Manifold
	From, To int
}

// Of returns the factor's part of a point or tangent of the product.
func (f Factor) Of(x []float64) []float64 { return x[f.From:f.To] }

// Factors lists a product's factors in order. Any other manifold is its own only factor.
func Factors(m Manifold) []Factor {
	if p, ok := m.(*product); ok {
		return slices.Clone(p.factors)
	}
	return []Factor{{m, 0, m.Ambient()}}
}

// Product returns the product of one or more manifolds: its coordinates are theirs
// in order, its squared distance is the sum of theirs, and their priors are independent.
// Products among them are opened and neighbouring tori are joined, so that the
// product of two circles is the torus. A single factor is returned as it is.
func Product(manifolds ...Manifold) Manifold {
	p := new(product)
	for _, m := range manifolds {
		for _, f := range Factors(m) {
			p.add(f.Manifold)
		}
	}
	if len(p.factors) == 1 {
		return p.factors[0].Manifold
	}
	return p
}

type product struct {
	factors                []Factor
	ambient, dim, features int
}

func (p *product) add(m Manifold) {
	from := p.ambient
	p.ambient, p.dim, p.features = from+m.Ambient(), p.dim+m.Dim(), p.features+m.Features()
	if last := len(p.factors) - 1; last >= 0 && isTorus(m) && isTorus(p.factors[last].Manifold) {
		from, p.factors = p.factors[last].From, p.factors[:last]
		m = NewTorus(p.ambient - from)
	}
	p.factors = append(p.factors, Factor{m, from, p.ambient})
}

func isTorus(m Manifold) bool {
	_, ok := m.(Torus)
	return ok
}

func (p *product) Name() string {
	names := make([]string, len(p.factors))
	for i, f := range p.factors {
		names[i] = fmt.Sprintf("%s:%d", f.Name(), f.Ambient())
	}
	return strings.Join(names, ",")
}

func (p *product) Ambient() int  { return p.ambient }
func (p *product) Dim() int      { return p.dim }
func (p *product) Features() int { return p.features }

func (p *product) Inner(x, a, b []float64) (sum float64) {
	for _, f := range p.factors {
		sum += f.Inner(f.Of(x), f.Of(a), f.Of(b))
	}
	return sum
}

func (p *product) Exp(dst, x, v []float64) {
	for _, f := range p.factors {
		f.Exp(f.Of(dst), f.Of(x), f.Of(v))
	}
}

func (p *product) Transport(dst, transported, x, v, w []float64) {
	for _, f := range p.factors {
		f.Transport(f.Of(dst), f.Of(transported), f.Of(x), f.Of(v), f.Of(w))
	}
}

func (p *product) Log(dst, x, y []float64) {
	for _, f := range p.factors {
		f.Log(f.Of(dst), f.Of(x), f.Of(y))
	}
}

func (p *product) Distance(x, y []float64) float64 {
	sum := 0.0
	for _, f := range p.factors {
		d := f.Distance(f.Of(x), f.Of(y))
		sum += d * d
	}
	return math.Sqrt(sum)
}

func (p *product) Project(dst, x, v []float64) {
	for _, f := range p.factors {
		f.Project(f.Of(dst), f.Of(x), f.Of(v))
	}
}

// Basis has each factor write its short tangents at the start of its rows, and
// spreads them out from the last, so that none is overwritten before it has moved.
func (p *product) Basis(dst, x []float64) {
	for _, f := range p.factors {
		n, dim := f.Ambient(), f.Dim()
		f.Basis(dst[:dim*n], f.Of(x))
		for i := dim - 1; i >= 0; i-- {
			axis := dst[i*p.ambient : (i+1)*p.ambient]
			copy(f.Of(axis), dst[i*n:])
			clear(axis[:f.From])
			clear(axis[f.To:])
		}
		dst = dst[dim*p.ambient:]
	}
}

func (p *product) Sample(dst []float64, rng *rand.Rand) {
	for _, f := range p.factors {
		f.Sample(f.Of(dst), rng)
	}
}

func (p *product) LogPrior(x []float64) (sum float64) {
	for _, f := range p.factors {
		sum += f.LogPrior(f.Of(x))
	}
	return sum
}

func (p *product) Encode(dst, rates, x, dx []float64) {
	from := 0
	for _, f := range p.factors {
		to := from + f.Features()
		if rates == nil {
			f.Encode(dst[from:to], nil, f.Of(x), nil)
		} else {
			f.Encode(dst[from:to], rates[from:to], f.Of(x), f.Of(dx))
		}
		from = to
	}
}

func (p *product) Lift(dst, x, raw []float64) {
	for _, f := range p.factors {
		f.Lift(f.Of(dst), f.Of(x), f.Of(raw))
	}
}

func (p *product) LiftDerivative(dst, x, raw, dx, draw []float64) {
	for _, f := range p.factors {
		f.LiftDerivative(f.Of(dst), f.Of(x), f.Of(raw), f.Of(dx), f.Of(draw))
	}
}

func (p *product) LiftAdjoint(dst, x, g []float64) {
	for _, f := range p.factors {
		f.LiftAdjoint(f.Of(dst), f.Of(x), f.Of(g))
	}
}

func (p *product) Flatten(dst, x []float64) {
	for _, f := range p.factors {
		f.Flatten(f.Of(dst), f.Of(x))
	}
}

func (p *product) Nearest(dst, place []float64) {
	for _, f := range p.factors {
		f.Nearest(f.Of(dst), f.Of(place))
	}
}
