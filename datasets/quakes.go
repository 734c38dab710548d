package datasets

import (
	"context"
	_ "embed"
	"strings"

	"github.com/rmfbench/rmfbench/datasets/table"
)

//go:embed quakes-week.csv
var quakesCSV string

// quakesWeek is a week of the USGS earthquake feed, which is in the public
// domain. It gives the demo real data with no download.
type quakesWeek struct{}

func (quakesWeek) Load(ctx context.Context, e Entry, _ Options) (*Dataset, error) {
	r, err := newReader(Source{File: "quakes-week.csv", Coords: latLon.name})
	if err != nil {
		return nil, err
	}
	t, err := table.Parse(r.File, strings.NewReader(quakesCSV), int64(len(quakesCSV)), r.options())
	if err == nil {
		err = r.read(ctx, t)
	}
	return r.dataset(e.Title, r.Part), err
}
