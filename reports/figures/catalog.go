package figures

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
)

// A recipe makes one figure from the cells that suit it.
type recipe struct {
	id, title string
	needs     string // completes "it needs"
	suits     func(store.Data, summary.Cell) bool
	build     func(*store.Store, []dataset) (*Figure, error)
}

var recipes = []recipe{
	{"2", "Gradient cosine during training", "rmf-mt, or rmf with train.log_cosine, on a sphere",
		func(d store.Data, c summary.Cell) bool {
			return d.Manifold == "sphere" && logsCosine(c) && !unequal(c)
		}, cosines},
	{"3", "Samples and test points on the world map", "a finished run on latitudes and longitudes",
		func(d store.Data, c summary.Cell) bool { return onEarth(d) && finished(d, c) }, overlaid},
	{"4", "Guided and unguided samples", "a finished run with guidance.conditional on labelled data",
		func(d store.Data, c summary.Cell) bool { return len(d.Classes) > 0 && finished(d, c) }, guidance},
	{"5", "iRMF's gradient cosine with no r = t rows", "irmf with train.equal = 0 and train.log_cosine on a sphere",
		func(d store.Data, c summary.Cell) bool {
			return d.Manifold == "sphere" && c.Method == "irmf" && logsCosine(c) && unequal(c)
		}, cosines},
	{"6", "Gradient cosine with no r = t rows", "rmf with train.equal = 0 and train.log_cosine",
		func(_ store.Data, c summary.Cell) bool { return c.Method != "irmf" && logsCosine(c) && unequal(c) }, cosines},
	{"7", "Torsion angles of samples and test points", "a finished run on a torus",
		func(d store.Data, c summary.Cell) bool { return d.Manifold == "torus" && finished(d, c) }, besideTest},
	{"8", "Samples and test points on SO(3)", "a finished run on SO(3)",
		func(d store.Data, c summary.Cell) bool { return d.Manifold == "so3" && finished(d, c) }, besideTest},
	{"curves", "Learning curves", "a run that has finished training",
		func(_ store.Data, c summary.Cell) bool { return trained(c) }, learning},
	{"nfe", "MMD against network evaluations", "a run scored with several values of score.nfe",
		func(_ store.Data, c summary.Cell) bool { return len(evaluations(c)) > 1 }, againstNFE},
	{"samples", "Samples beside test points", "a finished run", finished, besideTest},
}

func finished(_ store.Data, c summary.Cell) bool { return len(c.Done) > 0 }

// A dataset is one of a sweep's, with the cells that a figure may draw on.
type dataset struct {
	store.Data
	cells []summary.Cell
}

func (r recipe) datasets(s *summary.Summary) []dataset {
	var found []dataset
	for _, data := range s.Data {
		d := dataset{Data: data}
		for _, c := range s.Cells {
			if c.Data == data.Key && r.suits(data, c) {
				d.cells = append(d.cells, c)
			}
		}
		// Unconditional models stand in Figure 4 only beside a conditional one.
		if len(d.cells) > 0 && (r.id != "4" || slices.ContainsFunc(d.cells, tables.Guided)) {
			found = append(found, d)
		}
	}
	return found
}

// IDs lists the figures: the paper's by number, then "curves", "nfe" and "samples".
func IDs() []string {
	ids := make([]string, len(recipes))
	for i, r := range recipes {
		ids[i] = r.id
	}
	return ids
}

// Offers reports whether the sweep has runs for a figure.
func Offers(id string, s *summary.Summary) bool {
	i := slices.Index(IDs(), id)
	return i >= 0 && len(recipes[i].datasets(s)) > 0
}

// Title names a figure without building it. It is empty for an unknown id.
func Title(id string) string {
	if i := slices.Index(IDs(), id); i >= 0 {
		return recipes[i].title
	}
	return ""
}

// Build makes a figure from a sweep's runs. It is an input error if none suits it.
func Build(id string, st *store.Store, s *summary.Summary) (*Figure, error) {
	i := slices.Index(IDs(), id)
	if i < 0 {
		return nil, fault.Unknown("figure", id, IDs())
	}
	r := recipes[i]
	found := r.datasets(s)
	if len(found) == 0 {
		return nil, fault.Input("%s has nothing for figure %s, which needs %s", s.Name(), id, r.needs)
	}
	// Past this many datasets a figure is taller than any page.
	const most = 24
	f, err := r.build(st, found[:min(len(found), most)])
	if err != nil {
		return nil, fmt.Errorf("figure %s: %w", id, err)
	}
	f.Title = r.title
	if len(found) > most {
		f.say(fmt.Sprintf("The first %d of %d datasets are drawn.", most, len(found)))
	}
	f.say(fmt.Sprintf("From %s.", s.Name()))
	if s.Missing > 0 {
		f.say(fmt.Sprintf("The sweep is not finished: it lacks %s.", words.Count(s.Missing, "run")))
	}
	return f, nil
}

// Samples draws samples beside test points for every dataset of the sweep, in
// the view that fits its manifold.
func Samples(st *store.Store, s *summary.Summary) (*Figure, error) { return Build("samples", st, s) }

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
