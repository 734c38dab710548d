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

func (quakesWeek) Load(_ context.Context, e Entry, _ Options) (*Dataset, error) {
	r := newReader(Source{File: "quakes-week.csv"}, &latLon)
	if err := r.read(table.Parse(r.File, strings.NewReader(quakesCSV), int64(len(quakesCSV)), r.isHeader)); err != nil {
		return nil, err
	}
	return r.dataset(e.Name, e.Title, r.Part, nil)
}
