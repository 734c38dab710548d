package tables

import (
	"fmt"
	"math"
	"slices"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/reports/summary"
)

// Overview ranks a sweep's methods across its datasets, and gives their costs.
func Overview(s *summary.Summary) ([]Table, error) {
	cost, err := costTable(s)
	return append(acrossDatasets(s), cost...), err
}

// targets are the multiples of the validation floor for which costTable gives the cost.
var targets = []float64{2, 1.25}

// costTable gives what each cell's training and sampling took, and what it took to reach the targets.
func costTable(s *summary.Summary) ([]Table, error) {
	if !s.Has(metric.GFLOP) && !s.Has(metric.SampleSeconds) {
		return nil, nil
	}
	t := newTable(s, "cost", "Compute and time", "means over seeds", "Method", "GFLOP", "Seconds", "µs a sample")
	for _, target := range targets {
		t.Header = append(t.Header, Texts(fmt.Sprintf("GFLOP to %g×", target), fmt.Sprintf("Seconds to %g×", target))...)
	}
	for _, d := range s.Data {
		for i, c := range s.On(d).Only(func(c summary.Cell) bool { return !c.Outside }).Cells {
			row := Texts(c.Label())
			if len(s.Data) > 1 {
				row[0].Text += ", " + DataTitle(d)
			}
			for _, m := range []metric.Metric{metric.GFLOP, metric.TrainingSeconds} {
				row = append(row, amount(c.Stat(m).Mean))
			}
			row = append(row, amount(1e6*c.Stat(metric.SampleSeconds).Mean))
			reached, err := costToTargets(s, c, s.Main(d)[0].On(metric.Val))
			if err != nil {
				return nil, err
			}
			t.Rows = append(t.Rows, Row{Cells: append(row, reached...), Rule: i == 0})
		}
	}
	t.Note("GFLOP counts the matrix products of training, and seconds add fitting and pairing; both include a teacher. Samples take one step. " +
		"“To 2×” is the cost at the first validation whose leading metric is within twice its floor, as the median over seeds; train.validations sets how often that is tried.")
	return []Table{t}, nil
}

// costToTargets gives the GFLOP and seconds for each target. A seed that diverged never reaches one.
func costToTargets(s *summary.Summary, c summary.Cell, m metric.Metric) (cells []Cell, err error) {
	costs := make([][]float64, 2*len(targets))
	for _, run := range c.Done {
		progress, err := s.Progress(run, m)
		if err != nil {
			return nil, err
		}
		floor, known := m.Of(metric.Floor).In(run.Metrics)
		if !known || len(progress) == 0 || c.Blind(m) || c.Copies(m.On(metric.Test)) {
			break
		}
		for k, target := range targets {
			cost := summary.Milestone{GFLOP: math.Inf(1), Seconds: math.Inf(1)}
			if i := slices.IndexFunc(progress, func(p summary.Milestone) bool { return p.Score <= target*floor }); i >= 0 {
				cost = progress[i]
			}
			costs[2*k], costs[2*k+1] = append(costs[2*k], cost.GFLOP), append(costs[2*k+1], cost.Seconds)
		}
	}
	for i, values := range costs {
		median := math.NaN()
		if len(values) > 0 && c.Stat([]metric.Metric{metric.GFLOP, metric.TrainingSeconds}[i%2]).Mean > 0 {
			values = append(values, slices.Repeat([]float64{math.Inf(1)}, len(c.Diverged))...)
			slices.Sort(values)
			median = values[len(values)/2]
		}
		cells = append(cells, amount(median))
	}
	return cells, nil
}

// amount prints a cost to about three digits. Zero and NaN mean that it was not measured.
func amount(x float64) Cell {
	switch {
	case !(x > 0):
		return Cell{Text: Absent}
	case math.IsInf(x, 1):
		return Cell{Text: notReached}
	}
	return Cell{Text: FormatNumber(x, min(max(2-int(math.Floor(math.Log10(x))), 0), 6)), Stat: &summary.Stat{Mean: x, N: 1}}
}
