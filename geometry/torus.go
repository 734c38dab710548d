package geometry

import (
	"math"
	"math/rand/v2"
)

const fullTurn = 2 * math.Pi

// Torus is the flat torus: angles in [0, 2π). Its tangent spaces are Euclidean.
type Torus struct{ Euclidean }

// NewTorus returns the torus of n angles.
func NewTorus(n int) Torus { return Torus{Euclidean{n}} }

func (Torus) Name() string { return "torus" }

func (Torus) Sample(dst []float64, rng *rand.Rand) {
	for i := range dst {
		dst[i] = wrap(fullTurn * rng.Float64())
	}
}

func (t Torus) LogPrior([]float64) float64 { return -float64(t.n) * math.Log(fullTurn) }

func (Torus) Exp(dst, x, v []float64) {
	for i := range dst {
		dst[i] = wrap(x[i] + v[i])
	}
}

func (t Torus) Transport(dst, transported, x, v, w []float64) {
	t.Exp(dst, x, v)
	copy(transported, w)
}

func (Torus) Log(dst, x, y []float64) {
	for i := range dst {
		dst[i] = shortest(y[i] - x[i])
	}
}

func (Torus) Distance(x, y []float64) float64 {
	sum := 0.0
	for i := range x {
		d := shortest(y[i] - x[i])
		sum += d * d
	}
	return math.Sqrt(sum)
}

func (t Torus) Features() int { return 2 * t.n }

// Encode writes the sines, then the cosines, which do not jump where an angle wraps.
func (t Torus) Encode(dst, rates, x, dx []float64) {
	for i, angle := range x {
		sin, cos := math.Sincos(angle)
		dst[i], dst[t.n+i] = sin, cos
		if rates != nil {
			rates[i], rates[t.n+i] = cos*dx[i], -sin*dx[i]
		}
	}
}

func (Torus) Wrap(dst, angles []float64) { shift(dst, angles, 0) }

// Flatten centres the angles on zero, where a Gaussian prior sits.
func (Torus) Flatten(dst, x []float64) {
	for i := range dst {
		dst[i] = x[i] - math.Pi
	}
}

func (Torus) Nearest(dst, p []float64) { shift(dst, p, math.Pi) }

func shift(dst, angles []float64, by float64) {
	for i := range dst {
		dst[i] = wrap(angles[i] + by)
	}
}

func wrap(angle float64) float64 {
	angle -= fullTurn * math.Floor(angle/fullTurn)
	if angle < 0 || angle >= fullTurn { // rounding, next to a multiple of 2π
		return 0
	}
	return angle
}

// shortest is the equal angle within ±π. Small angles come back unchanged.
func shortest(angle float64) float64 {
	return angle - fullTurn*math.RoundToEven(angle/fullTurn)
}
