package datasets

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/rmfbench/rmfbench/datasets/table"
	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/fault"
)

// fuzzReader checks that any file is refused as input or gives points of the
// manifold, and that those points and labels survive being written and read.
func fuzzReader(t *testing.T, content []byte, kind, first, label uint8) {
	c := allCoords[int(kind)%len(allCoords)]
	parse := func(content []byte, source Source) (*reader, error) {
		r := newReader(source, c)
		return r, r.read(table.Parse("fuzz", bytes.NewReader(content), int64(len(content)), r.isHeader))
	}
	source := Source{Missing: []string{"999", "n/a"}, Label: Column{Position: int(label % 12)}}
	for i := 0; first%4 > 0 && i < max(len(c.roles), 2); i++ {
		source.Columns = append(source.Columns, Column{Position: int(first%4) + i})
	}
	r, err := parse(content, source)
	if err != nil {
		if !fault.IsInput(err) {
			t.Fatalf("not an input error: %v", err)
		}
		return
	}
	m := r.manifold
	flat, nearest := make([]float64, m.Ambient()), make([]float64, m.Ambient())
	for x := range slices.Chunk(r.Points, m.Ambient()) {
		m.Flatten(flat, x)
		if m.Nearest(nearest, flat); !(m.Distance(x, nearest) < 1e-9) || math.IsNaN(geometry.Dot(x, x)) {
			t.Fatalf("%v is not on the %s", x, m.Name())
		}
	}
	if len(r.Points) == 0 || c.ifRadians != nil && len(r.Points) >= MinPoints*m.Ambient() {
		return // wrapping can make degrees small enough to pass for radians
	}
	source = Source{}
	if r.Labels != nil {
		source.Label.Name = "label"
	}
	text := written("csv", m, c.name, r.Part, r.classes.names)
	again, err := parse([]byte(text), source)
	if err != nil || len(again.Points) != len(r.Points) || !slices.Equal(again.Labels, r.Labels) || !slices.Equal(again.classes.names, r.classes.names) {
		t.Fatalf("%q with classes %q does not read back: %v", text, r.classes.names, err)
	}
}

func FuzzText(f *testing.F) {
	for _, c := range respellings {
		f.Add([]byte(c.text[:min(len(c.text), 120)]), uint8(0), uint8(0), uint8(0))
	}
	f.Add([]byte("phi psi kind\n10.5 -20 a\n-30 40.5 \"b, c\"\n"), uint8(2), uint8(1), uint8(3))
	f.Add([]byte("# t qx qy qz qw\n1 0 0.6 0 0.8\n"), uint8(6), uint8(0), uint8(1))
	f.Add([]byte("0,-1,0,1,0,0,0,0,1.01,=a\n"), uint8(4), uint8(1), uint8(10))
	f.Fuzz(fuzzReader)
}

func FuzzArray(f *testing.F) {
	for i, c := range allCoords {
		m := must(geometry.BuiltIn().New(c.manifold, max(c.ambient, 2)))
		f.Add([]byte(written("npy", m, c.name, uniform(m, 2), nil)), uint8(i), uint8(0), uint8(0))
	}
	f.Fuzz(fuzzReader)
}
