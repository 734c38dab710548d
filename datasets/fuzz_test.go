package datasets

import (
	"bytes"
	"context"
	"math"
	"slices"
	"strings"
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
		if source.Coords = c.name; first >= 128 && c.turn == 360 {
			source.Period = 24
		}
		r := must(newReader(source))
		r.wary = source.Missing != nil
		t, err := table.Parse("fuzz", bytes.NewReader(content), int64(len(content)), r.options())
		if err != nil {
			return nil, err
		}
		defer func() { r.classes.sort(r.Labels) }()
		return r, r.read(context.Background(), t)
	}
	source := Source{Missing: []string{"999", "n/a"}, Label: Column{Position: int(label % 12)}, FirstLine: int(label / 64)}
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
	m := r.format.manifold
	flat, nearest := make([]float64, m.Ambient()), make([]float64, m.Ambient())
	for x := range slices.Chunk(r.Points, m.Ambient()) {
		m.Flatten(flat, x)
		if m.Nearest(nearest, flat); !(m.Distance(x, nearest) < 1e-9*geometry.Dot(x, x)+1e-9) || math.IsNaN(geometry.Dot(x, x)) {
			t.Fatalf("%v is not on the %s", x, m.Name())
		}
	}
	if len(r.Points) == 0 || c.turn != 0 && r.count() >= MinPoints {
		return // wrapping can make degrees small enough to pass for radians
	}
	source = Source{}
	if r.Labels != nil {
		source.Label.Name = "label"
	}
	bare := Format{manifold: m}
	bare.add(r.pieces[0].coords, m.Ambient())
	text := csvOf(bare, r.Part, r.classes.names)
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
	f.Add([]byte("RA;Dec\n13h07m00s;-00:34:44\n03 19 46;+75°12'42\"\n"), uint8(12), uint8(0), uint8(0))
	f.Add([]byte("title\nphi1 Phi phi2\n10 0 350\n0 180 20\n"), uint8(8), uint8(0), uint8(128))
	f.Add([]byte(strings.Repeat("0,0\n360,20:15\n-99,10\n5.5,1\n", 6)), uint8(2), uint8(1), uint8(0))
	f.Fuzz(fuzzReader)
}

func FuzzArray(f *testing.F) {
	for i, c := range allCoords {
		m := must(geometry.BuiltIn().New(c.manifold, c.ambientOf(2)))
		f.Add([]byte(written("npy", m, c.name, uniform(m, 2), nil)), uint8(i), uint8(0), uint8(0))
	}
	f.Fuzz(fuzzReader)
}
