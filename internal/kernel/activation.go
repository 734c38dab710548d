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

// A point is a number for each input. Unlike an array, it is passed in registers.
type point struct{ y, a, b float64 }

// twin makes an Activation of one or three inputs from scalar functions.
func twin(n int, apply func(in point) (float64, point), curve func(in, along point) point) Activation {
	load := func(terms *Terms, i int) point {
		if n == 1 {
			return point{y: float64(terms[0][i])}
		}
		return point{float64(terms[0][i]), float64(terms[1][i]), float64(terms[2][i])}
	}
	store := func(terms *Terms, i int, p point) {
		terms[0][i] = flush(p.y)
		if n > 1 {
			terms[1][i], terms[2][i] = flush(p.a), flush(p.b)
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
	y := in.y
	g := sigmoid(y)
	return y * g, point{y: g + y*g*(1-g)}
}

func siluCurve(in, along point) point {
	y := in.y
	g := sigmoid(y)
	return point{y: g * (1 - g) * (2 + y*(1-2*g)) * along.y}
}

// softplus is log(1 + eˣ).
func softplus(in point) (float64, point) {
	x := in.y
	return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))), point{y: sigmoid(x)}
}

func softplusCurve(in, along point) point {
	g := sigmoid(in.y)
	return point{y: g * (1 - g) * along.y}
}

// gate returns s = softplus(a) − softplus(b), with the derivatives of the two terms.
func gate(a, b float64) (s, sigmoidA, sigmoidB float64) {
	beta, slopeA := softplus(point{y: a})
	gamma, slopeB := softplus(point{y: b})
	return beta - gamma, slopeA.y, slopeB.y
}

// gated is y·σ(y·s), of the inputs y, a and b.
func gated(in point) (float64, point) {
	y := in.y
	s, sigmoidA, sigmoidB := gate(in.a, in.b)
	g := sigmoid(y * s)
	q := g * (1 - g)
	byS := y * y * q
	return y * g, point{g + y*s*q, byS * sigmoidA, -byS * sigmoidB}
}

func gatedCurve(in, along point) point {
	y, dy := in.y, along.y
	s, sigmoidA, sigmoidB := gate(in.a, in.b)
	g := sigmoid(y * s)
	q := g * (1 - g)
	dz := dy*s + y*(sigmoidA*along.a-sigmoidB*along.b)
	dq := q * (1 - 2*g) * dz
	byS, curveS := y*y*q, 2*y*q*dy+y*y*dq
	return point{
		2*q*dz + y*s*dq,
		sigmoidA * (curveS + byS*(1-sigmoidA)*along.a),
		-sigmoidB * (curveS + byS*(1-sigmoidB)*along.b),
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
