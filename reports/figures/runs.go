package figures

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/reports/listing"
	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
)

// RunCurves overlays the runs' curves as they stand, a panel for each quantity
// that any of them has logged: loss, validation scores and gradient cosine.
func (src Source) RunCurves(runs ...store.Run) (*Figure, error) {
	f := &Figure{Title: "Curves", Caption: "A long curve is drawn pale, under its mean over " + meanWindow + "."}
	traces, apart := map[string][]trace{}, listing.Apart(runs)
	for i, run := range runs {
		curves, err := src.Curves(run.ID)
		if err != nil {
			return nil, err
		}
		pen := f.pen(series{run.Method, run.Key})
		pen.shape = nil
		for name, curve := range curves {
			traces[name] = append(traces[name], trace{pointsOf(curve), pen, run.Status == store.Diverged})
		}
		if len(runs) > 1 {
			name := fmt.Sprintf("Run %d: %s, %s, seed %d, %s", run.ID, run.Method, run.Dataset, run.Seed, apart[i])
			f.explain(key{strings.TrimSuffix(name, ", "), pen})
		}
	}
	var panels []panel
	for _, name := range slices.Sorted(maps.Keys(traces)) {
		q := loss
		if m := metric.Parse(name); m.Split == metric.Val {
			if q = validation(m); m.NFE > 1 {
				q.label += fmt.Sprintf(", %d NFE", m.NFE)
			}
		} else if name != "loss" {
			continue
		}
		panels = append(panels, chart(q.label, quantity{logFrom: q.logFrom}, traces[name]))
	}
	if cosine := traces["cosine"]; len(cosine) > 0 {
		p := cosineChart("Gradient cosine", cosine)
		if p.y.label = ""; len(cosine) == 1 {
			p.title += ": " + conflictShare(cosine[0].points)
		}
		panels = append(panels, p)
	}
	if len(panels) == 0 {
		f.grids = []grid{{columns: 1, aspect: 0.08, panels: []panel{blank("", "No curves are logged")}}}
	}
	f.addCharts(panels)
	return f, nil
}

// RunSamples sets the runs' samples beside the test points of their datasets.
func (src Source) RunSamples(runs ...store.Run) (*Figure, error) {
	f := &Figure{Title: "Samples", Caption: "Test points, and samples; those of a network are made in one step."}
	drawn := map[string]bool{}
	for _, first := range runs {
		if drawn[first.Data] {
			continue
		}
		drawn[first.Data] = true
		d, err := src.Data(first.Data)
		if err != nil {
			return nil, err
		}
		test, err := src.testSet(first, tables.DataTitle(d))
		if err != nil {
			return nil, err
		}
		sets := []set{test}
		for _, run := range runs {
			if run.Data != first.Data {
				continue
			}
			samples, err := src.sampleSet(run, fmt.Sprintf("Run %d: %s, seed %d", run.ID, run.Method, run.Seed))
			if err != nil {
				return nil, err
			}
			sets = append(sets, samples)
		}
		f.show(test.views(), sets...)
	}
	return f, nil
}
