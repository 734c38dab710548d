package geometry

import "math"

// HasJacobi tells whether JacobiAt serves m: each factor must have constant curvature.
func HasJacobi(m Manifold) bool {
	for _, f := range Factors(m) {
		if _, ok := f.Manifold.(ConstantCurvature); !ok {
			return false
		}
	}
	return true
}

// Jacobi is the derivative of Exp at (x, w), factor by factor. Its results are
// tangents at x: transport them along w to reach Exp(x, w).
//
// With a = √K·|w|, a change of w arrives with its part across w scaled by sin a/a,
// and a change of x with that part scaled by cos a. Where the curvature K is
// negative, a is imaginary and these are sinh|a|/|a| and cosh|a|.
type Jacobi struct {
	m    Manifold
	x, w []float64
}

// JacobiAt returns the derivative for the velocity w at x, which it keeps. m must pass HasJacobi.
func JacobiAt(m Manifold, x, w []float64) Jacobi { return Jacobi{m, x, w} }

// OfVelocity writes how Exp(x, w) moves as w changes by z. It is its own adjoint.
func (j Jacobi) OfVelocity(dst, z []float64) {
	j.each(func(f jacobiFactor) { f.stretch(dst, z, f.sinc, f.q) })
}

// OfPoint writes how Exp(x, w) moves as x moves along z, taking w with it.
func (j Jacobi) OfPoint(dst, z []float64) {
	j.each(func(f jacobiFactor) { f.stretch(dst, z, f.cos, f.k*f.versc) })
}

// OfVelocityGradient writes the gradient, by w, of the inner product at Exp(x, w)
// between OfVelocity(z) and a fixed vector, which is given as the tangent e at x.
// The terms in K·versc are there because the transport itself turns with w.
func (j Jacobi) OfVelocityGradient(dst, z, e []float64) {
	j.each(func(f jacobiFactor) {
		dst, z, e := f.Of(dst), f.Of(z), f.Of(e)
		ez, ew, wz := f.Inner(f.x, e, z), f.Inner(f.x, e, f.w), f.Inner(f.x, f.w, z)
		twist := f.k * f.versc
		ofW := f.sincSlope*ez + (f.qSlope+twist*f.q)*wz*ew
		ofZ := (f.q + twist*f.sinc) * ew
		ofE := (f.q - twist) * wz
		for i := range dst {
			dst[i] = ofW*f.w[i] + ofZ*z[i] + ofE*e[i]
		}
	})
}

// widestAngle caps a in DistanceHessian, since a·cot a has a pole at π. There it is −21.
const widestAngle = 3

// DistanceHessian writes minus the derivative of Log(x, y) as x moves along z, for a
// fixed y = Exp(x, w). That is the Hessian of d(x, y)²/2, which scales the part of z
// across w by a·cot a.
func (j Jacobi) DistanceHessian(dst, z []float64) {
	j.each(func(f jacobiFactor) {
		if f.square > widestAngle*widestAngle {
			across := widestAngle / math.Tan(widestAngle)
			f.stretch(dst, z, across, f.k*(1-across)/f.square)
		} else {
			f.stretch(dst, z, f.cos/f.sinc, -f.sincSlope/f.sinc)
		}
	})
}

// LogVolume is the log of the factor by which Exp scales volumes at w.
func (j Jacobi) LogVolume() (sum float64) {
	j.each(func(f jacobiFactor) {
		if f.sinc != 1 {
			sum += float64(f.Dim()-1) * math.Log(math.Abs(f.sinc))
		}
	})
	return sum
}

// A jacobiFactor is one factor's part of x and w, and the functions of its angle a.
type jacobiFactor struct {
	Factor
	x, w             []float64
	k, square        float64 // K and a²
	cos, sinc, versc float64
	// q = (1 − sinc)/|w|². The slopes of sinc and q are derivatives by |w|²/2.
	q, sincSlope, qSlope float64
}

func (j Jacobi) each(do func(jacobiFactor)) {
	factors := []Factor{{j.m, 0, len(j.w)}}
	if p, ok := j.m.(*product); ok {
		factors = p.factors
	}
	for _, factor := range factors {
		f := jacobiFactor{Factor: factor, x: factor.Of(j.x), w: factor.Of(j.w), cos: 1, sinc: 1}
		if f.k = factor.Manifold.(ConstantCurvature).SectionalCurvature(); f.k != 0 {
			f.curve()
		}
		do(f)
	}
}

func (f *jacobiFactor) curve() {
	square := f.k * f.Inner(f.x, f.w, f.w)
	if f.k > 0 {
		f.cos, f.sinc, f.versc = turn(math.Sqrt(square))
	} else {
		f.cos, f.sinc, f.versc = boost(math.Sqrt(-square))
	}
	var q, qSlope float64
	if math.Abs(square) < 1e-2 { // the closed forms cancel; these series are good to 1e-14
		q = 1.0/6 - square*(1.0/120-square*(1.0/5040-square/362880))
		qSlope = -1.0/60 + square*(1.0/1260-square*(1.0/60480-square/4989600))
	} else {
		q = (1 - f.sinc) / square
		qSlope = (f.versc - 3*q) / square
	}
	f.square, f.q, f.sincSlope, f.qSlope = square, f.k*q, f.k*(q-f.versc), f.k*f.k*qSlope
}

// stretch writes the factor's part of across·z + along·⟨w, z⟩·w.
func (f *jacobiFactor) stretch(dst, z []float64, across, along float64) {
	z = f.Of(z)
	combine(f.Of(dst), across, z, along*f.Inner(f.x, f.w, z), f.w)
}
