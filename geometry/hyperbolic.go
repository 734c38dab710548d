package geometry

import (
	"math"
	"math/rand/v2"
)

// Hyperbolic is the space of curvature −1, as the hyperboloid x₀ = √(1 + |x̄|²), where
// x̄ is the coordinates after the first. Its origin is (1, 0, …, 0).
//
// Coordinates grow as eʳ at a distance r from the origin, and the Lorentz product
// x̄·ȳ − x₀y₀ loses e²ʳ to cancellation. So the operations transport a tangent v to the
// origin, where it is the Euclidean vector v̄ − x̄·v₀/(1 + x₀). That loses only eʳ,
// as rounding the coordinates does.
type Hyperbolic struct{ n int }

// NewHyperbolic returns the hyperbolic space whose points have n coordinates: 3 for the plane.
func NewHyperbolic(n int) Hyperbolic { return Hyperbolic{n} }

func (Hyperbolic) Name() string                { return "hyperbolic" }
func (h Hyperbolic) Ambient() int              { return h.n }
func (h Hyperbolic) Dim() int                  { return h.n - 1 }
func (Hyperbolic) SectionalCurvature() float64 { return -1 }

// FromBall writes the point at p in the Poincaré ball: Dim coordinates with |p| < 1.
func (Hyperbolic) FromBall(dst, p []float64) {
	combine(dst[1:], 2/(1-Dot(p, p)), p, 0, p)
	setHeight(dst)
}

// ToBall writes the Dim coordinates of x in the Poincaré ball.
func (Hyperbolic) ToBall(dst, x []float64) { combine(dst, 1/(1+x[0]), x[1:], 0, x[1:]) }

// deviation is the prior's on each axis. It is 1, but for more than 16 dimensions it
// keeps the noise about 4 from the origin, where coordinates are still precise.
func (h Hyperbolic) deviation() float64 { return min(1, 4/math.Sqrt(float64(h.Dim()))) }

// Sample draws from the wrapped normal: Exp at the origin of a Gaussian tangent.
func (h Hyperbolic) Sample(dst []float64, rng *rand.Rand) {
	deviation := h.deviation()
	for i := 1; i < len(dst); i++ {
		dst[i] = deviation * rng.NormFloat64()
	}
	h.Nearest(dst, dst)
}

// LogPrior divides the Gaussian by (sinh r/r)^(Dim − 1), by which Exp stretches volumes.
func (h Hyperbolic) LogPrior(x []float64) float64 {
	dim, deviation := float64(h.Dim()), h.deviation()
	shrink, square := radial(x)
	z := shrink / deviation
	return -(z*z*square+dim*math.Log(2*math.Pi*deviation*deviation))/2 + (dim-1)*math.Log(shrink)
}

func (Hyperbolic) Inner(x, a, b []float64) (sum float64) {
	p, q := a[0]/(1+x[0]), b[0]/(1+x[0])
	for i := 1; i < len(x); i++ {
		sum += (a[i] - p*x[i]) * (b[i] - q*x[i])
	}
	return sum
}

func (Hyperbolic) Exp(dst, x, v []float64) { geodesic(dst, x, v) }

// geodesic is Exp. It takes the step at the origin, and applies the Lorentz boost that
// moves the origin to x. It returns cosh|v| and sinh|v|/|v|.
func geodesic(dst, x, v []float64) (cosh, sinhc float64) {
	u := toOrigin(dst, x, v)
	cosh, sinhc, _ = boost(norm(u))
	combine(u, sinhc, u, cosh+sinhc*Dot(x[1:], u)/(1+x[0]), x[1:])
	setHeight(dst)
	return cosh, sinhc
}

// Transport adds (x + y)·⟨y, w⟩/(1 + cosh|v|) to w, for y = Exp(x, v).
func (h Hyperbolic) Transport(dst, transported, x, v, w []float64) {
	cosh, sinhc := geodesic(dst, x, v)
	along := sinhc * h.Inner(x, v, w) / (1 + cosh)
	for i := range transported {
		transported[i] = w[i] + along*(x[i]+dst[i])
	}
}

// Log is (y − x·cosh d)·d/sinh d, formed at the origin.
func (Hyperbolic) Log(dst, x, y []float64) {
	rise, excess := separation(x, y)
	scale := 1.0
	if d, sinh := arc(excess); sinh != 0 {
		scale = d / sinh
	}
	back := (rise + excess) / (1 + x[0])
	for i := 1; i < len(x); i++ {
		dst[i] = scale * (y[i] - x[i] - back*x[i])
	}
	fromOrigin(dst, x, dst)
}

func (Hyperbolic) Distance(x, y []float64) float64 {
	_, excess := separation(x, y)
	d, _ := arc(excess)
	return d
}

// separation returns y₀ − x₀ and cosh d − 1 from ȳ − x̄, which is exact for close
// points. The second is |p − q|²(1 + x₀)(1 + y₀)/2 for the points p and q of the ball.
func separation(x, y []float64) (rise, excess float64) {
	for i := 1; i < len(x); i++ {
		rise += (y[i] - x[i]) * (y[i] + x[i])
	}
	rise /= x[0] + y[0]
	back := rise / (1 + x[0])
	for i := 1; i < len(x); i++ {
		gap := y[i] - x[i] - back*x[i]
		excess += gap * gap
	}
	return rise, excess * (1 + x[0]) / (2 * (1 + y[0]))
}

// arc returns d and sinh d from cosh d − 1.
func arc(excess float64) (d, sinh float64) {
	sinh = math.Sqrt(excess * (excess + 2))
	return math.Log1p(excess + sinh), sinh
}

func (Hyperbolic) Project(dst, x, v []float64) { combine(dst, 1, v, Dot(x[1:], v[1:])-x[0]*v[0], x) }

func (h Hyperbolic) Basis(dst, x []float64) {
	clear(dst)
	for i := range h.Dim() {
		axis := dst[i*h.n : (i+1)*h.n]
		axis[i+1] = 1
		fromOrigin(axis, x, axis)
	}
}

func (h Hyperbolic) Features() int { return h.Dim() }

// Encode writes Log at the origin, which grows with the distance and not exponentially.
func (Hyperbolic) Encode(dst, rates, x, dx []float64) {
	shrink, square := radial(x)
	combine(dst, shrink, x[1:], 0, x[1:])
	if rates == nil {
		return
	}
	outward := 0.0
	if square > 0 {
		outward = (1 - shrink*x[0]) * dx[0] / square
	}
	combine(rates, shrink, dx[1:], outward, x[1:])
}

// Lift transports the output from the origin, so that its size is the tangent's
// length wherever x is. The first output is not used.
func (Hyperbolic) Lift(dst, x, raw []float64)      { fromOrigin(dst, x, raw) }
func (Hyperbolic) LiftAdjoint(dst, x, g []float64) { toOrigin(dst, x, g) }

// LiftDerivative adds to draw the turning of the transported frame, in the plane of x̄ and dx.
func (Hyperbolic) LiftDerivative(dst, x, raw, dx, draw []float64) {
	u := toOrigin(dst, x, dx)
	ofU, ofX := Dot(x[1:], raw[1:])/(1+x[0]), -Dot(u, raw[1:])/(1+x[0])
	for i := 1; i < len(x); i++ {
		dst[i] = draw[i] + ofU*dst[i] + ofX*x[i]
	}
	fromOrigin(dst, x, dst)
}

// Flatten is Log at the origin, whose first coordinate is 0, and Nearest is Exp there.
func (h Hyperbolic) Flatten(dst, x []float64) {
	dst[0] = 0
	h.Encode(dst[1:], nil, x, nil)
}

func (Hyperbolic) Nearest(dst, p []float64) {
	_, sinhc, _ := boost(norm(p[1:]))
	combine(dst[1:], sinhc, p[1:], 0, p[1:])
	setHeight(dst)
}

func setHeight(x []float64) { x[0] = math.Sqrt(1 + Dot(x[1:], x[1:])) }

// radial returns r/sinh r and sinh² r, for the distance r of x from the origin.
func radial(x []float64) (shrink, square float64) {
	square = Dot(x[1:], x[1:])
	if square == 0 {
		return 1, 0
	}
	sinh := math.Sqrt(square)
	return math.Asinh(sinh) / sinh, square
}

// toOrigin transports the tangent v from x to the origin, and returns dst without its leading 0.
func toOrigin(dst, x, v []float64) []float64 {
	dst[0] = 0
	combine(dst[1:], 1, v[1:], -v[0]/(1+x[0]), x[1:])
	return dst[1:]
}

// fromOrigin transports (0, ū) from the origin to x. dst may be u.
func fromOrigin(dst, x, u []float64) {
	dst[0] = Dot(x[1:], u[1:])
	combine(dst[1:], 1, u[1:], dst[0]/(1+x[0]), x[1:])
}
