package datasets

import (
	"math/rand/v2"

	"github.com/rmfbench/rmfbench/geometry"
)

// blob draws from four wrapped Gaussians on the torus, one of them across both seams.
func blob(dst []float64, rng *rand.Rand) {
	centre := [][2]float64{{0, 0}, {2, 1}, {4, 5}, {1, 4}}[rng.IntN(4)]
	for i := range centre {
		centre[i] += 0.25 * rng.NormFloat64()
	}
	geometry.Torus{}.Wrap(dst, centre[:])
}
