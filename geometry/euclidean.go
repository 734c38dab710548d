package geometry

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// Euclidean is flat space with a standard Gaussian prior.
type Euclidean struct{ n int }

// NewEuclidean returns the space of n coordinates.
func NewEuclidean(n int) Euclidean { return Euclidean{n} }

func (Euclidean) Name() string                { return "euclidean" }
func (e Euclidean) Ambient() int              { return e.n }
func (e Euclidean) Dim() int                  { return e.n }
func (Euclidean) SectionalCurvature() float64 { return 0 }

func (Euclidean) Sample(dst []float64, rng *rand.Rand) {
	for i := range dst {
		dst[i] = rng.NormFloat64()
	}
}

func (e Euclidean) LogPrior(x []float64) float64 {
	return -(Dot(x, x) + float64(e.n)*math.Log(2*math.Pi)) / 2
}

func (Euclidean) Inner(_, a, b []float64) float64 { return Dot(a, b) }
func (Euclidean) Exp(dst, x, v []float64)         { combine(dst, 1, x, 1, v) }
func (Euclidean) Log(dst, x, y []float64)         { combine(dst, 1, y, -1, x) }
func (Euclidean) Distance(x, y []float64) float64 { return floats.Distance(x, y, 2) }

func (e Euclidean) Transport(dst, transported, x, v, w []float64) {
	e.Exp(dst, x, v)
	copy(transported, w)
}

func (e Euclidean) Basis(dst, _ []float64) {
	clear(dst)
	for i := range e.n {
		dst[i*e.n+i] = 1
	}
}

func (e Euclidean) Features() int { return e.n }

func (Euclidean) Encode(dst, rates, x, dx []float64) {
	copy(dst, x)
	copy(rates, dx)
}

func (Euclidean) Project(dst, _, v []float64)                 { copy(dst, v) }
func (Euclidean) Lift(dst, _, raw []float64)                  { copy(dst, raw) }
func (Euclidean) LiftDerivative(dst, _, _, _, draw []float64) { copy(dst, draw) }
func (Euclidean) LiftAdjoint(dst, _, g []float64)             { copy(dst, g) }
func (Euclidean) Flatten(dst, x []float64)                    { copy(dst, x) }
func (Euclidean) Nearest(dst, p []float64)                    { copy(dst, p) }
