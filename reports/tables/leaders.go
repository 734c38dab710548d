package tables

import "github.com/rmfbench/rmfbench/reports/summary"

// Leaders tests the best mean on each dataset against the runner-up, by the leading metric at 1 NFE.
// It returns no table if no dataset has two scores that take a rank.
func Leaders(s *summary.Summary) []Table {
	t := newTable(s, "", "Best against runner-up at 1 NFE", "", "Dataset", "Best mean", "Runner-up", "Verdict", "Metric", "Difference", "Interval", "p")
	t.Note("The difference is the runner-up minus the best, with its 95% interval. " +
		"The verdict needs p under 0.05 after Holm's correction over all the best's rivals on that dataset.")
	for _, d := range s.Data {
		m := s.Main(d)[0]
		var scores []summary.Score
		for _, c := range s.On(d).Cells {
			scores = append(scores, summary.Score{Cell: c, Metric: m})
		}
		if _, behind := summary.Standings(scores); len(behind) > 0 {
			best, second := behind[0].Labels()
			t.Add(append(Texts(DataTitle(d), best, second, verdict(summary.Comparison{}, behind[0]), m.String()), t.evidence(behind[0])...)...)
		}
	}
	if t.Rows == nil {
		return nil
	}
	return []Table{t}
}
