package datasets

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/datasets/table"
)

// checkNames refuses columns whose own names contradict the coords, as when
// longitude comes first, or a quaternion's w is at the wrong end.
func (r *reader) checkNames(p *piece) error {
	t, names := r.table, r.names(p.columns)
	if order := p.coords.resemble(names); p.coords.roles != nil && len(order) == len(names) {
		if slices.IsSorted(order) {
			return nil
		}
		advice := columnsLine(at(p.columns, order))
		for _, other := range allCoords {
			if order := other.resemble(names); other.manifold == p.coords.manifold && len(order) == len(names) && slices.IsSorted(order) {
				advice = fmt.Sprintf("coords = %q", other.name)
			}
		}
		return t.Errorf("%s are not in the order of coords %q; write %s", t.Describe(p.columns...), p.coords.name, advice)
	}
	other, order := namedCoords(names, p.coords)
	switch {
	case other == nil || r.foreign:
		return nil
	case p.coords.name == latLon.name && other.isSky() && slices.IsSorted(order):
	case !p.coords.mistakes(other) || p.Columns != nil && (p.coords.roles == nil || p.Columns[0].Name == ""):
		return nil
	}
	return r.otherCoords(p, other, at(p.columns, order))
}

// mistakes reports whether the other's columns, three angles of a rotation, would pass for c's.
func (c *coords) mistakes(other *coords) bool {
	return other.manifold == matrix.manifold && other.turn != 0 && (c.manifold == degrees.manifold || c.manifold == other.manifold)
}

// otherCoords is the error for columns that have the names of other coords.
func (r *reader) otherCoords(p *piece, other *coords, columns []int) error {
	t, otherwise := r.table, ""
	if other.isSky() {
		other = &raDecDegrees
		if ra := columns[0]; !r.says(ra, degreeWords) && !slices.ContainsFunc(r.head(ra), pastADay) {
			other, otherwise = &raDecHours, `; if it is in degrees, the coords are "radec-degrees"`
		}
	} else if p.coords.mistakes(other) {
		otherwise = "; if they only look so, keep the coords and list their positions as columns"
	}
	advice := fmt.Sprintf("coords = %q", other.name)
	if p.Columns != nil || !slices.Equal(other.recognise(t.Names), columns) {
		advice += " and " + columnsLine(columns)
	}
	return t.Errorf("%s have the names of %s, which coords %q would misread; write %s%s", t.Describe(columns...), other.what, p.coords.name, advice, otherwise)
}

func pastADay(cell string) bool {
	v, _, _ := table.ParseNumber(cell)
	return v < 0 || v > 24
}

const (
	degreeWords = "deg degree degrees radeg °"
	hourWords   = "h hr hrs hour hours hms time"
)

// says reports whether a column's name has one of these words.
func (r *reader) says(column int, words string) bool {
	return slices.ContainsFunc(wordsOf(strings.ReplaceAll(r.names([]int{column})[0], "°", " deg ")), func(word string) bool {
		return slices.Contains(strings.Fields(words), word)
	})
}

// checkValues refuses a table whose numbers, taken together, say that it was misread.
func (r *reader) checkValues() error {
	for _, p := range r.pieces {
		for _, check := range []func(*piece) error{r.checkNoon, r.checkHours, r.checkRadians, r.checkThousands} {
			if err := check(p); err != nil {
				return err
			}
		}
	}
	return r.checkPlaceholders()
}

// checkNoon refuses times of day whose "PM" is in a column of its own.
func (r *reader) checkNoon(p *piece) error {
	for _, c := range p.columns {
		if slices.ContainsFunc(r.head(c+1), func(cell string) bool { return plain(cell) == "pm" }) && r.isClock(c) {
			return r.table.Errorf("%s is followed by AM and PM; write the times on a 24-hour clock", r.table.Describe(c))
		}
	}
	return nil
}

// checkHours refuses degrees between 0 and 24 that are named or written as hours, or that fill a day.
func (r *reader) checkHours(p *piece) error {
	if !r.wary || p.Period != 0 || p.coords.turn != 360 {
		return nil
	}
	for i, c := range p.columns {
		values := r.survey.column(p.from + i)
		if len(values) == 0 || values[0] < 0 || values[len(values)-1] > 24 || !p.coords.wraps(i) || r.says(c, degreeWords) {
			continue
		}
		hours := r.says(c, hourWords) || r.isClock(c) || values[0] < 2 && values[len(values)-1] > 22
		advice := "period = 24"
		switch {
		case p.coords.isSky() && hours:
			advice = `coords = "radec-hours"`
		case p.coords == &latLon && raDecHours.resemble(r.names(p.columns)) != nil:
			advice = `coords = "radec-hours" and ` + columnsLine([]int{c, p.columns[0]})
		case p.coords != &degrees || !hours:
			continue
		case p.count > 1:
			advice = "period = 24, in a [[dataset.NAME.part]] of its own if the other angles are degrees"
		}
		return r.table.Errorf("%s is between 0 and 24, so it looks like hours; write %s; if it really is degrees, write period = 360", r.table.Describe(c), advice)
	}
	return nil
}

// checkRadians refuses degrees that are all so small that they must be radians, and radians named as degrees.
func (r *reader) checkRadians(p *piece) error {
	t, inDegrees := r.table, slices.ContainsFunc(p.columns, func(c int) bool { return r.says(c, degreeWords) })
	if p.coords == &radians && inDegrees && r.wary {
		return t.Errorf(`the header says that %s are in degrees; write coords = "degrees", or correct the header`, t.Describe(p.columns...))
	}
	if p.Period != 0 || p.coords.turn != 360 || p.coords.period != 0 || inDegrees || r.survey.len() < MinPoints {
		return nil
	}
	largest := 0.0
	for i := range p.columns {
		values := r.survey.column(p.from + i)
		size := max(-values[0], values[len(values)-1])
		if largest = max(largest, size); size > turnInRadians || size > turnInRadians/4 && p.coords.manifold == latLon.manifold && !p.coords.wraps(i) {
			return nil
		}
	}
	advice := fmt.Sprint("write period = ", 2*math.Pi, "; if they really are degrees, write period = 360")
	if r.foreign {
		advice = "convert them to degrees, or say which coords the file has"
	} else if p.coords == &degrees {
		advice = `write coords = "radians"; if they really are degrees, write period = 360`
	}
	return t.Errorf("no angle in %s is past %.3g, so these look like radians; %s", t.Describe(p.columns...), largest, advice)
}

var thousands = regexp.MustCompile(`^[-−+]?[1-9]\d{0,2},\d{3}$`)

// checkThousands refuses a Euclidean column such as "987", "1,234". Other coordinates
// are under a thousand, so their commas are decimal.
func (r *reader) checkThousands(p *piece) error {
	for i := 0; p.coords == &euclidean && i < p.count; i++ {
		cells := r.head(p.columns[i])
		commas := slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return !strings.Contains(cell, ",") })
		if len(commas) > 0 && len(commas) < len(cells) && !slices.ContainsFunc(commas, func(cell string) bool { return !thousands.MatchString(cell) }) {
			return r.table.Errorf("%s has %s, whose comma may be decimal or may group thousands; save the numbers without grouping, and with a decimal point", r.table.Describe(p.columns[i]), table.Quote(commas[0]))
		}
	}
	return nil
}
