package summary

import (
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/store"
)

// A Milestone is a validation score, and what training had cost by then.
type Milestone struct{ GFLOP, Seconds, Score float64 }

// Progress lists a finished run's validation scores during training, then its final one.
// A teacher's cost comes first, and the run's own is spread evenly over its steps.
func (s *Summary) Progress(run store.Run, m metric.Metric) ([]Milestone, error) {
	m = m.On(metric.Val)
	curves, err := s.store.Curves(run.ID, m.String())
	if err != nil {
		return nil, err
	}
	spent := func(whole, teacher metric.Metric, share float64) float64 {
		total, _ := Value(run, whole)
		before, _ := Value(run, teacher)
		return before + share*(total-before)
	}
	var all []Milestone
	add := func(share, score float64) {
		all = append(all, Milestone{spent(metric.GFLOP, metric.TeacherGFLOP, share), spent(metric.TrainingSeconds, metric.TeacherSeconds, share), score})
	}
	for _, p := range curves[m.String()] {
		if p.Step < run.Steps {
			add(float64(p.Step)/float64(run.Steps), p.Value)
		}
	}
	if final, ok := m.In(run.Metrics); ok {
		add(1, final)
	}
	return all, nil
}
