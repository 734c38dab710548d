package datasets

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/fault"
)

// TestMain keeps every test away from the real server.
func TestMain(m *testing.M) {
	os.Setenv(mirrorVariable, "off")
	os.Exit(m.Run())
}

// emptyCache gives the test a cache folder of its own, and returns it.
func emptyCache(t *testing.T) string {
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(name, home)
	}
	return Options{}.folders()[0]
}

func save(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// must panics on an error, which fails the test with its message.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const sites = 24

// site is a made-up position. The sites cover all four hemispheres.
func site(i int) (lat, lon float64) {
	return float64(i*7%sites)*7 - 80.25, float64(i*5%sites)*14 - 170.125
}

// rows has a line for each site. The format's arguments are the latitude, the
// longitude, the row's number, their sizes and letters (4 to 7), and the
// longitude from 0 to 360.
func rows(format string) string {
	var text strings.Builder
	for i := range sites {
		lat, lon := site(i)
		north, east := "N", "E"
		if lat < 0 {
			north = "S"
		}
		if lon < 0 {
			east = "W"
		}
		fmt.Fprintf(&text, format+"\n", lat, lon, i, math.Abs(lat), north, math.Abs(lon), east, math.Mod(lon+360, 360))
	}
	return text.String()
}

func names(list ...string) (columns []Column) {
	for _, name := range list {
		columns = append(columns, Column{Name: name})
	}
	return columns
}

// wantInput checks that err is about unusable input and mentions every part.
func wantInput(t *testing.T, err error, parts ...string) {
	t.Helper()
	if !fault.IsInput(err) {
		t.Fatalf("got %v, want an input error with %q", err, parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("the error lacks %q: %v", part, err)
		}
	}
}

func wantNear(t *testing.T, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d numbers, want %d", len(got), len(want))
	}
	for i := range got {
		if !(math.Abs(got[i]-want[i]) <= tolerance) {
			t.Fatalf("number %d is %v, want %v ± %g", i, got[i], want[i], tolerance)
		}
	}
}

// mean averages f of each coordinate.
func mean(d *Dataset, f func(float64) float64) []float64 {
	sums := make([]float64, d.Manifold.Ambient())
	for i, x := range d.Points {
		sums[i%len(sums)] += f(x) / float64(d.Count(d.Part))
	}
	return sums
}

func itself(x float64) float64 { return x }

func builtIn(name string, o Options) (*Dataset, error) {
	return BuiltIn().Open(context.Background(), name, nil, o)
}

func readFile(source Source) (*Dataset, error) { return source.Open(context.Background(), "mine") }

func readSamples(path string, m geometry.Manifold, coords string) (Part, error) {
	f, err := NewFormat(m, coords)
	if err != nil {
		return Part{}, err
	}
	points, err := f.ReadSamples(context.Background(), path)
	return Part{Points: points}, err
}

func csvOf(f Format, p Part, classes []string) string {
	var out strings.Builder
	must(0, f.Write(&out, "csv", p, classes))
	return out.String()
}
