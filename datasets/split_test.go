package datasets

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/geometry"
)

// numbered reads rows from first on, whose one coordinate is their number, in groups of seven.
func numbered(t *testing.T, first, n int) string {
	text := "x,animal\n"
	for i := first; i < first+n; i++ {
		text += fmt.Sprintf([]string{"%d,rat%d\n", "%d,Rat%d.\n"}[i%2], i, i/7)
	}
	return save(t, "rows.csv", text)
}

// dealt lists the numbers in each part of a split, in ascending order.
func dealt(d *Dataset, resplit *int64) (s Split, parts [3][]int) {
	s = must(d.Deal(DefaultSplitSeed, resplit))
	for i, p := range []Part{s.Train, s.Val, s.Test} {
		for _, x := range s.Format.Rows(p.Points) {
			parts[i] = append(parts[i], int(x+0.5))
		}
		slices.Sort(parts[i])
	}
	return s, parts
}

func TestSplitIsTheAuthors(t *testing.T) {
	for n, want := range map[int][]float64{827: {206, 501, 521, 55}, 12_809: {6960, 10576, 5942, 796}} {
		d := &Dataset{Manifold: geometry.NewTorus(1)}
		for i := range n {
			d.Points = append(d.Points, float64(i))
		}
		s := must(d.Deal(DefaultSplitSeed, nil))
		wantNear(t, s.Test.Points[:4], want, 0)
		if d.Count(s.Test) != n/10 || d.Count(s.Val) != n/10 || s.Kind != "" {
			t.Errorf("%d points are not divided 8:1:1", n)
		}
	}
}

func TestSplitsKeepTheirUnitsWhole(t *testing.T) {
	const n = 1400
	for _, c := range []struct {
		source Source
		kind   string
		unit   int
	}{
		{Source{Split: atRandom}, "random", 1},
		{Source{}, "blocks", 14}, // the numbers are a trajectory
		{Source{Group: Column{Name: "animal"}}, "groups", 7},
	} {
		c.source.File, c.source.Coords, c.source.Columns = numbered(t, 0, n), "euclidean", names("x")
		d := must(readFile(c.source))
		fixed, first := dealt(d, nil)
		hashes := map[string]bool{}
		for _, seed := range []*int64{nil, new(int64(0)), new(int64(1))} {
			s, parts := dealt(d, seed)
			if all := slices.Sorted(slices.Values(slices.Concat(parts[:]...))); !slices.Equal(all, interval(0, n)) || len(parts[2]) != n/10 {
				t.Errorf("%s does not divide the points 8:1:1", c.kind)
			}
			for unit := range slices.Chunk(slices.Concat(parts[:]...), c.unit) {
				if unit[0]%c.unit != 0 || unit[c.unit-1] != unit[0]+c.unit-1 {
					t.Fatalf("%s cuts the unit at %d", c.kind, unit[0])
				}
			}
			if !slices.Equal(parts[1], first[1]) || len(parts[1]) != n/10 {
				t.Errorf("%s moves the validation set", c.kind)
			}
			if seed != nil && (s.Kind != c.kind+", resplit" || slices.Equal(parts[2], first[2])) {
				t.Errorf("the kind %q is not a new deal of %s", s.Kind, c.kind)
			}
			if again, _ := dealt(d, seed); again.Hash == s.Hash {
				hashes[s.Hash] = true
			}
		}
		if len(hashes) != 3 || slices.IsSorted(fixed.Test.Points) || (fixed.Test.Groups == nil) != (c.unit == 1) {
			t.Errorf("%s has %d hashes, or its test set is not shuffled, or lacks its groups", c.kind, len(hashes))
		}
	}
}

func TestFixedTestSets(t *testing.T) {
	file, val, test := numbered(t, 0, 100), numbered(t, 100, 30), numbered(t, 130, 5)
	for kind, c := range map[string]struct {
		source    Source
		val, test []int
	}{
		"last":            {Source{Split: byLast}, interval(80, 90), interval(90, 100)},
		"files":           {Source{ValFile: val, TestFile: test}, interval(100, 130), interval(130, 135)},
		"last, test_file": {Source{Split: byLast, TestFile: test}, interval(90, 100), interval(130, 135)},
	} {
		c.source.File, c.source.Coords = file, "euclidean"
		c.source.Columns = names("x")
		d := must(readFile(c.source))
		s, parts := dealt(d, nil)
		if s.Kind != kind || !slices.Equal(parts[1], c.val) || !slices.Equal(parts[2], c.test) || !slices.Equal(parts[0], interval(0, min(c.val[0], 100))) {
			t.Errorf("%s gives %q and %v", kind, s.Kind, parts)
		}
		if p, _, _ := d.Export("test", DefaultSplitSeed, nil); !slices.IsSorted(p.Points) {
			t.Errorf("%s is not exported in the file's order", kind)
		}
		_, err := d.Deal(DefaultSplitSeed, new(int64(0)))
		wantInput(t, err, "resplit cannot")
	}
}

func TestGivenSetsAreReadByTheDataFilesNames(t *testing.T) {
	d := must(readFile(Source{
		Coords: "degrees", Label: Column{Name: "kind"},
		File:     save(t, "a.csv", "phi,psi,kind\n"+rows("%[1]g,%[2]g,wet")),
		TestFile: save(t, "b.csv", "kind,psi,phi\n"+rows("dry,%[2]g,%[1]g")),
	}))
	wantNear(t, d.Points[2*sites:], d.Points[:2*sites], 0)
	if s := must(d.Deal(DefaultSplitSeed, nil)); d.Classes[s.Test.Labels[0]] != "dry" || d.Classes[s.Val.Labels[0]] != "wet" {
		t.Errorf("classes %q, test labels %v", d.Classes, s.Test.Labels)
	}
}

func TestTooFewGroups(t *testing.T) {
	for text, want := range map[string]string{
		rows("%[1]g,%[2]g,%[5]s"):                "has 2 groups, too few",
		rows("%[1]g,%[2]g,a") + "1,2,b\n3,4,c\n": "has 1 point, too few",
	} {
		_, err := must(readFile(Source{File: save(t, "a.csv", text), Coords: "latlon", Group: Column{Position: 3}})).Deal(DefaultSplitSeed, nil)
		wantInput(t, err, want)
	}
}

func TestOnlyATrajectoryGetsBlocks(t *testing.T) {
	walk := must(readFile(Source{File: "testdata/walk.txt", Coords: "quaternion-xyzw"}))
	town := must(readFile(Source{File: "testdata/town.csv", Coords: "latlon"}))
	if walk.SplitKind(false) != byBlocks || town.SplitKind(false) != "" {
		t.Errorf("the walk is split by %q and the town by %q", walk.SplitKind(false), town.SplitKind(false))
	}
	if got := blocks(23); !slices.Equal(slices.Compact(got), []int{0, 1, 2, 3}) {
		t.Errorf("23 rows have the blocks %v", got)
	}
}

// A fleet's log has a row for each vehicle in turn. Its shuffled rows are as clustered, yet no trajectory.
func TestInterleavedTracksGetBlocks(t *testing.T) {
	for _, tracks := range []int{2, 7, 40} {
		rng := rand.New(rand.NewPCG(1, uint64(tracks)))
		at, rows := make([][3]float64, tracks), make([]string, 8000)
		for i := range rows {
			p := &at[i%tracks]
			if i < tracks {
				*p = [3]float64{10 * rng.Float64(), 10 * rng.Float64(), 7 * rng.Float64()}
			}
			p[2] += rng.NormFloat64() / 10
			p[0], p[1] = p[0]+math.Sin(p[2])/100, p[1]+math.Cos(p[2])/100
			rows[i] = fmt.Sprintf("%f,%f\n", p[0], p[1])
		}
		for _, want := range []string{byBlocks, ""} {
			d := must(readFile(Source{File: save(t, "fleet.csv", "lat,lon\n"+strings.Join(rows, "")), Coords: "latlon"}))
			if got := d.SplitKind(false); got != want {
				t.Errorf("%d tracks are split by %q, not %q", tracks, got, want)
			}
			rng.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		}
	}
}

func TestReadingCanBeInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	own := map[string]Source{"mine": {File: save(t, "a.csv", strings.Repeat(clean, 10)), Coords: "latlon"}}
	for _, name := range []string{"mine", "grasps", "quakes-week"} {
		if _, err := BuiltIn().Open(ctx, name, own, Options{}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
