package datasets

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/fault"
)

// Ambient, as coords, means the coordinates that the manifold itself uses.
const Ambient = "ambient"

// slack is how far a unit vector's length, or a product of a rotation's rows,
// may be off. Rounding to two decimals moves them by less than 0.02.
const slack = 0.03

// A coords is a way to write a point as a row of numbers.
type coords struct {
	name     string
	what     string // for messages, if it has roles
	manifold string
	// ambient is the manifold's number of coordinates. If it is 0, the manifold has
	// one for each column, and extra more.
	ambient, extra int
	// native marks the coordinates that Ambient stands for.
	native bool
	// roles holds, for each column, the names that it goes by. We write the first.
	// Without roles, any number of columns will do, and we number them after stem.
	roles []string
	stem  string
	// family lists, in their usual order, the names that such columns go by, with
	// or without a number.
	family string
	// hemispheres holds each column's letters, the positive one first.
	hemispheres []string
	// turn is a full turn if the columns are angles, radians aside, and period is that
	// if the user has set it. All angles go round, but for the bounded column, from 1.
	turn, period float64
	bounded      int

	// decode checks a row and writes its point. encode does the reverse.
	decode func(dst, row []float64) *misfit
	encode func(row, x []float64)
}

// A misfit says why a row is not a point.
type misfit struct {
	column int // among the point's own, or wholeRow
	reason string
}

const wholeRow = -1

func misfitf(column int, format string, args ...any) *misfit {
	return &misfit{column, fmt.Sprintf(format, args...)}
}

var allCoords = []*coords{
	&latLon, &unitVector, &degrees, &radians, &matrix, &rotationVector, &quaternionXYZW, &quaternionWXYZ,
	&eulerZXZ, &eulerZYZ, &eulerZYX, &raDecDegrees, &raDecHours, &euclidean, &poincare,
}

func (c *coords) ambientOf(columns int) int { return cmp.Or(c.ambient, columns+c.extra) }

func (c *coords) wraps(column int) bool { return c.turn != 0 && column+1 != c.bounded }

// CoordsNames lists the values of a Source's Coords.
func CoordsNames() []string {
	names := make([]string, len(allCoords))
	for i, c := range allCoords {
		names[i] = c.name
	}
	return names
}

func findCoords(name string, period float64) (*coords, error) {
	i := slices.Index(CoordsNames(), name)
	switch {
	case i < 0:
		return nil, fault.Unknown("coords", name, CoordsNames())
	case period == 0:
		return allCoords[i], nil
	case allCoords[i].turn != 360:
		return nil, fault.Input(`period is for coords in degrees, such as "degrees", and not for %q`, name)
	}
	return allCoords[i].withPeriod(period), nil
}

// coordsOn finds coords, Ambient among them, that describe points of m.
func coordsOn(m geometry.Manifold, name string) (*coords, error) {
	valid := []string{Ambient}
	for _, c := range allCoords {
		if c.manifold != m.Name() || c.ambient != 0 && c.ambient != m.Ambient() {
			continue
		}
		if c.name == name || c.native && name == Ambient {
			return c, nil
		}
		valid = append(valid, c.name)
	}
	if name == Ambient {
		return embedding(m), nil
	}
	return nil, fault.Input("points of this %s cannot be in coords %q; choose from %s", m.Name(), name, strings.Join(valid, ", "))
}

// embedding is Ambient on a manifold that has no coords of its own.
func embedding(m geometry.Manifold) *coords {
	return &coords{
		name: Ambient, manifold: m.Name(), stem: "x", family: "x", encode: same,
		decode: func(dst, row []float64) *misfit {
			flat := make([]float64, len(row))
			m.Flatten(flat, row)
			m.Nearest(dst, flat)
			for i := range dst {
				if !(math.Abs(dst[i]-row[i]) <= slack*max(1, math.Abs(row[i]))) {
					return misfitf(wholeRow, "this is not a point of the %s", m.Name())
				}
			}
			return nil
		},
	}
}

func same(row, x []float64) { copy(row, x) }

// header names the columns of a point of so many coordinates, which matters only without roles.
func (c *coords) header(ambient int) []string {
	var names []string
	for _, role := range c.roles {
		names = append(names, strings.Fields(role)[0])
	}
	for i := 0; c.roles == nil && i < ambient-c.extra; i++ {
		names = append(names, c.stem+strconv.Itoa(i+1))
	}
	return names
}

// unitLength checks that a row is a unit vector but for rounding, and returns its length.
func unitLength(row []float64, what string) (float64, *misfit) {
	length := math.Sqrt(geometry.Dot(row, row))
	if !(math.Abs(length-1) <= slack) {
		return 0, misfitf(wholeRow, "this %s has length %.4g, not 1; check that these are the right columns, or normalise it", what, length)
	}
	return length, nil
}
