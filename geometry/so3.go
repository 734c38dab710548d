package geometry

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"
)

// SO3 is the group of rotations: 3×3 matrices by rows, with the metric under
// which distance is the angle of rotation. A tangent at R is R·[ω]ₓ, and the
// operations work on its body vector ω.
type SO3 struct{}

func (SO3) Name() string                { return "so3" }
func (SO3) Ambient() int                { return 9 }
func (SO3) Dim() int                    { return 3 }
func (SO3) SectionalCurvature() float64 { return 0.25 }
func (SO3) LogPrior([]float64) float64  { return -math.Log(8 * math.Pi * math.Pi) }
func (SO3) Cover() (int, float64, bool) { return 4, 2, true }
func (SO3) Flatten(dst, x []float64)    { copy(dst, x) }

func (SO3) Inner(_, a, b []float64) float64 { return 0.5 * Dot(a, b) }

func (SO3) Features() int                      { return 9 }
func (SO3) Encode(dst, rates, x, dx []float64) { Euclidean{}.Encode(dst, rates, x, dx) }

// Unit writes a unit quaternion of the rotation x, as (w, x, y, z) with w ≥ 0.
func (SO3) Unit(dst, x []float64) {
	q := quaternion(x)
	dst[0], dst[1], dst[2], dst[3] = q.Real, q.Imag, q.Jmag, q.Kmag
}

// FromQuaternion writes the rotation of the quaternion (w, x, y, z), of any length but zero.
func (SO3) FromQuaternion(dst []float64, w, x, y, z float64) {
	s := 2 / (w*w + x*x + y*y + z*z)
	*(*[9]float64)(dst) = [9]float64{
		1 - s*(y*y+z*z), s * (x*y - z*w), s * (x*z + y*w),
		s * (x*y + z*w), 1 - s*(x*x+z*z), s * (y*z - x*w),
		s * (x*z - y*w), s * (y*z + x*w), 1 - s*(x*x+y*y),
	}
}

// FromVector writes the rotation about v by the angle |v|.
func (s SO3) FromVector(dst []float64, v r3.Vec) {
	cos, sinc, _ := turn(length(v) / 2)
	s.FromQuaternion(dst, cos, sinc/2*v.X, sinc/2*v.Y, sinc/2*v.Z)
}

// Vector is the rotation vector of x, of length at most π. Going through the
// quaternion keeps its axis and sign right up to a half turn.
func (SO3) Vector(x []float64) r3.Vec {
	q := quaternion(x)
	axis := r3.Vec{X: q.Imag, Y: q.Jmag, Z: q.Kmag}
	sin := length(axis)
	if sin == 0 {
		return axis
	}
	return r3.Scale(2*math.Atan2(sin, q.Real)/sin, axis)
}

// Compose writes the product a·b.
func (SO3) Compose(dst, a, b []float64) {
	for i := 0; i < 9; i += 3 {
		for j := range 3 {
			dst[i+j] = a[i]*b[j] + a[i+1]*b[3+j] + a[i+2]*b[6+j]
		}
	}
}

func (s SO3) Sample(dst []float64, rng *rand.Rand) {
	s.FromQuaternion(dst, rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64())
}

func (s SO3) Exp(dst, x, v []float64) {
	var step [9]float64
	s.FromVector(step[:], body(x, v))
	s.Compose(dst, x, step[:])
}

// Transport turns the body vector of w back by half the rotation travelled.
func (s SO3) Transport(dst, transported, x, v, w []float64) {
	s.Exp(dst, x, v)
	half, b := r3.Scale(-0.5, body(x, v)), body(x, w)
	_, sinc, versc := turn(length(half))
	across := r3.Cross(half, b)
	tangent(transported, dst, r3.Add(b, r3.Add(r3.Scale(sinc, across), r3.Scale(versc, r3.Cross(half, across)))))
}

func (s SO3) Log(dst, x, y []float64) {
	between := relative(x, y)
	tangent(dst, x, s.Vector(between[:]))
}

func (s SO3) Distance(x, y []float64) float64 {
	between := relative(x, y)
	return length(s.Vector(between[:]))
}

func (SO3) Project(dst, x, v []float64) { tangent(dst, x, body(x, v)) }
func (SO3) Lift(dst, x, raw []float64)  { tangent(dst, x, axial(raw)) }

func (SO3) Basis(dst, x []float64) {
	for i, axis := range [3]r3.Vec{{X: 1}, {Y: 1}, {Z: 1}} {
		tangent(dst[9*i:], x, axis)
	}
}

// LiftDerivative uses that the skew part of [a]ₓ[b]ₓ is [a × b]ₓ/2.
func (SO3) LiftDerivative(dst, x, raw, dx, draw []float64) {
	tangent(dst, x, r3.Add(axial(draw), r3.Scale(0.5, r3.Cross(body(x, dx), axial(raw)))))
}

func (SO3) LiftAdjoint(dst, x, g []float64) {
	b := r3.Scale(0.5, body(x, g))
	*(*[9]float64)(dst) = [9]float64{0, -b.Z, b.Y, b.Z, 0, -b.X, -b.Y, b.X, 0}
}

// Nearest is U·diag(1, 1, det UVᵀ)·Vᵀ for the singular value decomposition of p.
// A matrix that is not finite gives NaN.
func (SO3) Nearest(dst, p []float64) {
	var svd mat.SVD
	if size := Dot(p, p); math.IsNaN(size-size) || !svd.Factorize(mat.NewDense(3, 3, p), mat.SVDFull) {
		for i := range dst {
			dst[i] = math.NaN()
		}
		return
	}
	var u, v mat.Dense
	svd.UTo(&u)
	svd.VTo(&v)
	if mat.Det(&u)*mat.Det(&v) < 0 {
		u.SetCol(2, []float64{-u.At(0, 2), -u.At(1, 2), -u.At(2, 2)})
	}
	mat.NewDense(3, 3, dst).Mul(&u, v.T())
}

func length(v r3.Vec) float64 { return math.Sqrt(r3.Norm2(v)) }

// relative is aᵀ·b.
func relative(a, b []float64) (product [9]float64) {
	a, b = a[:9], b[:9]
	for i := range 3 {
		for j := range 3 {
			product[3*i+j] = a[i]*b[j] + a[3+i]*b[3+j] + a[6+i]*b[6+j]
		}
	}
	return product
}

// axial is the ω for which [ω]ₓ is the skew part of m.
func axial(m []float64) r3.Vec {
	return r3.Vec{X: (m[7] - m[5]) / 2, Y: (m[2] - m[6]) / 2, Z: (m[3] - m[1]) / 2}
}

func row(m []float64, i int) r3.Vec { return r3.Vec{X: m[3*i], Y: m[3*i+1], Z: m[3*i+2]} }

// body is the axial vector of xᵀ·v.
func body(x, v []float64) (sum r3.Vec) {
	for i := range 3 {
		sum = r3.Add(sum, r3.Cross(row(v, i), row(x, i)))
	}
	return r3.Scale(0.5, sum)
}

// tangent writes x·[ω]ₓ.
func tangent(dst, x []float64, omega r3.Vec) {
	for i := range 3 {
		r := r3.Cross(row(x, i), omega)
		dst[3*i], dst[3*i+1], dst[3*i+2] = r.X, r.Y, r.Z
	}
}

// quaternion reads the row of 4·q·qᵀ with the largest diagonal entry, which
// cannot be small, and scales it to unit length and w ≥ 0.
func quaternion(m []float64) quat.Number {
	m = m[:9]
	q := quat.Number{Real: 1 + m[0] + m[4] + m[8], Imag: m[7] - m[5], Jmag: m[2] - m[6], Kmag: m[3] - m[1]}
	xx, yy, zz := 1+m[0]-m[4]-m[8], 1-m[0]+m[4]-m[8], 1-m[0]-m[4]+m[8]
	switch max(q.Real, xx, yy, zz) {
	case xx:
		q = quat.Number{Real: q.Imag, Imag: xx, Jmag: m[1] + m[3], Kmag: m[2] + m[6]}
	case yy:
		q = quat.Number{Real: q.Jmag, Imag: m[1] + m[3], Jmag: yy, Kmag: m[5] + m[7]}
	case zz:
		q = quat.Number{Real: q.Kmag, Imag: m[2] + m[6], Jmag: m[5] + m[7], Kmag: zz}
	}
	size := math.Sqrt(q.Real*q.Real + q.Imag*q.Imag + q.Jmag*q.Jmag + q.Kmag*q.Kmag)
	return quat.Scale(math.Copysign(1/size, q.Real), q)
}
