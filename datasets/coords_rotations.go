package datasets

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/rmfbench/rmfbench/geometry"
)

var so3 geometry.SO3

var matrix = coords{
	name: "matrix", what: "a rotation matrix", manifold: "so3", ambient: 9, native: true,
	roles: []string{
		"r11 m11", "r12 m12", "r13 m13",
		"r21 m21", "r22 m22", "r23 m23",
		"r31 m31", "r32 m32", "r33 m33",
	},
	decode: nearestRotation,
	encode: same,
}

// nearestRotation undoes rounding by the Newton–Schulz iteration R ← R + (I − RRᵀ)R/2.
// Near a rotation it has the same limit as SO3.Nearest, at a hundredth of the cost.
func nearestRotation(dst, row []float64) *misfit {
	copy(dst, row)
	for {
		var defect, step [9]float64
		worst := 0.0
		for i := range defect {
			a, b := dst[i/3*3:], dst[i%3*3:]
			if defect[i] = -(a[0]*b[0] + a[1]*b[1] + a[2]*b[2]); i%4 == 0 {
				defect[i]++
			}
			worst = max(worst, math.Abs(defect[i]))
		}
		if !(worst <= slack) {
			return misfitf(wholeRow, "this matrix is not a rotation: RRᵀ is %.3g away from the identity; the columns should be its nine entries, row by row", worst)
		}
		if worst < 1e-14 {
			break
		}
		so3.Compose(step[:], defect[:], dst)
		for i := range step {
			dst[i] += step[i] / 2
		}
	}
	if r3.Dot(vector(dst), r3.Cross(vector(dst[3:]), vector(dst[6:]))) < 0 {
		return misfitf(wholeRow, "this matrix is a reflection, with determinant −1; negate one of its axes")
	}
	return nil
}

func vector(x []float64) r3.Vec { return r3.Vec{X: x[0], Y: x[1], Z: x[2]} }

var rotationVector = coords{
	name: "rotation-vector", what: "a rotation vector", manifold: "so3", ambient: 9,
	roles: []string{"rx rotx rotvecx", "ry roty rotvecy", "rz rotz rotvecz"},
	decode: func(dst, row []float64) *misfit {
		if angle := r3.Norm(vector(row)); angle > turnInRadians {
			return misfitf(wholeRow, "this vector's length, %.4g, is past a full turn; it should be the angle in radians", angle)
		}
		so3.FromVector(dst, vector(row))
		return nil
	},
	encode: func(row, x []float64) {
		v := so3.Vector(x)
		row[0], row[1], row[2] = v.X, v.Y, v.Z
	},
}

var (
	quaternionXYZW = quaternions("xyzw", 3, 0)
	quaternionWXYZ = quaternions("wxyz", 0, 1)
)

// quaternions has the real part in column w, and the other three from column x on.
func quaternions(order string, w, x int) coords {
	c := coords{
		name: "quaternion-" + order, what: "a quaternion", manifold: "so3", ambient: 9,
		decode: func(dst, row []float64) *misfit {
			_, bad := unitLength(row, "quaternion")
			so3.FromQuaternion(dst, row[w], row[x], row[x+1], row[x+2])
			return bad
		},
		encode: func(row, rotation []float64) {
			var q [4]float64
			so3.Unit(q[:], rotation)
			row[w] = q[0]
			copy(row[x:], q[1:])
		},
	}
	for _, axis := range order {
		c.roles = append(c.roles, fmt.Sprintf("q%[1]c quat%[1]c quaternion%[1]c orientation%[1]c %[1]c", axis))
	}
	return c
}
