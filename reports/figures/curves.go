package figures

import (
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/plot"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
)

// A trace is one run's curve of one quantity.
type trace struct {
	points   []xy
	pen      pen
	diverged bool
}

// chart draws traces against the step. A long one is a pale line through all
// its spikes, under its running mean.
func chart(title string, y quantity, traces []trace) panel {
	const stretches = 300 // about one to a point of the widest panel
	var raw, smooth []plot.Plotter
	steps, values := 1.0, span{}
	sound := slices.ContainsFunc(traces, func(t trace) bool { return !t.diverged && len(t.points) > 0 })
	for _, t := range traces {
		for _, p := range t.points {
			if steps = max(steps, p.x); !t.diverged || !sound { // a diverged run would flatten the others
				values.add(p.y)
			}
		}
	}
	if !values.any {
		return blank(title, "No finite value is logged")
	}
	up := values.fit(y.label, y.logFrom)
	for _, t := range traces {
		points, mean := up.confine(thin(t.points, stretches)), up.confine(runningMean(t.points))
		if len(t.points) >= smoothedFrom {
			pale := pen{color: translucent(t.pen.color, max(0.35/float64(len(traces)), 0.12)), width: 0.5}
			raw = append(raw, line{points, pale})
		}
		t.pen.shape = nil
		smooth = append(smooth, line{mean, t.pen})
	}
	return panel{title: title, x: linearAxis("Step", 0, steps), y: up, marks: append(raw, smooth...)}
}

// cosineChart is a chart from −1 to 1, with a line where conflict begins.
func cosineChart(title string, traces []trace) panel {
	p := chart(title, quantity{}, traces)
	if p.x.ticks != nil {
		p.y = steppedAxis("Gradient cosine", -1.04, 1.04, 0.5)
		p.marks = append(p.marks, rule(0))
	}
	return p
}

func conflictShare(cosine []xy) string {
	if len(cosine) == 0 {
		return ""
	}
	negative := 0
	for _, p := range cosine {
		if p.y < 0 {
			negative++
		}
	}
	return fmt.Sprintf("negative at %.0f%% of steps", 100*float64(negative)/float64(len(cosine)))
}

// Cosines draws the gradient cosine of a run on each dataset, of the first of these methods that has one.
func Cosines(src Source, datasets []Dataset, preferred ...string) (*Figure, error) {
	prefer := func(cells []summary.Cell) summary.Cell {
		for _, method := range preferred {
			if i := slices.IndexFunc(cells, func(c summary.Cell) bool { return c.Method == method }); i >= 0 {
				return cells[i]
			}
		}
		return cells[0]
	}
	choose := func(d Dataset) []summary.Cell { return d.shown(d.cells, prefer) }
	f := &Figure{}
	var panels []panel
	for _, d := range datasets {
		for _, c := range choose(d) {
			curves, err := src.Curves(c.First().ID, "cosine")
			if err != nil {
				return nil, err
			}
			t := trace{points: pointsOf(curves["cosine"]), pen: pen{color: methodPen(c.Method).color, width: 1}}
			p := cosineChart(d.title(), []trace{t})
			p.subtitle = conflictShare(t.points)
			panels = append(panels, p)
			f.explain(key{c.Name + ", each step", pen{color: translucent(t.pen.color, 0.35), width: 1}}, key{c.Name + ", running mean", t.pen})
		}
	}
	f.addCharts(panels)
	f.say("The cosine between the gradients of the two terms of the loss, at each step and as a mean over "+meanWindow+". Below zero the gradients conflict.",
		credits(datasets, choose))
	return f, nil
}

// A quantity is a learning curve's name on an axis, and the ratio of its extremes
// from which that axis is logarithmic.
type quantity struct {
	label   string
	logFrom float64
}

var loss = quantity{"Training loss", 8}

func validation(m metric.Metric) quantity { return quantity{m.Title() + " on validation", 2} }

// learning draws the loss and the leading validation metric of every row of the sweep.
func learning(src Source, datasets []Dataset) (*Figure, error) {
	f := &Figure{}
	f.say("Each method's first finished seed. A long curve is drawn pale, under its mean over " + meanWindow +
		". Methods minimise different losses, so a lower loss does not mean a better method.")
	var lossCharts, scoreCharts []panel
	for _, d := range datasets {
		title, main := d.title(), d.sweep.Main(d.Data)[0].On(metric.Val)
		var losses, scores []trace
		for _, c := range d.cells {
			run, pen := c.First(), f.penOf(c)
			curves, err := src.Curves(run.ID)
			if err != nil {
				return nil, err
			}
			start, label := teacherSteps(run), c.Label()
			traceOf := func(name string) trace {
				points := pointsOf(curves[name])
				for i := range points {
					points[i].x += start
				}
				return trace{points, pen, run.Status == store.Diverged}
			}
			if losses = append(losses, traceOf("loss")); start > 0 {
				f.say("A student starts at the number of its own steps that its teacher cost.")
			}
			for _, name := range slices.Sorted(maps.Keys(curves)) {
				// A lone validation, at the end, is a score and not a curve.
				if m := metric.Parse(name); m.At(1) == main && len(curves[name]) > 1 {
					if scores = append(scores, traceOf(name)); m.NFE > 1 {
						label += fmt.Sprintf(", validated at %d NFE", m.NFE)
					}
				}
			}
			pen.shape = nil
			f.explain(key{label, pen})
			if run.Status == store.Diverged {
				f.say(fmt.Sprintf("%s diverged on %s.", c.Label(), title))
			}
		}
		if lossCharts = append(lossCharts, chart(title, loss, losses)); len(scores) > 0 {
			scoreCharts = append(scoreCharts, chart(title, validation(main), scores))
		}
	}
	f.addPairs(lossCharts, scoreCharts)
	return f, nil
}

// teacherSteps is the compute of a run's teacher, counted in the run's own steps.
func teacherSteps(run store.Run) float64 {
	total, _ := metric.GFLOP.In(run.Metrics)
	teacher, _ := metric.TeacherGFLOP.In(run.Metrics)
	if total <= teacher {
		return 0
	}
	return float64(run.Steps) * teacher / (total - teacher)
}
