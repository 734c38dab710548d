package datasets

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio/npy"
	"gonum.org/v1/gonum/mat"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/stream"
)

func uniform(m geometry.Manifold, n int) Part {
	p, rng := Part{Points: make([]float64, n*m.Ambient())}, stream.New(1, "test").Rand
	for x := range slices.Chunk(p.Points, m.Ambient()) {
		m.Sample(x, rng)
	}
	return p
}

func written(format string, m geometry.Manifold, coords string, p Part, classes []string) string {
	var out strings.Builder
	must(0, must(NewFormat(m, coords)).Write(&out, format, p, classes))
	return out.String()
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	manifolds := []geometry.Manifold{
		geometry.NewSphere(2), geometry.NewSphere(3), geometry.NewSphere(9),
		geometry.NewTorus(1), geometry.NewTorus(7), so3, geometry.NewEuclidean(2), geometry.NewHyperbolic(3),
	}
	for _, m := range manifolds {
		for _, coords := range append(CoordsNames(), Ambient) {
			if _, err := NewFormat(m, coords); err != nil {
				continue
			}
			for _, format := range []string{"csv", "npy"} {
				t.Run(m.Name()+" "+coords+" "+format, func(t *testing.T) {
					want := uniform(m, 50)
					path := save(t, "points."+format, written(format, m, coords, want, nil))
					wantNear(t, must(readSamples(path, m, coords)).Points, want.Points, 1e-12)
					if coords != Ambient {
						got := must(readFile(Source{File: path, Coords: coords}))
						if got.Hash != (&Dataset{Manifold: m, Part: want}).hash() {
							t.Error("the hash has changed")
						}
					}
					one := Part{Points: want.Points[:m.Ambient()]}
					path = save(t, "one."+format, written(format, m, coords, one, nil))
					wantNear(t, must(readSamples(path, m, coords)).Points, one.Points, 1e-12)
				})
			}
		}
	}
}

func TestDegreesAreWrittenAsTheyWereRead(t *testing.T) {
	text := clean + "31.1,35.683\n"
	d := must(readFile(Source{File: save(t, "mine.csv", text), Coords: "latlon"}))
	if got := written("csv", d.Manifold, d.Coords, d.Part, nil); got != text {
		t.Errorf("got\n%s", got)
	}
}

func TestLabelsStayText(t *testing.T) {
	classes := []string{"'=x", "+a", "-1", "=1+1", "@sum", "a, \"b\"", "x;=y"}
	m := geometry.NewTorus(2)
	p := uniform(m, 5*len(classes))
	for i := range 5 * len(classes) {
		p.Labels = append(p.Labels, i%len(classes))
	}
	text := written("csv", m, "degrees", p, classes)
	records := must(csv.NewReader(strings.NewReader(text)).ReadAll())
	for i, want := range []string{"label", "''=x", "'+a", "-1", "'=1+1", "'@sum", "a, \"b\"", "x;=y"} {
		if records[i][2] != want {
			t.Errorf("line %d has the label %q, want %q", i+1, records[i][2], want)
		}
	}
	path := save(t, "labelled.csv", text)
	got := must(readFile(Source{File: path, Coords: "degrees", Label: Column{Name: "label"}}))
	if !slices.Equal(got.Classes, classes) || !slices.Equal(got.Labels, p.Labels) {
		t.Errorf("read back %q and %v", got.Classes, got.Labels)
	}
	wantNear(t, must(readSamples(path, m, "degrees")).Points, p.Points, 1e-13)
}

func TestAnotherLibraryReadsOurArrays(t *testing.T) {
	p := uniform(so3, 5)
	var got mat.Dense
	must(0, npy.Read(bytes.NewBufferString(written("npy", so3, Ambient, p, nil)), &got))
	if !mat.Equal(&got, mat.NewDense(5, 9, p.Points)) {
		t.Errorf("got %v", mat.Formatted(&got))
	}
}

func TestWriteErrorsAreReturned(t *testing.T) {
	r, w := io.Pipe()
	r.Close()
	if err := must(NewFormat(so3, Ambient)).Write(w, "csv", uniform(so3, 1000), nil); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkMillionRows(b *testing.B) {
	for coords, m := range map[string]geometry.Manifold{"latlon": geometry.NewSphere(3), "matrix": so3} {
		p := uniform(m, 1e6)
		for _, format := range []string{"csv", "npy"} {
			path := save(b, "points."+format, written(format, m, coords, p, nil))
			b.Run("write "+coords+" "+format, func(b *testing.B) {
				for b.Loop() {
					must(0, must(NewFormat(m, coords)).Write(io.Discard, format, p, nil))
				}
			})
			b.Run("read "+coords+" "+format, func(b *testing.B) {
				for b.Loop() {
					must(readFile(Source{File: path, Coords: coords}))
				}
			})
		}
	}
}
