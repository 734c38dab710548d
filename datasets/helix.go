package datasets

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/stream"
)

// helices are the spherical helix of Woo et al.: a noisy curve from pole to pole of
// S², which a fixed random isometry places in the sphere of n coordinates.
var helices = &family{"helix", 3, 512, func(n int) Entry {
	axes, small := orthonormal(3, n, stream.New(0, "helix axes").Rand), geometry.NewSphere(3)
	draw := func(dst []float64, rng *rand.Rand) {
		var noise, tangent, x [3]float64
		s := math.Pi * (2*rng.Float64() - 1)
		curve := [3]float64{math.Cos(s/2) * math.Cos(5*s), math.Cos(s/2) * math.Sin(5*s), math.Sin(s / 2)}
		for i := range noise {
			noise[i] = 0.05 * rng.NormFloat64()
		}
		small.Project(tangent[:], curve[:], noise[:])
		small.Exp(x[:], curve[:], tangent[:])
		for i := range dst {
			dst[i] = x[0]*axes[0][i] + x[1]*axes[1][i] + x[2]*axes[2][i]
		}
	}
	return Entry{Title: fmt.Sprint("Helix ", n), Manifold: geometry.NewSphere(n), Recipe: Generator{Count: 100_000, Draw: draw}}
}}

// orthonormal draws some orthonormal vectors of n coordinates, by Gram–Schmidt.
func orthonormal(count, n int, rng *rand.Rand) (axes [][]float64) {
	for range count {
		axis := make([]float64, n)
		geometry.NewEuclidean(n).Sample(axis, rng)
		for _, other := range axes {
			floats.AddScaled(axis, -floats.Dot(axis, other), other)
		}
		floats.Scale(1/floats.Norm(axis, 2), axis)
		axes = append(axes, axis)
	}
	return axes
}
