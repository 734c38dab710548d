package datasets

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/fault"
)

// A Format turns points, as models see them, to and from the user's columns,
// names and units. It needs no file. NewFormat and ParseFormat make one.
type Format struct {
	Factors []Factor `json:"factors"` // one, unless the manifold is a product
	Layout  Layout   `json:"layout,omitzero"`

	manifold geometry.Manifold
}

// A Factor is the columns of one factor of the manifold.
type Factor struct {
	Coords  string   `json:"coords"`
	Names   []string `json:"names"`   // of the columns
	Ambient int      `json:"ambient"` // its coordinates in a point
	// Period is a full turn in the user's units, if they have set it. Unsigned angles go
	// from 0 to a full turn, and others from minus to plus half a turn.
	Period   float64 `json:"period,omitempty"`
	Unsigned bool    `json:"unsigned,omitempty"`
	// A Euclidean coordinate x is Mean + Scale·x in the user's units.
	Mean  []float64 `json:"mean,omitempty"`
	Scale []float64 `json:"scale,omitempty"`

	coords *coords
	start  int // in a point
}

// A Layout is how the user's file was read, so that others like it can be.
type Layout struct {
	Width         int         `json:"width,omitempty"`
	Columns       []int       `json:"columns,omitempty"` // from 0
	FirstLine     int         `json:"first_line,omitempty"`
	Missing       []string    `json:"missing,omitempty"`
	MissingPoints [][]float64 `json:"missing_points,omitempty"`
}

// NewFormat is the format of bare coords on m. A product takes Ambient, or
// coords for each factor with commas between them.
func NewFormat(m geometry.Manifold, coords string) (Format, error) {
	factors, names := geometry.Factors(m), strings.Split(coords, ",")
	if coords == Ambient {
		names = slices.Repeat(names, len(factors))
	}
	if len(names) != len(factors) {
		return Format{}, fault.Input("points of %s cannot be in coords %q; give %s, or coords for each factor with commas between them", space(m), coords, Ambient)
	}
	f := Format{manifold: m}
	for i, factor := range factors {
		c, err := coordsOn(factor.Manifold, strings.TrimSpace(names[i]))
		if err != nil {
			return Format{}, err
		}
		f.add(c, factor.Ambient())
	}
	return f, nil
}

// add appends a factor, whose columns get the usual names, and returns it.
func (f *Format) add(c *coords, ambient int) *Factor {
	factor := Factor{Coords: c.name, Names: c.header(ambient), Ambient: ambient, coords: c, start: f.ambient()}
	if !distinct(append(f.Names(), factor.Names...)) {
		for i := range factor.Names {
			factor.Names[i] = fmt.Sprintf("part%d_%s", len(f.Factors)+1, factor.Names[i])
		}
	}
	f.Factors = append(f.Factors, factor)
	return &f.Factors[len(f.Factors)-1]
}

func distinct(names []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(names)))) == len(names)
}

func (f Format) ambient() (n int) {
	for _, factor := range f.Factors {
		n += factor.Ambient
	}
	return n
}

// ParseFormat reads what String wrote of a format on m. Where nothing was
// written, as in older stores, it gives the format of the bare coords.
func ParseFormat(m geometry.Manifold, text, coords string) (Format, error) {
	if text == "" {
		return NewFormat(m, cmp.Or(coords, Ambient))
	}
	var stored Format
	damaged := fault.Input("the stored format of the points is damaged, or is not one of %s", space(m))
	if json.Unmarshal([]byte(text), &stored) != nil || stored.ambient() != m.Ambient() {
		return Format{}, damaged
	}
	f, factors := Format{manifold: m, Layout: stored.Layout}, geometry.Factors(m)
	for _, s := range stored.Factors {
		// One torus may be written as several, each in its own units.
		i := slices.IndexFunc(factors, func(g geometry.Factor) bool { return g.From <= f.ambient() && f.ambient()+s.Ambient <= g.To })
		if i < 0 || s.Ambient < 1 || s.Ambient != factors[i].Ambient() && factors[i].Name() != degrees.manifold {
			return Format{}, damaged
		}
		c, err := coordsOn(factors[i].Manifold, s.Coords)
		if err == nil && s.Period > 0 {
			c, err = findCoords(s.Coords, s.Period)
		}
		if err != nil {
			return Format{}, damaged
		}
		own := f.add(c, s.Ambient)
		if len(s.Names) != len(own.Names) || len(s.Mean) != len(s.Scale) || s.Mean != nil && (c != &euclidean || len(s.Mean) != s.Ambient) {
			return Format{}, damaged
		}
		s.coords, s.start = own.coords, own.start
		*own = s
	}
	if l := f.Layout; l.Width != 0 && (len(l.Columns) != len(f.Names()) || slices.Min(l.Columns) < 0 || slices.Max(l.Columns) >= l.Width) {
		return Format{}, damaged
	}
	return f, nil
}

// rename gives the columns these names.
func (f *Format) rename(names []string) {
	f.Factors = slices.Clone(f.Factors)
	for i := range f.Factors {
		n := len(f.Factors[i].Names)
		f.Factors[i].Names, names = names[:n:n], names[n:]
	}
}

// String is the format as JSON.
func (f Format) String() string {
	text, _ := json.Marshal(f) // its numbers are finite
	return string(text)
}

// In is the format for other coords, as --coords gives them, or f itself for none.
// Only Ambient leaves Euclidean factors standardised.
func (f Format) In(coords string) (Format, error) {
	if coords == "" || coords == f.Coords() {
		return f, nil
	}
	other, err := NewFormat(f.manifold, coords)
	if err != nil || coords == Ambient {
		return other, err
	}
	for i, o := range other.Factors {
		for _, own := range f.Factors {
			if own.start == o.start && own.Ambient == o.Ambient && own.Coords == o.Coords {
				other.Factors[i] = own
			}
		}
	}
	return other, nil
}

// Coords lists the factors' coords, with commas between them.
func (f Format) Coords() string {
	names := make([]string, len(f.Factors))
	for i, factor := range f.Factors {
		names[i] = factor.Coords
	}
	return strings.Join(names, ",")
}

// Names are those of all the columns.
func (f Format) Names() (names []string) {
	for _, factor := range f.Factors {
		names = append(names, factor.Names...)
	}
	return names
}

// Sky reports whether the factor is the celestial sphere, with right ascension
// in the place of longitude.
func (f Factor) Sky() bool {
	return f.coords.isSky() || f.Coords == latLon.name && raDecDegrees.resemble(f.Names) != nil
}

// Rows gives points in the user's columns and units, len(Names) numbers for each.
func (f Format) Rows(points []float64) []float64 {
	ambient, width := f.manifold.Ambient(), len(f.Names())
	rows := make([]float64, len(points)/ambient*width)
	for i := range len(points) / ambient {
		f.encode(rows[i*width:], points[i*ambient:])
	}
	return rows
}

func (f Format) encode(row, x []float64) {
	for _, factor := range f.Factors {
		own := row[:len(factor.Names)]
		factor.coords.encode(own, x[factor.start:][:factor.Ambient])
		factor.restore(own)
		for i := 0; factor.Unsigned && i < len(own); i++ {
			if factor.coords.wraps(i) {
				own[i] = unsigned(own[i], factor.coords.turn)
			}
		}
		row = row[len(own):]
	}
}
