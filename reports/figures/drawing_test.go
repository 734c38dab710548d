package figures

import (
	"math"
	"slices"
	"testing"

	"github.com/rmfbench/rmfbench/internal/stream"
	"github.com/rmfbench/rmfbench/store"
)

func TestThinningKeepsSpikesAndEnds(t *testing.T) {
	rng := stream.New(0, "spikes")
	for _, n := range []int{601, 6000, 100_003} {
		points := make([]xy, n)
		for i := range points {
			points[i] = xy{float64(i), rng.Float64()}
		}
		points[n/3].y, points[n/3+1].y, points[n-2].y = 50, -50, 9
		kept := thin(points, 300)
		if len(kept) > 602 || !slices.IsSortedFunc(kept, func(a, b xy) int { return int(a.x - b.x) }) {
			t.Errorf("%d points became %d, or lost their order", n, len(kept))
		}
		for _, i := range []int{0, n / 3, n/3 + 1, n - 2, n - 1} {
			if !slices.Contains(kept, points[i]) {
				t.Errorf("point %d of %d is lost", i, n)
			}
		}
	}
}

func TestRunningMeanIsCentred(t *testing.T) {
	points := make([]xy, 1000)
	for i := range points {
		points[i] = xy{float64(i), float64(i + 21*(i%21/20))} // a ramp, and spikes that average 1
	}
	means := runningMean(points)
	for _, m := range means[2 : len(means)-3] {
		if !(math.Abs(m.y-m.x-1) < 1e-9) {
			t.Fatalf("the mean at %v is %v", m.x, m.y)
		}
	}
	if means[0].x != 0 || means[len(means)-1].x != 999 {
		t.Errorf("the mean runs from %v to %v", means[0], means[len(means)-1])
	}
}

// winding counts how often the rings go round a point.
func winding(rings [][]xy, p xy) (turns int) {
	for _, ring := range rings {
		for i, b := range ring[1:] {
			if a := ring[i]; (a.y <= p.y) != (b.y <= p.y) && a.x+(p.y-a.y)*(b.x-a.x)/(b.y-a.y) > p.x {
				turns += int(math.Copysign(1, b.y-a.y))
			}
		}
	}
	return turns
}

func TestLandLiesWhereItShould(t *testing.T) {
	for _, place := range []struct {
		name string
		at   xy
		land bool
	}{
		{"Sahara", xy{10, 23}, true}, {"Australia", xy{134, -25}, true}, {"South Pole", xy{100, -89}, true},
		{"Chukotka, west of the antimeridian", xy{178, 67}, true}, {"Chukotka, east of it", xy{-177, 67}, true},
		{"Norwegian Sea, level with Chukotka", xy{0, 67}, false}, {"Atlantic, level with Fiji", xy{-20, -16.5}, false},
		{"Caspian", xy{51, 42}, false}, {"Southern Ocean", xy{-150, -65}, false},
	} {
		if got := winding(land(xy{-180, -90}, xy{180, 90}, equalEarth), equalEarth(place.at)) != 0; got != place.land {
			t.Errorf("%s: land is %t", place.name, got)
		}
	}
}

func TestEqualEarthKeepsAreas(t *testing.T) {
	const step = 1e-4
	for _, p := range []xy{{0, 0}, {170, 40}, {-60, -80}} {
		at, east, north := equalEarth(p), equalEarth(xy{p.x + step, p.y}), equalEarth(xy{p.x, p.y + step})
		ratio := (east.x - at.x) * (north.y - at.y) / (step * degree * step * degree * math.Cos(p.y*degree))
		if !(math.Abs(ratio-1) < 1e-4) {
			t.Errorf("areas at %v grow by %v", p, ratio)
		}
	}
}

func TestPickSpreadsOverTheWholeSet(t *testing.T) {
	p := store.Points{Ambient: 1, Values: []float64{math.NaN(), math.Inf(1)}}
	for i := range 3 * mostDots {
		p.Values = append(p.Values, float64(i))
	}
	rows := pick(p, nil)
	if len(rows) != mostDots || rows[0][0] != 0 || rows[mostDots-1][0] != 3*(mostDots-1) {
		t.Errorf("%d rows, from %v to %v", len(rows), rows[0], rows[len(rows)-1])
	}
}
