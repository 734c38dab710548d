package kernel

import "math"

// Terms are one slice for each input of an activation.
type Terms = [3][]float32

// An Activation is an elementwise function of up to three inputs. Its outputs
// may overwrite its inputs.
type Activation struct {
	// Apply writes the function's value and its partial derivatives.
	Apply func(value []float32, slope, in Terms)
	// Curve writes the derivatives of the slopes in the direction along.
	Curve func(curve, in, along Terms)
}

type point = [3]float64

// twin makes an Activation of n inputs from scalar functions.
func twin(n int, apply func(in point) (float64, point), curve func(in, along point) point) Activation {
	load := func(terms *Terms, i int) (p point) {
		for term := range n {
			p[term] = float64(terms[term][i])
		}
		return p
	}
	store := func(terms *Terms, i int, p point) {
		for term := range n {
			terms[term][i] = flush(p[term])
		}
	}
	return Activation{
		Apply: func(value []float32, slope, in Terms) {
			for i := range value {
				h, slopes := apply(load(&in, i))
				value[i] = flush(h)
				store(&slope, i, slopes)
			}
		},
		Curve: func(out, in, along Terms) {
			for i := range out[0] {
				store(&out, i, curve(load(&in, i), load(&along, i)))
			}
		},
	}
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// silu is y·σ(y).
func silu(in point) (float64, point) {
	y := in[0]
	g := sigmoid(y)
	return y * g, point{g + y*g*(1-g)}
}

func siluCurve(in, along point) point {
	y := in[0]
	g := sigmoid(y)
	return point{g * (1 - g) * (2 + y*(1-2*g)) * along[0]}
}

// softplus is log(1 + eˣ).
func softplus(in point) (float64, point) {
	x := in[0]
	return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))), point{sigmoid(x)}
}

func softplusCurve(in, along point) point {
	g := sigmoid(in[0])
	return point{g * (1 - g) * along[0]}
}

// gate returns s = softplus(a) − softplus(b), with the derivatives of the two terms.
func gate(a, b float64) (s, sigmoidA, sigmoidB float64) {
	beta, slopeA := softplus(point{a})
	gamma, slopeB := softplus(point{b})
	return beta - gamma, slopeA[0], slopeB[0]
}

// gated is y·σ(y·s), of the inputs y, a and b.
func gated(in point) (float64, point) {
	y := in[0]
	s, sigmoidA, sigmoidB := gate(in[1], in[2])
	g := sigmoid(y * s)
	q := g * (1 - g)
	byS := y * y * q
	return y * g, point{g + y*s*q, byS * sigmoidA, -byS * sigmoidB}
}

func gatedCurve(in, along point) point {
	y, dy := in[0], along[0]
	s, sigmoidA, sigmoidB := gate(in[1], in[2])
	g := sigmoid(y * s)
	q := g * (1 - g)
	dz := dy*s + y*(sigmoidA*along[1]-sigmoidB*along[2])
	dq := q * (1 - 2*g) * dz
	byS, curveS := y*y*q, 2*y*q*dy+y*y*dq
	return point{
		2*q*dz + y*s*dq,
		sigmoidA * (curveS + byS*(1-sigmoidA)*along[1]),
		-sigmoidB * (curveS + byS*(1-sigmoidB)*along[2]),
	}
}

func mul(dst, a, b []float32) {
	for i := range dst {
		dst[i] = flush(float64(a[i]) * float64(b[i]))
	}
}

func mulAdd(dst, a, b []float32) {
	for i := range dst {
		dst[i] = flush(float64(dst[i]) + float64(a[i])*float64(b[i]))
	}
}
