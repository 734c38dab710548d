package figures

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/stream"
	"github.com/rmfbench/rmfbench/store"
)

// viewsFor gives the views of a manifold whose format has these factors, in JSON.
func viewsFor(t *testing.T, manifold string, ambient int, factors string, rows [][]float64) []view {
	t.Helper()
	_, found, err := formatOf(geometry.BuiltIn(), store.Data{Manifold: manifold, Ambient: ambient, Format: `{"factors":[` + factors + `]}`})
	if err != nil {
		t.Fatal(err)
	}
	return viewsOf(found, rows)
}

const (
	onEarth = `{"coords":"latlon","names":["lat","lon"],"ambient":3}`
	onSky   = `{"coords":"radec-hours","names":["RA","Dec"],"ambient":3}`
)

// around draws unit vectors that are spread by some degrees about a longitude and latitude.
func around(centre xy, spread float64) (rows [][]float64) {
	rng, l := stream.New(0, "around"), sphere{east: 1}.lambertAt(centre)
	for range 200 {
		rows = append(rows, l.locate(xy{spread * degree * rng.NormFloat64(), spread * degree * rng.NormFloat64()}))
	}
	return rows
}

func labelsOf(ticks []plot.Tick) (labels []string) {
	for _, t := range ticks {
		labels = append(labels, t.Label)
	}
	return labels
}

func TestMapsZoomToTheRegion(t *testing.T) {
	for name, c := range map[string]struct {
		centre xy
		spread float64
		coast  bool
		tick   string
	}{
		"town": {xy{18.95, -33.4}, 0.03, false, "18.95"}, "room": {xy{18.95, -33.4}, 2e-5, false, "18.95"},
		"date line": {xy{180, -17}, 3, true, "180"}, "South Pole": {xy{0, -90}, 6, true, "180"}, "near the North Pole": {xy{-30, 80}, 4, true, "−30"},
	} {
		rows := around(c.centre, c.spread)
		v := viewsFor(t, "sphere", 3, onEarth, append(rows, unitVector(xy{0, 0})))[0] // with one stray point
		var across span
		for _, at := range v.visible(rows) {
			across.add(at.x)
		}
		if len(v.visible(rows)) != len(rows) || !(across.high-across.low > v.x.length()/2) {
			t.Errorf("%s: %d points in view, over %v of its width %v", name, len(v.visible(rows)), across.high-across.low, v.x.length())
		}
		if (v.land != nil) != c.coast || !slices.Contains(labelsOf(v.x.ticks), c.tick) || v.x.label != "lon (°)" {
			t.Errorf("%s: %d coasts, and the axis %q has %q", name, len(v.land), v.x.label, labelsOf(v.x.ticks))
		}
		bar, text := v.marks[len(v.marks)-2].(line).points, v.marks[len(v.marks)-1].(label).text
		km := earthRadius * geometry.NewSphere(3).Distance(v.locate(bar[0]), v.locate(bar[1]))
		if want := niceStep(0.9 * km); !(math.Abs(km/want-1) < 0.05) || text != tick(want).Label+" km" && text != tick(1000*want).Label+" m" {
			t.Errorf("%s: the bar of %s is %v km long", name, text, km)
		}
	}
}

func TestARepeatedPointHasAMap(t *testing.T) {
	for _, at := range []xy{{18.95, -33.4}, {0, 90}, {180, 0}} {
		rows := slices.Repeat([][]float64{unitVector(at)}, 5)
		if v := viewsFor(t, "sphere", 3, onEarth, rows)[0]; len(v.visible(rows)) != 5 || len(v.x.ticks) == 0 {
			t.Errorf("at %v, %d points are in view, with the ticks %v", at, len(v.visible(rows)), v.x.ticks)
		}
	}
}

func TestRegionsKeepTheirLand(t *testing.T) {
	for _, c := range []struct{ centre, land, sea xy }{
		{xy{180, 64}, xy{-177, 67}, xy{180, 58}}, {xy{0, -90}, xy{100, -85}, xy{-170, -73}}, {xy{0, 90}, xy{-40, 78}, xy{170, 85}},
	} {
		v := viewsFor(t, "sphere", 3, onEarth, around(c.centre, 7))[0]
		if winding(v.land, v.place(unitVector(c.land))) == 0 || winding(v.land, v.place(unitVector(c.sea))) != 0 {
			t.Errorf("about %v, %v is not land or %v is not sea", c.centre, c.land, c.sea)
		}
	}
}

func TestTheSkyIsSeenFromInside(t *testing.T) {
	for _, spread := range []float64{5, 35} {
		rows := around(xy{90, 20}, spread)
		earth, sky := viewsFor(t, "sphere", 3, onEarth, rows)[0], viewsFor(t, "sphere", 3, onSky, rows)[0]
		eastward := func(v view) float64 { return v.place(unitVector(xy{91, 20})).x - v.place(unitVector(xy{90, 20})).x }
		if !(eastward(earth) > 0 && eastward(sky) < 0) || earth.land == nil || sky.land != nil {
			t.Errorf("spread %v: east is %v on Earth and %v on the sky, which has %d coasts", spread, eastward(earth), eastward(sky), len(sky.land))
		}
		if world := earth.aspect != 1; world != (spread == 35) {
			t.Errorf("spread %v: world map is %t", spread, world)
		}
		i := slices.Index(labelsOf(sky.x.ticks), "6")
		if i < 0 || sky.x.label != "RA (h)" || !(math.Abs(lonLat(sky.locate(xy{sky.x.ticks[i].Value, sky.y.min})).x-90) < 0.1) {
			t.Errorf("spread %v: the axis %q has %v", spread, sky.x.label, sky.x.ticks)
		}
	}
}

func TestViewsPlaceAndLocatePoints(t *testing.T) {
	onDisc := make([]float64, 3)
	geometry.NewHyperbolic(3).FromBall(onDisc, []float64{0.3, -0.4})
	for _, c := range []struct {
		manifold, factors, label string
		point                    []float64
		want                     xy
	}{
		{"sphere", onEarth, "", unitVector(xy{90, 30}), equalEarth(xy{90, 30})},
		{"sphere", `{"coords":"unit-vector","names":["x","y"],"ambient":2}`, "Angle (°)", []float64{0, 1}, xy{x: 90}},
		{"torus", `{"coords":"degrees","names":["phi","psi"],"ambient":2}`, "φ (°)", []float64{300 * degree, 135 * degree}, xy{-60, 135}},
		{"torus", `{"coords":"degrees","names":["hour"],"ambient":1,"period":24,"unsigned":true}`, "hour (period 24)", []float64{300 * degree}, xy{x: 20}},
		{"hyperbolic", `{"coords":"poincare","names":["u","v"],"ambient":3}`, "u", onDisc, xy{0.3, -0.4}},
		{"torus:1,euclidean:1", `{"coords":"radians","names":["dir"],"ambient":1},{"coords":"euclidean","names":["speed"],"ambient":1}`, "dir (rad)", []float64{1, 7}, xy{1, 7}},
	} {
		views := viewsFor(t, c.manifold, len(c.point), c.factors, nil)
		if got := views[0].place(c.point); len(views) != 1 || views[0].x.label != c.label || !(math.Hypot(got.x-c.want.x, got.y-c.want.y) < 1e-9) {
			t.Errorf("%s: %v is at %v on the axis %q, want %v", c.manifold, c.point, got, views[0].x.label, c.want)
		}
		if back := views[0].locate(c.want); !slices.EqualFunc(back, c.point, func(a, b float64) bool { return math.Abs(a-b) < 1e-7 }) {
			t.Errorf("%s: %v is the place of %v, want %v", c.manifold, c.want, back, c.point)
		}
	}
}

func TestAnArcAcrossTheSeamIsShownWhole(t *testing.T) {
	rows := [][]float64{{358 * degree}, {359 * degree}, {1 * degree}, {2 * degree}}
	v := viewsFor(t, "torus", 1, `{"coords":"degrees","names":["dir"],"ambient":1,"unsigned":true}`, rows)[0]
	if labels := labelsOf(v.x.ticks); len(v.visible(rows)) != 4 || !slices.Equal(labels, []string{"358", "0", "2"}) {
		t.Errorf("%d points in view, with the ticks %q", len(v.visible(rows)), labels)
	}
}

func TestEachFactorHasItsViews(t *testing.T) {
	axesOf := func(views []view) (labels []string) {
		for _, v := range views {
			if labels = append(labels, v.x.label+"/"+v.y.label); v.locate != nil {
				t.Errorf("%s claims to show the whole manifold", labels)
			}
		}
		return labels
	}
	pose := viewsFor(t, "so3:9,euclidean:3", 12, `{"coords":"rotation-vector","names":["a","b","c"],"ambient":9},{"coords":"euclidean","names":["x","y","z"],"ambient":3}`, nil)
	peptide := viewsFor(t, "torus", 4, `{"coords":"degrees","names":["phi1","psi1","phi2","psi2"],"ambient":4}`, nil)
	unknown := viewsFor(t, "klein-bottle", 4, "", nil)
	got := strings.Join(slices.Concat(axesOf(pose), axesOf(peptide), axesOf(unknown)), "; ")
	if want := "a, b, c/; x/y; y/z; φ1 (°)/ψ1 (°); φ2 (°)/ψ2 (°); x1/x2; x3/x4"; got != want {
		t.Errorf("the axes are %s, want %s", got, want)
	}
	// This rotation takes z to y, which is its last column and not its last row.
	point := []float64{1, 0, 0, 0, 0, 1, 0, -1, 0, 4, 5, 6}
	marks := pose[0].draw(nil, cloud{rows: [][]float64{point}}).marks
	if z := marks[len(marks)-1].(mingled)[2].points[0]; z != facing([]float64{0, 1, 0}, 1) || pose[2].place(point) != (xy{5, 6}) {
		t.Errorf("the z axis is at %v, and the position at %v", z, pose[2].place(point))
	}
}

func TestContoursEncloseTheRightArea(t *testing.T) {
	side := axis{min: -2, max: 2}
	m := newMesh(view{panel: panel{x: side, y: side}, aspect: 1}, 2500)
	for _, at := range m.places {
		m.values = append(m.values, -at.x*at.x-at.y*at.y)
	}
	for level, want := range map[float64]float64{-1: math.Pi, -3: 3 * math.Pi, -9: 16, 1: 0} {
		area := 0.0
		for _, ring := range m.above(level) {
			for i, a := range ring {
				b := ring[(i+1)%len(ring)]
				area += (a.x*b.y - b.x*a.y) / 2
			}
		}
		if !(math.Abs(area-want) < 0.02) { // chords cut a little off a circle
			t.Errorf("the area above %v is %v, want %v", level, area, want)
		}
	}
}
