package paper

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/reports/tables"
)

// An Answer is what the stored runs say to one of the paper's questions.
type Answer struct {
	Question, Claim string
	Tables          []tables.Table
	Commands        []string // would give the runs that no sweep has
}

// A matchup lists the differences that one table of verdicts has for a sweep's dataset.
type matchup struct {
	title       string
	differences func(on *summary.Summary) []summary.Difference
}

var (
	rmf       = []string{"rmf"}
	meanFlows = []string{"rmf", "rmf-mt"}
)

var questions = []struct {
	text, claim string
	tables      []int           // whose sweeps answer it
	shows       []metric.Metric // as they stand
	matchups    []matchup
}{
	{"Do the gradients conflict, and does PCGrad help?",
		"The paper finds frequent conflicts, and RMF-MT ahead of RMF on every dataset but Volcano.",
		[]int{1, 2, 3}, []metric.Metric{metric.ConflictShare, metric.CosineMean}, []matchup{
			{"RMF and RMF-MT", between(rmf, []string{"rmf-mt"}, bothKernels)},
		}},
	{"Is one step competitive?",
		"The paper finds RMF comparable with its strongest baseline, G-LSD, and far ahead of RFM at 1 NFE. Here validation picks RMF or RMF-MT on each dataset, and likewise the baseline.",
		[]int{1, 2, 3}, nil, []matchup{
			{"The best one-step baseline and MeanFlow", between([]string{"rct", "g-psd", "g-esd", "g-lsd", "emf"}, meanFlows, bothKernels)},
			{"RFM, at its fewest and most steps, and one-step MeanFlow", againstFlow},
			{"The best method without a network and MeanFlow", between([]string{"mixture", "kde"}, meanFlows, bothKernels)},
		}},
	{"Does guidance work?",
		"The paper finds that labels steer the samples, and that guidance lowers the MMD to the whole mixture too.",
		[]int{4}, nil, []matchup{{"Samples without guidance, or noise, and guided samples", steering}}},
	{"Does it scale with dimension?",
		"The paper finds RMF ahead of RFM and EMF in every dimension, and EMF much worse at 64 and 128.",
		[]int{5}, nil, []matchup{
			{"Noise and RMF", againstNoise},
			{"EMF and RMF", between([]string{"emf"}, rmf, inBand)},
			{"RFM and RMF", between([]string{"rfm"}, rmf, inBand)},
		}},
}

// bothKernels gives the MMD that the paper reports on a dataset, and the fine one.
func bothKernels(c summary.Cell) []metric.Metric {
	if onTorus(c) {
		return []metric.Metric{metric.MMDMarginal, metric.MMDFine}
	}
	return []metric.Metric{metric.MMD, metric.MMDFine}
}

func inBand(summary.Cell) []metric.Metric { return []metric.Metric{metric.MMD, metric.InBand} }

// best returns the cell of some methods that is best on validation.
func best(on *summary.Summary, methods ...string) (summary.Cell, bool) {
	cells := on.Only(func(c summary.Cell) bool {
		return !c.Outside && c.Seeds() > c.Missing && slices.Contains(methods, c.Method)
	}).Cells
	if len(cells) == 0 {
		return summary.Cell{}, false
	}
	return on.Best(cells), true
}

func difference(a summary.Cell, ofA metric.Metric, b summary.Cell, ofB metric.Metric, family string) summary.Difference {
	return summary.Difference{A: summary.Score{Cell: a, Metric: ofA}, B: summary.Score{Cell: b, Metric: ofB}, Family: family}
}

// between sets the best of some methods against the best of others. Each place in the list of metrics is a family.
func between(first, second []string, metrics func(summary.Cell) []metric.Metric) func(*summary.Summary) []summary.Difference {
	return func(on *summary.Summary) (all []summary.Difference) {
		a, hasA := best(on, first...)
		if b, hasB := best(on, second...); hasA && hasB {
			for i, m := range metrics(a) {
				all = append(all, difference(a, m, b, m, strconv.Itoa(i)))
			}
		}
		return all
	}
}

func againstFlow(on *summary.Summary) []summary.Difference {
	all := between([]string{"rfm"}, meanFlows, bothKernels)(on)
	if len(all) > 0 {
		longest := all[len(all)-1]
		if n := slices.Max(append(longest.A.Cell.NFEs(), 1)); n > 1 {
			longest.A.Metric, longest.Family = longest.A.Metric.At(n), "many steps"
			all = append(all, longest)
		}
	}
	return all
}

func againstNoise(on *summary.Summary) (all []summary.Difference) {
	if c, ok := best(on, rmf...); ok {
		for _, m := range inBand(c) {
			all = append(all, difference(c, m.Of(metric.Noise), c, m, m.String()))
		}
	}
	return all
}

// steering sets guided samples against noise, and against those of an unconditional network of
// the same method or else the guided network's own without a label.
func steering(on *summary.Summary) (all []summary.Difference) {
	for _, guided := range on.Only(summary.Cell.Guided).Cells {
		plain := slices.IndexFunc(on.Cells, func(c summary.Cell) bool { return len(c.Done) > 0 && c.Method == guided.Method && !c.Guided() })
		for _, class := range append(slices.Clip(guided.Data.Classes), "") {
			m := metric.MMD.For(class)
			d := difference(guided, m.NoLabel(), guided, m, "guidance")
			if plain >= 0 {
				d.A = summary.Score{Cell: on.Cells[plain], Metric: m}
			}
			all = append(all, d, difference(guided, m.Of(metric.Noise), guided, m, "noise"))
		}
	}
	return all
}

// Answers sets tables of verdicts under each of the paper's questions.
func (r Report) Answers() (answers []Answer, err error) {
	for _, q := range questions {
		a := Answer{Question: q.text, Claim: q.claim}
		var parts []*summary.Summary
		for _, n := range q.tables {
			found, err := r.tableParts(n)
			if err != nil {
				return nil, err
			} else if found == nil {
				a.Commands = append(a.Commands, CommandFor(n))
				continue
			}
			parts = append(parts, found[0])
			for _, p := range tables.Present(found[0].Only(logsCosine), q.shows...) {
				p.ID = ""
				a.Tables = append(a.Tables, p.Table())
			}
		}
		for _, m := range q.matchups {
			a.Tables = append(a.Tables, m.verdicts(parts)...)
		}
		answers = append(answers, a)
	}
	return answers, nil
}

// verdicts makes the matchup's table, if anything is measured, with the paper's order beside each verdict.
func (m matchup) verdicts(parts []*summary.Summary) []tables.Table {
	var all []summary.Difference
	for _, part := range parts {
		for _, d := range part.Data {
			all = append(all, m.differences(part.On(d))...)
		}
	}
	summary.Judge(all)
	if all = slices.DeleteFunc(all, func(d summary.Difference) bool { return d.Outcome == summary.Unmeasured }); len(all) == 0 {
		return nil
	}
	slices.SortStableFunc(all, func(a, b summary.Difference) int { return cmp.Compare(a.Family, b.Family) })
	t := tables.Verdicts(m.title, summary.Comparison{}, all, parts...)
	for i, d := range all {
		x, hasA := publishedMean(d.A)
		if y, hasB := publishedMean(d.B); hasA && hasB {
			a, b := d.Labels()
			t.Rows[i].Cells[len(t.Header)-1].Paper = []string{a + " is ahead", "a tie", b + " is ahead"}[1+cmp.Compare(x, y)]
			t.Note("The “paper” column gives the order of the published means.")
		}
	}
	return []tables.Table{t}
}
