package geometry

import "math"

// Jacobi is the derivative of Exp at (x, w) on a manifold of constant curvature
// K ≥ 0. Its results are tangents at x: carry them along w to reach Exp(x, w).
//
// With φ = √K·|w|, a change of w arrives with its part across w scaled by
// sin φ/φ, and a change of x with that part scaled by cos φ.
type Jacobi struct {
	w                []float64
	dim              int
	metric, k        float64
	cos, sinc, versc float64
	// q = (1 − sinc)/|w|². The slopes of sinc and q are derivatives by |w|²/2.
	q, sincSlope, qSlope float64
}

// NewJacobi prepares the derivative for the velocity w, which it keeps.
func NewJacobi(m Manifold, w []float64) Jacobi {
	j := Jacobi{w: w, dim: m.Dim(), metric: m.Metric()}
	j.k, _ = m.Curvature()
	square := j.k * j.inner(w, w)
	j.cos, j.sinc, j.versc = turn(math.Sqrt(square))
	var q, qSlope float64
	if square < 1e-2 { // the closed forms cancel; these series are good to 1e-14
		q = 1.0/6 - square*(1.0/120-square*(1.0/5040-square/362880))
		qSlope = -1.0/60 + square*(1.0/1260-square*(1.0/60480-square/4989600))
	} else {
		q = (1 - j.sinc) / square
		qSlope = (j.versc - 3*q) / square
	}
	j.q, j.sincSlope, j.qSlope = j.k*q, j.k*(q-j.versc), j.k*j.k*qSlope
	return j
}

func (j Jacobi) inner(a, b []float64) float64 { return j.metric * Dot(a, b) }

// OfVelocity writes how Exp(x, w) moves as w changes by z. It is its own adjoint.
func (j Jacobi) OfVelocity(dst, z []float64) {
	combine(dst, j.sinc, z, j.q*j.inner(j.w, z), j.w)
}

// OfPoint writes how Exp(x, w) moves as x moves along z, taking w with it.
func (j Jacobi) OfPoint(dst, z []float64) {
	combine(dst, j.cos, z, j.k*j.versc*j.inner(j.w, z), j.w)
}

// Bend writes the gradient, by w, of the inner product at Exp(x, w) between
// OfVelocity(z) and a fixed vector, which is given as the tangent e at x. The
// terms in K·versc are there because the transport itself turns with w.
func (j Jacobi) Bend(dst, z, e []float64) {
	ez, ew, wz := j.inner(e, z), j.inner(e, j.w), j.inner(j.w, z)
	twist := j.k * j.versc
	ofW := j.sincSlope*ez + (j.qSlope+twist*j.q)*wz*ew
	ofZ := (j.q + twist*j.sinc) * ew
	ofE := (j.q - twist) * wz
	for i := range dst {
		dst[i] = ofW*j.w[i] + ofZ*z[i] + ofE*e[i]
	}
}

// LogVolume is the log of the factor by which Exp shrinks volumes at w.
func (j Jacobi) LogVolume() float64 {
	if j.sinc == 1 {
		return 0
	}
	return float64(j.dim-1) * math.Log(math.Abs(j.sinc))
}
