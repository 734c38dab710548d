package datasets

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r3"
)

// standIn is a set of our own in place of one whose generator Liu et al. (2023) did not publish.
func standIn(n int, d Draw) Generator {
	return Generator{Count: n, Draw: d, Note: "is a stand-in: the generator of Liu et al. (2023) is unpublished, so its scores cannot be compared with the paper's."}
}

var rotationMixture = Generator{
	Count: 20_000, Classes: []Class{{"cone", cone}, {"fisher", fisher}, {"swiss-roll", swissRoll(0.1)}},
	Note: "has stand-ins for its cone and fisher classes: the generator of Liu et al. (2023) is unpublished, so its scores cannot be compared with the paper's.",
}

// cone is a slight tilt, times a uniform turn about z.
func cone(dst []float64, rng *rand.Rand) {
	var tilt [9]float64
	so3.FromVector(tilt[:], r3.Vec{X: 0.01 * rng.NormFloat64(), Y: 0.01 * rng.NormFloat64()})
	turned(dst, tilt, r3.Vec{Z: 2 * math.Pi * rng.Float64()})
}

// fisher is one of the cube's 24 rotations, blurred. Those take x to any signed
// axis, and y to either sign of either other axis.
func fisher(dst []float64, rng *rand.Rand) {
	var cube [9]float64
	first := rng.IntN(3)
	cube[first] = float64(1 - 2*rng.IntN(2))
	cube[3+(first+1+rng.IntN(2))%3] = float64(1 - 2*rng.IntN(2))
	third := r3.Cross(vector(cube[:]), vector(cube[3:]))
	cube[6], cube[7], cube[8] = third.X, third.Y, third.Z
	turned(dst, cube, gaussian(0.07, rng))
}

// line is a uniform turn about one of the three axes, blurred.
func line(dst []float64, rng *rand.Rand) {
	var axis [3]float64
	var turn [9]float64
	i := rng.IntN(3)
	axis[i] = 2 * math.Pi * rng.Float64()
	so3.FromVector(turn[:], vector(axis[:]))
	turned(dst, turn, gaussian(0.2, rng))
}

// swissRoll is the shortest rotation from the y axis to a point p of a noisy
// spiral. Its quaternion is (|p| + y·p, y × p), up to scale.
func swissRoll(noise float64) Draw {
	return func(dst []float64, rng *rand.Rand) {
		s := 3 * math.Pi * rng.Float64()
		sin, cos := math.Sincos(s)
		p := r3.Vec{X: s*cos + noise*rng.NormFloat64(), Y: 10, Z: s*sin + noise*rng.NormFloat64()}
		so3.FromQuaternion(dst, r3.Norm(p)+p.Y, p.Z, 0, -p.X)
	}
}

// turned writes base·exp(v).
func turned(dst []float64, base [9]float64, v r3.Vec) {
	var step [9]float64
	so3.FromVector(step[:], v)
	so3.Compose(dst, base[:], step[:])
}

func gaussian(sd float64, rng *rand.Rand) r3.Vec {
	return r3.Scale(sd, r3.Vec{X: rng.NormFloat64(), Y: rng.NormFloat64(), Z: rng.NormFloat64()})
}
