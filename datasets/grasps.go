package datasets

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r3"
)

// The mug stands on the origin, with its handle towards +x. Lengths are in metres.
const (
	mugRadius    = 0.04
	mugHeight    = 0.10
	handleRadius = 0.03
	fingerLength = 0.05
)

var grasps = Generator{Count: 100_000, Draw: grasp, Coords: quaternionXYZW.name + "," + euclidean.name}

// grasp draws the pose of a two-fingered gripper that holds the mug's rim (70%) or its
// handle. The fingers point along the gripper's z axis and close along its x axis.
func grasp(dst []float64, rng *rand.Rand) {
	var contact r3.Vec
	var facing, aimed [9]float64
	roll := math.Pi * float64(rng.IntN(2)) // the two fingers are alike
	if rng.Float64() < 0.7 {
		// From above, tilted across the wall, anywhere but within 30° of the handle.
		around := math.Pi * (1 + 10*rng.Float64()) / 6
		contact = r3.Vec{X: mugRadius * math.Cos(around), Y: mugRadius * math.Sin(around), Z: mugHeight}
		so3.FromVector(facing[:], r3.Vec{Z: around})
		turned(aimed[:], facing, r3.Vec{Y: math.Pi + 0.25*rng.NormFloat64()})
	} else {
		// Towards the centre of the handle's arc, from up to 60° above or below.
		up := math.Pi * (2*rng.Float64() - 1) / 3
		contact = r3.Vec{X: mugRadius + handleRadius*math.Cos(up), Z: mugHeight/2 + handleRadius*math.Sin(up)}
		so3.FromVector(aimed[:], r3.Vec{Y: -math.Pi/2 - up})
		roll += math.Pi / 2
	}
	var rolled [9]float64
	turned(rolled[:], aimed, r3.Vec{Z: roll})
	turned(dst[:9], rolled, gaussian(0.05, rng))
	fingers := r3.Vec{X: dst[2], Y: dst[5], Z: dst[8]}
	wrist := r3.Add(r3.Sub(contact, r3.Scale(fingerLength, fingers)), gaussian(0.002, rng))
	dst[9], dst[10], dst[11] = wrist.X, wrist.Y, wrist.Z
}
