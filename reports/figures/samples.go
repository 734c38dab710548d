package figures

import (
	"fmt"
	"slices"

	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
)

// mostDots is the most points drawn from one set; more would only blacken a panel.
const mostDots = 2000

var (
	testKey   = key{"Test points", pen{color: vermilion, shape: seriesShape(0)}}
	sampleKey = key{"Samples", pen{color: blue, shape: seriesShape(0)}}
)

// A set is the points of one panel, and what to call them.
type set struct {
	title, subtitle string
	cloud
}

// pick returns the drawable rows whose label passes (all, if keep is nil or
// there are no labels), evenly spaced if there are more than mostDots.
func pick(p store.Points, keep func(label int) bool) [][]float64 {
	var rows [][]float64
	for i := 0; p.Ambient > 0 && (i+1)*p.Ambient <= len(p.Values); i++ {
		row := p.Values[i*p.Ambient : (i+1)*p.Ambient]
		wanted := keep == nil || i >= len(p.Labels) || keep(p.Labels[i])
		if wanted && !slices.ContainsFunc(row, func(v float64) bool { return !drawable(v) }) {
			rows = append(rows, row)
		}
	}
	for i := 0; len(rows) > mostDots && i < mostDots; i++ {
		rows[i] = rows[i*len(rows)/mostDots]
	}
	return rows[:min(len(rows), mostDots)]
}

// testSet is the test points of a run's own split.
func testSet(st *store.Store, d store.Data, run store.Run) (set, error) {
	points, err := st.TestPoints(run.Data)
	rows := pick(points, nil)
	count := words.Count(len(rows), "test point")
	if len(rows) == mostDots && d.Test > mostDots {
		count = words.Thousands(mostDots) + " of " + words.Count(d.Test, "test point")
	}
	return set{tables.DataTitle(d), count, cloud{rows, testKey.pen.color}}, err
}

// sampleSet is a run's samples of the whole dataset: for a conditional model,
// those drawn without a label, since the classes need not be equally common.
func sampleSet(st *store.Store, d store.Data, run store.Run, name string) (set, error) {
	points, err := st.Samples(run.Key)
	rows := pick(points, func(label int) bool { return label == len(d.Classes) })
	if len(rows) == 0 {
		rows = pick(points, nil)
	}
	return set{name, words.Count(len(rows), "sample"), cloud{rows, sampleKey.pen.color}}, err
}

// bestAndTest returns the test points, and the samples of the cell that is best on validation.
func bestAndTest(st *store.Store, d Dataset) (test, samples set, err error) {
	best := d.best(d.cells)
	if test, err = testSet(st, d.Data, best.First()); err != nil {
		return set{}, set{}, err
	}
	samples, err = sampleSet(st, d.Data, best.First(), credit(best))
	return test, samples, err
}

// show draws each set in panels of its own, on the same axes, and puts the view
// in the figure's caption and legend.
func (f *Figure) show(d store.Data, sets ...set) (view, []panel) {
	var all [][]float64
	for _, s := range sets {
		all = append(all, s.rows...)
	}
	v := viewOf(d, all)
	f.say(v.caption)
	f.explain(v.legend...)
	var panels []panel
	tallest := axis{}
	for _, s := range sets {
		for _, p := range v.panels(s.cloud) {
			p.title, p.subtitle = s.title, s.subtitle
			if len(s.rows) == 0 {
				p.marks = append(p.marks, notice("No points are stored"))
			}
			if p.y.max > tallest.max {
				tallest = p.y
			}
			panels = append(panels, p)
		}
	}
	for i := range panels {
		if panels[i].y.label == tallest.label { // histograms differ in height
			panels[i].y = tallest
		}
	}
	return v, panels
}

// addViews appends panels to the last grid if it is of the same view, and else starts a new one.
func (f *Figure) addViews(v view, panels []panel) {
	if last := len(f.grids) - 1; last >= 0 && f.grids[last].view == v.caption {
		f.grids[last].panels = append(f.grids[last].panels, panels...)
		return
	}
	f.grids = append(f.grids, grid{columns: v.columns, aspect: v.aspect, panels: panels, view: v.caption})
}

// enlarge lets a grid with fewer panels than columns use more of the page.
func (f *Figure) enlarge() {
	for i, g := range f.grids {
		if n := len(g.panels); n < g.columns {
			f.grids[i].columns = max(n, g.columns-1)
		}
	}
}

// BesideTest sets each dataset's samples beside its test points.
func BesideTest(st *store.Store, datasets []Dataset) (*Figure, error) {
	f := &Figure{Caption: "Test points, and samples from the first finished seed."}
	for _, d := range datasets {
		test, samples, err := bestAndTest(st, d)
		if err != nil {
			return nil, err
		}
		f.addViews(f.show(d.Data, test, samples))
	}
	f.enlarge()
	f.account(datasets)
	return f, nil
}

// Overlaid draws each dataset's test points over its samples, on a world map.
func Overlaid(st *store.Store, datasets []Dataset) (*Figure, error) {
	f := &Figure{Caption: "Test points over samples from the first finished seed.", legend: []key{sampleKey, testKey}}
	v := mapView(true)
	for _, d := range datasets {
		test, samples, err := bestAndTest(st, d)
		if err != nil {
			return nil, err
		}
		p := v.panels(samples.cloud, test.cloud)[0]
		p.title, p.subtitle = test.title, fmt.Sprintf("%s: %s, %s", samples.title, samples.subtitle, test.subtitle)
		f.addViews(v, []panel{p})
	}
	f.enlarge()
	f.say(v.caption)
	f.account(datasets)
	return f, nil
}
