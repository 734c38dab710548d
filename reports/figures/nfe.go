package figures

import (
	"math"
	"slices"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/reports/summary"
)

const barsCaption = "the mean over finished seeds, with bars of one standard deviation, cut off at a tenth of the mean. The floor is what a perfect sampler scores."

// againstNFE draws the two leading metrics of every row against the number of network evaluations.
func againstNFE(_ Source, datasets []Dataset) (*Figure, error) {
	f := &Figure{Caption: "Test scores against the network evaluations (NFE) that a sample takes: " + barsCaption}
	var first, second []panel
	for _, d := range datasets {
		main := d.sweep.Main(d.Data)
		first, second = append(first, f.nfeChart(d, main[0])), append(second, f.nfeChart(d, main[1]))
	}
	f.explain(key{"Floor", rulePen})
	if n := len(datasets); n == 4 {
		f.grids = []grid{{columns: n, aspect: 1, panels: append(first, second...)}}
	} else {
		f.addPairs(first, second)
	}
	return f, nil
}

func (f *Figure) nfeChart(d Dataset, m metric.Metric) panel {
	chart := newScoreChart(d, m)
	var counts []int
	for _, c := range d.cells {
		var means []mean
		for _, n := range c.NFEs() {
			counts, means = append(counts, n), append(means, mean{float64(n), c.Stat(m.At(n))})
		}
		chart.add(means, f.penOf(c))
		f.explain(key{c.Label(), f.penOf(c)})
		if c.Variants > 1 {
			f.say("Where settings compete, each NFE shows the one that is best on validation at that NFE.")
		}
	}
	p := chart.finish("NFE", m.Title())
	if p.x.ticks == nil {
		return p
	}
	slices.Sort(counts)
	p.x.ticks = nil
	for _, n := range counts {
		// A tick too near the one before would overprint it.
		if k := len(p.x.ticks); k == 0 || float64(n) > p.x.ticks[k-1].Value*math.Pow(p.x.max/p.x.min, 0.12) {
			p.x.ticks = append(p.x.ticks, tick(float64(n)))
		}
	}
	return p
}

// A mean is a score over seeds, at some cost.
type mean struct {
	cost float64
	summary.Stat
}

// A scoreChart draws scores against a cost on a logarithmic axis, above their floor.
type scoreChart struct {
	panel
	costs, scores span
}

func newScoreChart(d Dataset, m metric.Metric) *scoreChart {
	c := &scoreChart{panel: panel{title: d.title()}}
	if floor := d.sweep.Reference(d.Data, m.Of(metric.Floor)); floor.Finite() {
		c.scores.add(floor.Mean)
		c.marks = append(c.marks, rule(floor.Mean))
	}
	return c
}

// add joins some means by a line.
func (c *scoreChart) add(means []mean, p pen) {
	joined := line{pen: p}
	for _, m := range means {
		if m.N == 0 || !(m.cost > 0) {
			continue
		}
		joined.points = append(joined.points, xy{m.cost, m.Mean})
		c.costs.add(m.cost)
		if c.scores.add(m.Mean); m.N > 1 {
			low, high := max(m.Mean-m.SD, m.Mean/10), m.Mean+m.SD
			c.scores.add(low, high)
			c.marks = append(c.marks, line{[]xy{{m.cost, low}, {m.cost, high}}, pen{color: p.color, width: 0.5}})
		}
	}
	c.marks = append(c.marks, joined)
}

func (c *scoreChart) finish(cost, score string) panel {
	if !c.costs.any || !c.scores.any {
		return blank(c.title, "Not scored")
	}
	room := math.Pow(max(c.costs.high/c.costs.low, 2), 0.07)
	c.x, c.y = logAxis(cost, c.costs.low/room, c.costs.high*room), c.scores.fit(score, 1)
	return c.panel
}
