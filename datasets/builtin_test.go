package datasets

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"
	"gonum.org/v1/gonum/stat"
)

// Stored results are keyed by these hashes, so they must be the same on every
// CPU and change only on purpose.
func TestDatasetsThatNeedNoFile(t *testing.T) {
	for _, want := range []struct {
		name, hash string
		count      int
		standIn    bool
	}{
		{"quakes-week", "57a3043f16d2bd46", 1707, false},
		{"blobs", "410d92c13b2cf242", 10000, false},
		{"cone", "ed232e2e6a815d28", 20000, true},
		{"fisher", "171a5a24d625997e", 40000, true},
		{"line", "c156ba324e0d64fe", 40000, true},
		{"swiss-roll", "b8d631ab815f3522", 40000, false},
		{"so3-mixture", "f7e15eac5d2ff1f2", 60000, true},
		{"band-3", "1e53855b0625a78f", 4964, false},
		{"band-16", "b3bd5ec639a5b3a9", 14901, false},
		{"helix-3", "5befd64e6cbd5a18", 100000, false},
		{"helix-17", "b76d9067300f3760", 100000, false},
		{"checkerboard", "2d7d0739ffc45b60", 100000, false},
		{"hyperbolic-checkerboard", "48dacae2764666d6", 100000, false},
		{"grasps", "c4dfb3880d2aac5c", 100000, false},
		{"band-128", "d12af0506fab5142", 37169, false},
	} {
		d := must(builtIn(want.name, Options{}))
		noted := strings.Contains(strings.Join(d.Notes, " "), "stand-in")
		if !strings.HasPrefix(d.Hash, want.hash) || d.Count(d.Part) != want.count || noted != want.standIn {
			t.Errorf("%s has hash %.16s, %d points and notes %q", want.name, d.Hash, d.Count(d.Part), d.Notes)
		}
	}
}

// Each set of rotations lies around a known shape, at a known root mean square distance.
func TestRotationsHaveTheirShapes(t *testing.T) {
	for _, c := range []struct {
		name     string
		distance func(r []float64) float64
		want     float64
	}{
		{"cone", func(r []float64) float64 { return math.Acos(r[8]) }, 0.01 * math.Sqrt2},
		{"fisher", func(r []float64) float64 {
			corner := make([]float64, 9)
			for i, v := range r {
				corner[i] = math.Round(v)
			}
			return so3.Distance(corner, r)
		}, 0.07 * math.Sqrt(3)},
		// Near a crossing of the lines another is nearer, which takes off a few per cent.
		{"line", func(r []float64) float64 { return math.Acos(max(r[0], r[4], r[8])) }, 0.2 * math.Sqrt2 * 0.97},
		{"swiss-roll", func(r []float64) float64 {
			x, z := 10*r[1]/r[4], 10*r[7]/r[4]
			s := math.Hypot(x, z)
			return math.Remainder(math.Atan2(z, x)-s, 2*math.Pi) * s / math.Hypot(1, s)
		}, 0.01},
	} {
		var squares []float64
		for r := range slices.Chunk(must(builtIn(c.name, Options{})).Points, 9) {
			squares = append(squares, math.Pow(c.distance(r), 2))
			if c.name == "swiss-roll" && !(math.Abs(so3.Vector(r).Y) < 1e-12) {
				t.Fatal("a rotation of the swiss roll is not the shortest from the y axis")
			}
			if !(math.Abs(r3.Dot(vector(r), r3.Cross(vector(r[3:]), vector(r[6:])))-1) < 1e-12) {
				t.Fatalf("%s has %v, which is no rotation", c.name, r)
			}
		}
		if got := math.Sqrt(stat.Mean(squares, nil)); !(math.Abs(got/c.want-1) < 0.04) {
			t.Errorf("%s lies %.4f from its shape, want %.4f", c.name, got, c.want)
		}
	}
}

func TestFisherVisitsTheWholeCube(t *testing.T) {
	corners := map[[9]int]bool{}
	for r := range slices.Chunk(must(builtIn("fisher", Options{})).Points, 9) {
		var corner [9]int
		for i, v := range r {
			corner[i] = int(math.Round(v))
		}
		corners[corner] = true
	}
	if len(corners) != 24 {
		t.Errorf("%d modes, want 24", len(corners))
	}
}

func TestBlobsSitOnTheirCentres(t *testing.T) {
	shrink := math.Exp(-0.25 * 0.25 / 2)
	want := []float64{
		shrink * (1 + math.Cos(2) + math.Cos(4) + math.Cos(1)) / 4,
		shrink * (1 + math.Cos(1) + math.Cos(5) + math.Cos(4)) / 4,
	}
	wantNear(t, mean(must(builtIn("blobs", Options{})), math.Cos), want, 0.025) // four standard errors
}

func TestBands(t *testing.T) {
	d := must(builtIn("band-5", Options{}))
	// On S⁴ a coordinate has density 3(1 − x²)/4.
	if want := 50_000 * 1.5 * (0.1 - 0.001/3); !(math.Abs(float64(d.Count(d.Part))-want) < 4*math.Sqrt(want)) {
		t.Errorf("%d points, want about %.0f", d.Count(d.Part), want)
	}
	if !d.Inside(d.Points) || d.Inside([]float64{0.8, 0.6, 0, 0, 0}) {
		t.Error("Inside is wrong")
	}
	for _, name := range []string{"band-2", "band-129", "band--4"} {
		wantInput(t, BuiltIn().Known(name), "band-3 to band-128")
	}
	wantInput(t, BuiltIn().Known("band-08"), `the nearest is "band-8"`)
}

func TestMixtureIsLabelled(t *testing.T) {
	d := must(builtIn("so3-mixture", Options{}))
	test := must(d.Deal(DefaultSplitSeed, nil)).Test
	if !slices.Equal(d.Classes, []string{"cone", "fisher", "swiss-roll"}) || len(test.Labels) != 6000 {
		t.Fatalf("classes %q and %d test labels", d.Classes, len(test.Labels))
	}
	for i, label := range test.Labels {
		if label == 0 && test.Points[9*i+8] < 0.99 {
			t.Fatalf("test point %d is labelled cone, and is not in it", i)
		}
	}
}

func TestOwnDatasetComesBeforeBuiltIn(t *testing.T) {
	own := map[string]Source{"cone": {File: save(t, "mine.csv", clean), Coords: "latlon"}}
	if d := must(BuiltIn().Open(t.Context(), "cone", own, Options{})); d.Count(d.Part) != sites || d.Notes != nil {
		t.Errorf("got %d points and notes %q", d.Count(d.Part), d.Notes)
	}
}
