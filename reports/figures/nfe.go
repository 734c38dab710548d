package figures

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
)

// evaluations lists the NFE at which a cell was scored, in order.
func evaluations(c summary.Cell) []int {
	return tables.Evaluations(slices.Collect(maps.Keys(firstRun(c).Metrics)))
}

// againstNFE draws both MMDs of every row against the number of network evaluations.
func againstNFE(_ *store.Store, datasets []dataset) (*Figure, error) {
	f := &Figure{Caption: "Test MMD with the standard and the fine kernel, against the network evaluations (NFE) that a sample takes: " +
		"the mean over finished seeds, with bars of one standard deviation, cut off at a tenth of the mean. The floor is what a perfect sampler scores."}
	pens := rowPens{}
	var panels []panel
	for _, metric := range [][2]string{{"mmd", "MMD"}, {"mmd_fine", "Fine MMD"}} {
		for _, d := range datasets {
			panels = append(panels, f.nfeChart(d, metric[0], metric[1], pens))
		}
	}
	f.explain(key{"Floor", rulePen})
	if n := len(datasets); n == 4 {
		f.grids = []grid{{columns: n, aspect: 1, panels: panels}}
	} else if n == 1 {
		f.addCharts(panels)
	} else {
		f.addCharts(panels[:n])
		f.addCharts(panels[n:])
	}
	return f, nil
}

func (f *Figure) nfeChart(d dataset, metric, label string, pens rowPens) panel {
	p := panel{title: tables.DataTitle(d.Data)}
	var values span
	var counts []int
	if floor, ok := firstRun(d.cells[0]).Metrics[metric+"_floor"]; ok {
		values.add(floor)
		p.marks = append(p.marks, rule(floor))
	}
	for _, c := range d.cells {
		means := line{pen: pens.of(c)}
		for _, n := range evaluations(c) {
			name := metric
			if n > 1 {
				name += "_nfe" + strconv.Itoa(n)
			}
			stat, x := c.Stat(name), float64(n)
			if stat.N == 0 {
				continue
			}
			counts, means.points = append(counts, n), append(means.points, xy{x, stat.Mean})
			values.add(stat.Mean)
			if stat.N > 1 {
				low, high := max(stat.Mean-stat.SD, stat.Mean/10), stat.Mean+stat.SD
				values.add(low, high)
				p.marks = append(p.marks, line{[]xy{{x, low}, {x, high}}, pen{color: means.pen.color, width: 0.5}})
			}
		}
		p.marks = append(p.marks, means)
		f.explain(key{c.Label, means.pen})
	}
	if len(counts) == 0 || !values.any {
		return blank(p.title, "Not scored")
	}
	slices.Sort(counts)
	first, last := float64(counts[0]), float64(counts[len(counts)-1])
	room := math.Pow(max(last/first, 2), 0.07)
	p.x, p.y = axis{label: "NFE", min: first / room, max: last * room, log: true}, values.fit(label, 1)
	for _, n := range counts {
		// A tick too near the one before would overprint it.
		if k := len(p.x.ticks); k == 0 || float64(n) > p.x.ticks[k-1].Value*room*room {
			p.x.ticks = append(p.x.ticks, tick(float64(n)))
		}
	}
	return p
}
