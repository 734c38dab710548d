package figures

import (
	"cmp"
	"slices"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/reports/listing"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
)

// againstCompute draws each method's one-step test score against the GFLOP of its training,
// and beside that its validation score on the way, where runs logged one.
func againstCompute(_ Source, datasets []Dataset) (*Figure, error) {
	const cost = "Training GFLOP"
	f := &Figure{Caption: "One-step test scores against the compute of training, a teacher's included: " + barsCaption + " A line joins a method's budgets."}
	var ends, ways []panel
	for _, d := range datasets {
		m := d.sweep.Main(d.Data)[0]
		end, way := newScoreChart(d, m), newScoreChart(d, m.On(metric.Val))
		groups, labels := byBudget(d.cells)
		for i, group := range groups {
			var means []mean
			for _, c := range group {
				means = append(means, mean{c.Stat(metric.GFLOP).Mean, c.Stat(m)})
			}
			pen := f.penOf(group[0])
			end.add(means, pen)
			f.explain(key{labels[i], pen})
			progress, err := d.sweep.Progress(group[len(group)-1].First(), m)
			if err != nil {
				return nil, err
			}
			means, pen.shape = nil, nil
			for _, p := range progress {
				means = append(means, mean{p.GFLOP, summary.Stat{Mean: p.Score, N: 1}})
			}
			if len(means) > 1 {
				way.add(means, pen)
			}
		}
		if ends = append(ends, end.finish(cost, m.Title())); way.costs.any {
			ways = append(ways, way.finish(cost, validation(m).label))
			f.say("The validation curves are of the first finished seed at the largest budget, for methods that are validated in one step.")
		}
	}
	f.explain(key{"Floor", rulePen})
	f.addPairs(ends, ways)
	return f, nil
}

// byBudget groups the cells that differ only in their budget, the smallest first. A grid is a
// product, so a method's k-th cell at one budget goes with its k-th at every other.
func byBudget(cells []summary.Cell) (groups [][]summary.Cell, labels []string) {
	budget := func(c summary.Cell) float64 {
		gflop, _ := c.First().Settings["train.budget"].(float64)
		steps, _ := c.First().Settings["train.steps"].(float64)
		return cmp.Or(gflop, steps)
	}
	for _, c := range cells {
		i := slices.IndexFunc(groups, func(group []summary.Cell) bool {
			return group[0].Method == c.Method && !slices.ContainsFunc(group, func(other summary.Cell) bool { return budget(other) == budget(c) })
		})
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], c)
	}
	var smallest []store.Run
	for _, group := range groups {
		slices.SortFunc(group, func(a, b summary.Cell) int { return cmp.Compare(budget(a), budget(b)) })
		smallest = append(smallest, group[0].First())
	}
	for i, apart := range listing.Apart(smallest) {
		switch first := groups[i][0]; {
		case len(groups[i]) == 1:
			labels = append(labels, first.Label())
		case apart == "":
			labels = append(labels, first.Name)
		default:
			labels = append(labels, first.Name+" ("+apart+")")
		}
	}
	return groups, labels
}
