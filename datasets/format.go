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
	Names   []string `json:"names"`            // of the columns
	Ambient int      `json:"ambient"`          // its coordinates in a point
	Period  float64  `json:"period,omitempty"` // if set, angles go from 0 to this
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
	factors, names := factorsOf(m), strings.Split(coords, ",")
	if coords == Ambient {
		names = slices.Repeat(names, len(factors))
	}
	if len(names) != len(factors) {
		return Format{}, fault.Input("points of %s cannot be in coords %q; give %s, or coords for each factor with commas between them", space(m), coords, Ambient)
	}
	f, start := Format{manifold: m}, 0
	for i, factor := range factors {
		c, err := coordsOn(factor, strings.TrimSpace(names[i]))
		if err != nil {
			return Format{}, err
		}
		header := c.header(factor.Ambient())
		if taken := f.Names(); slices.ContainsFunc(header, func(name string) bool { return slices.Contains(taken, name) }) {
			for j := range header {
				header[j] += fmt.Sprint("_", i+1)
			}
		}
		f.Factors = append(f.Factors, Factor{Coords: c.name, Names: header, Ambient: factor.Ambient(), coords: c, start: start})
		start += factor.Ambient()
	}
	return f, nil
}

// ParseFormat reads what String wrote of a format on m. Where nothing was
// written, as in older stores, it gives the format of the bare coords.
func ParseFormat(m geometry.Manifold, text, coords string) (Format, error) {
	if text == "" {
		return NewFormat(m, cmp.Or(coords, Ambient))
	}
	var stored Format
	if err := json.Unmarshal([]byte(text), &stored); err != nil {
		return Format{}, fault.Input("the stored format of the points is damaged: %w", err)
	}
	f, err := NewFormat(m, stored.Coords())
	if err != nil {
		return Format{}, err
	}
	if len(stored.Factors) != len(f.Factors) {
		return Format{}, fault.Input("the stored format of the points does not fit %s", space(m))
	}
	for i, s := range stored.Factors {
		own := &f.Factors[i]
		if len(s.Names) != len(own.Names) || len(s.Mean) != len(s.Scale) || len(s.Mean) != 0 && len(s.Mean) != own.Ambient {
			return Format{}, fault.Input("the stored format of the points does not fit %s", space(m))
		}
		own.Names, own.Mean, own.Scale = s.Names, s.Mean, s.Scale
		own.setPeriod(s.Period)
	}
	f.Layout = stored.Layout
	return f, nil
}

func (f *Factor) setPeriod(period float64) {
	if f.Period = period; period != 0 {
		f.coords = periodic(period)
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
	if coords == "" {
		return f, nil
	}
	other, err := NewFormat(f.manifold, coords)
	for i := 0; coords != Ambient && i < len(other.Factors); i++ {
		if other.Factors[i].Coords == f.Factors[i].Coords {
			other.Factors[i] = f.Factors[i]
		}
	}
	return other, err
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
func (f Factor) Sky() bool { return strings.HasPrefix(f.Coords, "radec") }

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
		row = row[len(own):]
	}
}
