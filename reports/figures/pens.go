package figures

import (
	"hash/crc32"
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/rmfbench/rmfbench/reports/summary"
)

// methodColors are Okabe and Ito's for the commonest methods, and Paul Tol's for the rest.
// A method's place in the list gives its marker.
var methodColors = []struct {
	method string
	color  color.NRGBA
}{
	{"rmf", blue}, {"rmf-mt", vermilion}, {"rfm", green}, {"emf", rgb(0x56b4e9)}, {"rct", rgb(0x882255)},
	{"mixture", rgb(0xe69f00)}, {"kde", rgb(0xcc79a7)}, {"alpha-rmf", rgb(0xaa4499)}, {"irmf", rgb(0x117733)}, {"rmf-ot", rgb(0xee3377)},
	{"g-psd", rgb(0x999933)}, {"g-esd", rgb(0x332288)}, {"g-lsd", rgb(0x44aa99)}, {"rmf-distill", rgb(0x997700)},
	{"woo-rmf", rgb(0x004488)}, {"rdm", rgb(0x994455)},
}

// otherColors are shared out, by their names, among the methods that have none above.
var otherColors = []color.NRGBA{rgb(0xcc3311), rgb(0x8c564b), rgb(0x7b52d3), rgb(0x66aa00), rgb(0x00a5c4), rgb(0xc400a8), rgb(0x556b7a)}

var (
	dot    = polygon{12, 0}
	shapes = []draw.GlyphDrawer{dot, polygon{4, 0.5}, polygon{3, 0}, polygon{4, 0}, polygon{3, 0.5}}
	dashes = [][]vg.Length{nil, {3.5, 2.5}, {0.5, 2}, {5, 2, 0.5, 2}, {8, 2.5}, {4, 2, 0.5, 2, 0.5, 2}}
)

// methodPen depends on the method's key alone, so that it is the same in every figure.
func methodPen(method string) pen {
	for i, m := range methodColors {
		if m.method == method {
			return pen{color: m.color, width: 1, shape: shapes[i%len(shapes)]}
		}
	}
	n := int(crc32.ChecksumIEEE([]byte(method)) >> 1)
	return pen{color: otherColors[n%len(otherColors)], width: 1, shape: shapes[n%len(shapes)]}
}

// A series is a line of a figure: a method, and what sets it apart from the method's other lines.
type series struct{ method, variant string }

// pen gives a series its method's colour. Later series of a colour differ in dashes and marker.
func (f *Figure) pen(s series) pen {
	if !slices.Contains(f.series, s) {
		f.series = append(f.series, s)
	}
	p := methodPen(s.method)
	earlier := 0
	for _, other := range f.series[:slices.Index(f.series, s)] {
		if methodPen(other.method).color == p.color {
			earlier++
		}
	}
	p.dashes, p.shape = dashes[earlier%len(dashes)], shapes[(slices.Index(shapes, p.shape)+earlier)%len(shapes)]
	return p
}

func (f *Figure) penOf(c summary.Cell) pen { return f.pen(series{c.Method, c.Row}) }
