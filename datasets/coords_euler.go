package datasets

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

var (
	eulerZXZ = euler("zxz", "Bunge's Euler angles", "phi1 φ1 euler1", "Phi φ euler2", "phi2 φ2 euler3")
	eulerZYZ = euler("zyz", "Euler angles", "rot", "tilt", "psi")
	eulerZYX = euler("zyx", "yaw, pitch and roll", "yaw heading", "pitch", "roll")
)

// euler is three intrinsic turns in degrees: "zxz" is Rz(a)·Rx(b)·Rz(c).
func euler(axes, what string, roles ...string) coords {
	about := func(i int, angle float64) r3.Vec {
		var v [3]float64
		v[axes[i]-'x'] = angle
		return vector(v[:])
	}
	firstTwo := func(a, b float64) (rotation [9]float64) {
		var first [9]float64
		so3.FromVector(first[:], about(0, a))
		turned(rotation[:], first, about(1, b))
		return rotation
	}
	return coords{
		name: "euler-" + axes, what: what, manifold: "so3", ambient: 9, roles: roles, turn: 360, bounded: 2,
		decode: func(dst, row []float64) *misfit {
			turned(dst, firstTwo(row[0]*degree, row[1]*degree), about(2, row[2]*degree))
			return withinTurn(row, 360)
		},
		// The last turn leaves its own axis alone, so that axis's image gives a and b.
		// Taking c from what remains keeps the rotation exact where a is undetermined.
		encode: func(row, m []float64) {
			last := int(axes[2] - 'x')
			x, y, z := m[last], m[3+last], m[6+last]
			a, b := math.Atan2(y, x), math.Atan2(math.Hypot(x, y), z)
			if axes[1] == 'x' {
				a = math.Atan2(x, -y)
			} else if axes[2] == 'x' {
				b -= math.Pi / 2
			}
			start, p, q := firstTwo(a, b), (last+1)%3, (last+2)%3
			column := func(m []float64, j int) r3.Vec { return r3.Vec{X: m[j], Y: m[3+j], Z: m[6+j]} }
			c := math.Atan2(r3.Dot(column(start[:], q), column(m, p)), r3.Dot(column(start[:], p), column(m, p)))
			row[0], row[1], row[2] = inDegrees(a), inDegrees(b), inDegrees(c)
		},
	}
}
