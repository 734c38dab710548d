package figures

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
)

// A Source is what figures are drawn from.
type Source struct {
	*store.Store
	Manifolds geometry.Registry
	// Density, which only the figure of that name needs, returns a run's, or nil if its model has none.
	Density func(store.Run) (LogDensity, error)
}

// A LogDensity takes rows of ambient coordinates, as the model sees them.
type LogDensity func(points []float64) ([]float64, error)

// A Recipe makes one figure from the part of a sweep that suits it.
type Recipe struct {
	ID, Title string
	Needs     string // completes "it needs"
	Suits     func(*summary.Summary, summary.Cell) bool
	Draw      func(Source, []Dataset) (*Figure, error)
}

// Samples draws samples beside test points for every dataset, in the views that fit its manifold.
var Samples = Recipe{"samples", "Samples beside test points", "a finished run", finished, BesideTest}

func finished(_ *summary.Summary, c summary.Cell) bool { return len(c.Done) > 0 }

// General lists the figures that any sweep may offer.
func General() []Recipe {
	return []Recipe{
		{"curves", "Learning curves", "a run that has finished training",
			func(_ *summary.Summary, c summary.Cell) bool { return c.Trained() }, learning},
		{"nfe", "Quality against network evaluations", "a run scored with several values of score.nfe", (*summary.Summary).ByNFE, againstNFE},
		{"compute", "Quality against training compute", "a finished run that counted its gflop",
			func(_ *summary.Summary, c summary.Cell) bool { return c.Stat(metric.GFLOP).Mean > 0 }, againstCompute},
		Samples,
	}
}

// A Dataset is one of a sweep's, with the cells that a figure may draw on.
type Dataset struct {
	store.Data
	sweep *summary.Summary
	cells []summary.Cell
}

func (d Dataset) title() string { return tables.DataTitle(d.Data) }

// Part returns the part of a sweep that the figure draws on, or nil if there is none.
func (r Recipe) Part(s *summary.Summary) *summary.Summary {
	if part := s.Only(func(c summary.Cell) bool { return r.Suits(s, c) }); len(part.Cells) > 0 {
		return part
	}
	return nil
}

// Build makes the figure from a sweep's runs. It is an input error if none suits it.
func (src Source) Build(r Recipe, s *summary.Summary) (*Figure, error) {
	part := r.Part(s)
	if part == nil {
		return nil, fault.Input("%s has nothing for figure %s, which needs %s", s.Name(), r.ID, r.Needs)
	}
	const most = 24 // past this many datasets a figure is taller than any page
	var found []Dataset
	for _, d := range part.Data[:min(len(part.Data), most)] {
		found = append(found, Dataset{d, s, part.On(d).Cells})
	}
	f, err := r.Draw(src, found)
	if err != nil {
		return nil, fmt.Errorf("figure %s: %w", r.ID, err)
	}
	f.Title = r.Title
	if len(part.Data) > most {
		f.say(fmt.Sprintf("The first %d of %d datasets are drawn.", most, len(part.Data)))
	}
	f.say(fmt.Sprintf("From %s.", s.Name()))
	if s.Missing > 0 {
		f.say(fmt.Sprintf("The sweep is not finished: it lacks %s.", words.Count(s.Missing, "run")))
	}
	return f, nil
}

// say adds sentences to the caption, unless it has them.
func (f *Figure) say(sentences ...string) {
	for _, sentence := range sentences {
		if !strings.Contains(f.Caption, sentence) {
			f.Caption = strings.TrimSpace(f.Caption + " " + sentence)
		}
	}
}

// explain adds keys to the legend, unless it has them.
func (f *Figure) explain(keys ...key) {
	for _, k := range keys {
		if !slices.ContainsFunc(f.legend, func(have key) bool { return have.label == k.label }) {
			f.legend = append(f.legend, k)
		}
	}
}

// addCharts sets panels with axes in as few rows of up to four as leave little empty.
func (f *Figure) addCharts(panels []panel) {
	switch n := len(panels); {
	case n == 0:
	case n == 1:
		f.grids = append(f.grids, grid{columns: 1, aspect: 0.33, panels: panels})
	case n == 2 || n == 4:
		f.grids = append(f.grids, grid{columns: 2, aspect: 0.58, panels: panels})
	case n <= 6 || n == 9:
		f.grids = append(f.grids, grid{columns: 3, aspect: 0.78, panels: panels})
	default:
		f.grids = append(f.grids, grid{columns: 4, aspect: 0.85, panels: panels})
	}
}

// addPairs sets two charts of each dataset: in one row for a lone dataset, and otherwise in two blocks.
func (f *Figure) addPairs(first, second []panel) {
	if len(first) == 1 {
		first, second = append(first, second...), nil
	}
	f.addCharts(first)
	f.addCharts(second)
}
