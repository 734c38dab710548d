package paper

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/reports/figures"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
)

// A Figure is one of the paper's, or a general one.
type Figure struct {
	figures.Recipe
	Number int // 0 for a general one
	// Samples says that it draws one model's samples and the test points of each dataset.
	Samples bool
}

// Heading is the title, after any number.
func (f Figure) Heading() string {
	if f.Number == 0 {
		return f.Title
	}
	return "Figure " + f.ID + ". " + f.Title
}

// Figures lists the paper's figures by number, then the general ones.
func Figures() (all []Figure) {
	add := func(n int, title, needs string, draw func(figures.Source, []figures.Dataset) (*figures.Figure, error), suits func(*summary.Summary, summary.Cell) bool) {
		recipe := figures.Recipe{ID: strconv.Itoa(n), Title: title, Needs: needs, Suits: suits, Draw: draw}
		all = append(all, Figure{recipe, n, n == 3 || n >= 7})
	}
	add(2, "Gradient cosine during training", "rmf-mt, or rmf with train.log_cosine, on a sphere", cosines,
		func(_ *summary.Summary, c summary.Cell) bool {
			return c.Data.Manifold == "sphere" && logsCosine(c) && !unequal(c)
		})
	add(3, "Samples and test points on a map", "a finished run on latitudes and longitudes", figures.Overlaid,
		func(_ *summary.Summary, c summary.Cell) bool { return onMap(c) && len(c.Done) > 0 })
	add(4, "Guided and unguided samples", "a finished run with guidance.conditional on labelled data", figures.Guidance,
		func(s *summary.Summary, c summary.Cell) bool { // unconditional models stand only beside a conditional one
			return labelled(c) && len(c.Done) > 0 && slices.ContainsFunc(s.On(c.Data).Cells, summary.Cell.Guided)
		})
	add(5, "iRMF's gradient cosine with no r = t rows", "irmf with train.equal = 0 and train.log_cosine on a sphere", cosines,
		func(_ *summary.Summary, c summary.Cell) bool {
			return c.Data.Manifold == "sphere" && c.Method == "irmf" && logsCosine(c) && unequal(c)
		})
	add(6, "Gradient cosine with no r = t rows", "rmf with train.equal = 0 and train.log_cosine", cosines,
		func(_ *summary.Summary, c summary.Cell) bool {
			return c.Method != "irmf" && logsCosine(c) && unequal(c)
		})
	add(7, "Torsion angles of samples and test points", "a finished run on a torus", figures.BesideTest,
		func(_ *summary.Summary, c summary.Cell) bool { return onTorus(c) && len(c.Done) > 0 })
	add(8, "Samples and test points on SO(3)", "a finished run on SO(3)", figures.BesideTest,
		func(_ *summary.Summary, c summary.Cell) bool { return onSO3(c) && len(c.Done) > 0 })
	for _, recipe := range figures.General() {
		all = append(all, Figure{recipe, 0, recipe.ID == "samples"})
	}
	return all
}

func onMap(c summary.Cell) bool {
	return slices.Contains([]string{"latlon", "radec-degrees", "radec-hours"}, c.Data.Coords)
}

// cosines prefers RMF's, since RMF-MT's training already reacts to the cosine.
func cosines(src figures.Source, datasets []figures.Dataset) (*figures.Figure, error) {
	return figures.Cosines(src, datasets, "rmf", "rmf-mt")
}

func logsCosine(c summary.Cell) bool {
	run := c.First()
	return c.Has(metric.CosineMean) || run.Status == store.Diverged && (c.Method == "rmf-mt" || run.Settings["train.log_cosine"] == true)
}

// unequal reports whether a cell trained without r = t rows.
func unequal(c summary.Cell) bool { return c.First().Settings["train.equal"] == 0.0 }

// FindFigure returns the figure with an ID: one of Figures, or the density.
func FindFigure(id string) (Figure, error) {
	var ids []string
	for _, f := range append(Figures(), Figure{Recipe: figures.Density}) {
		if ids = append(ids, f.ID); f.ID == id {
			return f, nil
		}
	}
	return Figure{}, fault.Input("there is no figure %q; choose from %s", id, strings.Join(ids, ", "))
}

// SweepFor returns the sweep that a figure is drawn from, or nil. A general figure takes the latest that suits it.
func (r Report) SweepFor(f Figure) (*summary.Summary, error) {
	if f.Number == 0 {
		return r.Latest(func(s *summary.Summary) bool { return f.Part(s) != nil })
	}
	found, err := r.parts(f.Number, func(s store.Sweep) []int { return s.Figures }, f.Part)
	if len(found) == 0 {
		return nil, err
	}
	return r.Load(found[0].Sweep)
}
