package datasets

import (
	"math"
	"math/rand/v2"

	"github.com/rmfbench/rmfbench/geometry"
)

// A board has 4×4 squares, from corner to corner + side on both axes. The first square is dark.
type board struct{ corner, side float64 }

// draw writes a point that is uniform on the dark squares.
func (b board) draw(dst []float64, rng *rand.Rand) {
	column := rng.IntN(4)
	for i, square := range []int{column, column%2 + 2*rng.IntN(2)} {
		dst[i] = b.corner + b.side/4*(float64(square)+rng.Float64())
	}
}

func (b board) logDensity(p []float64) float64 {
	column, row := math.Floor(4*(p[0]-b.corner)/b.side), math.Floor(4*(p[1]-b.corner)/b.side)
	if min(column, row) < 0 || max(column, row) > 3 || int(column+row)%2 == 1 {
		return math.Inf(-1)
	}
	return -math.Log(b.side * b.side / 2)
}

var (
	torusBoard   = board{0, 2 * math.Pi}
	checkerboard = Generator{Count: 100_000, Draw: torusBoard.draw, LogDensity: torusBoard.logDensity}
)

var hyperbolicPlane, tangentBoard = geometry.NewHyperbolic(3), board{-1.5, 3}

// hyperbolicCheckerboard is Exp at the origin of a board (Sorrenson et al.). At distance r,
// Exp stretches areas by sinh r/r.
var hyperbolicCheckerboard = Generator{
	Count: 100_000, Coords: poincare.name,
	Draw: func(dst []float64, rng *rand.Rand) {
		var v [3]float64
		tangentBoard.draw(v[1:], rng)
		hyperbolicPlane.Nearest(dst, v[:])
	},
	LogDensity: func(x []float64) float64 {
		var v [3]float64
		hyperbolicPlane.Flatten(v[:], x)
		r := max(math.Hypot(v[1], v[2]), 1e-9)
		return tangentBoard.logDensity(v[1:]) - math.Log(math.Sinh(r)/r)
	},
}
