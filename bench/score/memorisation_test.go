package score

import (
	"math"
	"slices"
	"testing"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/stream"
)

func TestMemorisationTellsCopiesFromNewPoints(t *testing.T) {
	for _, m := range []geometry.Manifold{geometry.NewSphere(3), geometry.NewTorus(7), geometry.SO3{}} {
		rng, width := stream.New(0, "points").Rand, m.Ambient()
		fresh := func(count int) []float64 {
			points := make([]float64, count*width)
			for x := range slices.Chunk(points, width) {
				m.Sample(x, rng)
			}
			return points
		}
		train, test := fresh(500), fresh(1000)
		n := newNeighbours(m, slices.Concat(train, train), test)
		for i, got := range n.distances(test[:20*width]) {
			want := math.Inf(1)
			for y := range slices.Chunk(train, width) {
				want = min(want, m.Distance(row(test, i, width), y))
			}
			if !(math.Abs(got-want) <= 1e-12) {
				t.Errorf("%s: the nearest point is %v away, not %v", m.Name(), want, got)
			}
		}
		if copies, others := n.memorisation(train), n.memorisation(fresh(1000)); copies != 1 || !(math.Abs(others-0.5) <= 0.05) {
			t.Errorf("%s: copies score %v and new points %v", m.Name(), copies, others)
		}
		// Half of these test points are twins of training points, and tie with the copies.
		if got := newNeighbours(m, train, slices.Concat(train, test)).memorisation(train); got != 0.75 {
			t.Errorf("%s: copies score %v against twins", m.Name(), got)
		}
	}
}
