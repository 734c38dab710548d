package figures

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/internal/selection"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
)

// Density maps models' log densities. It runs the models, so it is drawn only on request.
var Density = Recipe{"density", "Log density", "a finished run", finished, densities}

func densities(src Source, datasets []Dataset) (*Figure, error) {
	f := &Figure{Caption: "Log density against the manifold's volume. The dots are test points."}
	var skipped []string
	var drawn []Dataset
	for _, d := range datasets {
		if err := f.addDensity(src, &d); errors.As(err, new(undrawable)) {
			skipped = append(skipped, err.Error())
		} else if err != nil {
			return nil, err
		} else {
			drawn = append(drawn, d)
		}
	}
	reasons := strings.Join(skipped, "; ")
	if drawn == nil {
		return nil, fault.Input("%s", reasons)
	} else if skipped != nil {
		f.say("Left out: " + reasons + ".")
	}
	f.say(credits(drawn, func(d Dataset) []summary.Cell { return d.cells }))
	return f, nil
}

// undrawable says why a dataset has no map of a density, which does not keep others from theirs.
type undrawable struct{ error }

// addDensity draws a dataset, and leaves it with the cells that were drawn.
func (f *Figure) addDensity(src Source, d *Dataset) (err error) {
	title := d.title()
	var cells []summary.Cell
	for _, c := range d.cells {
		if density, err := src.Density(c.First()); err != nil {
			return err
		} else if density != nil {
			cells = append(cells, c)
		} else if d.sweep.Chosen {
			f.say(fmt.Sprintf("%s has no density on %s.", c.Label(), title))
		}
	}
	if len(cells) == 0 {
		return undrawable{fmt.Errorf("no model of %s has a density (kde, mixture and rfm have one)", title)}
	}
	cells = d.shown(cells, d.likeliest)
	tests := make([]set, len(cells)) // with resplit, each model has its own
	for i, c := range cells {
		if tests[i], err = src.testSet(c.First(), title); err != nil {
			return err
		}
	}
	v := tests[0].views()[0]
	if v.locate == nil {
		return undrawable{fmt.Errorf("%s is not on a manifold whose density can be mapped, such as a circle, plane or sphere (bench density gives it at any points)", title)}
	}
	meshes, reach := make([]mesh, len(cells)), span{}
	for i, c := range cells {
		if meshes[i], err = src.evaluate(v, c.First(), tests[i]); err != nil {
			return fmt.Errorf("%s on %s: %w", credit(c), title, err)
		}
		sorted := slices.Sorted(slices.Values(meshes[i].values))
		reach.add(sorted[0], sorted[len(sorted)-1-len(sorted)/1000])                                        // a few spikes do not set the scale
		tests[i].total, tests[i].rows = max(tests[i].total, len(tests[i].rows)), spread(tests[i].rows, 500) // more would hide the peaks
	}
	bar := newColourBar("Log density (nats)", reach)
	d.cells = cells
	f.say(d.Notes...)
	if v.y.length() == 0 {
		f.addCharts([]panel{f.densityChart(v, bar, tests[0], cells, meshes)})
		return nil
	}
	var panels []panel
	for i, c := range cells {
		p := v.draw(bar.shade(meshes[i]), tests[i].cloud)
		p.title, p.subtitle, p.bar = title+": "+c.Label(), tests[i].count(v), new(bar)
		panels = append(panels, p)
	}
	f.addViews(v, panels)
	f.say(v.caption...)
	return nil
}

// densityChart draws densities of one coordinate as curves, above a row of the test points.
func (f *Figure) densityChart(v view, bar colourBar, test set, cells []summary.Cell, meshes []mesh) panel {
	p := panel{title: test.title, subtitle: test.count(v), x: v.x, y: linearAxis(bar.label, bar.min, bar.max)}
	for i, c := range cells {
		curve := line{pen: f.penOf(c)}
		curve.pen.shape = nil
		for k, at := range meshes[i].places {
			curve.points = append(curve.points, xy{at.x, meshes[i].values[k]})
		}
		curve.points = p.y.confine(curve.points)
		p.marks = append(p.marks, curve)
		f.explain(key{c.Label(), curve.pen})
	}
	places := v.visible(test.rows)
	for i := range places {
		places[i].y = bar.min + 0.04*bar.length()
	}
	p.marks = append(p.marks, test.dots(places))
	return p
}

// likeliest returns the one of some cells whose density is best on validation.
func (d Dataset) likeliest(cells []summary.Cell) summary.Cell {
	var candidates [][]store.Run
	for _, c := range cells {
		candidates = append(candidates, slices.Concat(c.For(metric.NLL).Done, c.For(metric.NLL).Diverged))
	}
	best, _ := selection.Rule{Select: d.sweep.Sweep.Select, Paper: d.Paper}.Best(metric.NLL.Evaluation(), candidates)
	if winner := cells[best].For(metric.NLL); len(winner.Done) > 0 {
		return winner
	}
	return cells[best]
}

// evaluate gives a run's log density, in the user's units, on a mesh that is as fine as a few seconds allow.
func (src Source) evaluate(v view, run store.Run, test set) (m mesh, err error) {
	n := min(max(3e8/float64(test.data.Train), 10_000), 40_000) // a model may have a kernel at each training point
	if run.Steps > 0 {                                          // a flow is solved from each place, at a cost that grows with the weights
		layers, _ := run.Settings["network.layers"].(float64)
		width, _ := run.Settings["network.width"].(float64)
		n = min(max(6e8/(layers*width*width), 1600), 10_000)
	}
	m = newMesh(v, int(n))
	var points []float64
	for _, at := range m.places {
		point := v.locate(at)
		for _, f := range test.factors {
			for i, scale := range f.Scale {
				f.of(point)[i] = (f.of(point)[i] - f.Mean[i]) / scale
			}
		}
		points = append(points, point...)
	}
	density, err := src.Density(run)
	if err != nil || density == nil {
		return m, cmp.Or(err, fault.Input("it has no density"))
	}
	m.values, err = density(points)
	floats.AddConst(test.format.LogJacobian(), m.values)
	return m, err
}
