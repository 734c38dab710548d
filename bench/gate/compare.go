package gate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/internal/fault"
)

// referenceSlack is the relative change of a floor or noise that still counts
// as rounding. Instruction sets differ by far less, and redefined metrics by more.
const referenceSlack = 0.01

// A Verdict is the outcome of one comparison, or of all.
type Verdict string

// The verdicts.
const (
	Pass         Verdict = "pass"
	Improved     Verdict = "improved" // a pass
	Regression   Verdict = "regression"
	Incomparable Verdict = "incomparable"
)

// A Comparison is one metric of one cell. Its numbers are geometric means over
// seeds, and are 0 where Reason says why there are none.
type Comparison struct {
	Place
	Metric   string  `json:"metric"`
	Verdict  Verdict `json:"verdict"`
	Baseline float64 `json:"baseline,omitempty"`
	Current  float64 `json:"current,omitempty"`
	Limit    float64 `json:"limit,omitempty"`
	Reason   string  `json:"reason,omitempty"`
}

// A Result is the whole gate. It is Incomparable or a Regression, in that
// order, if any comparison is.
type Result struct {
	Experiment  string       `json:"experiment"`
	Verdict     Verdict      `json:"verdict"`
	Comparisons []Comparison `json:"comparisons"`
}

// Preview finds, before anything trains, the cells that only one of the plan
// and the baseline has. Without any, the result passes.
func Preview(baseline Scores, plan *experiments.Plan) Result {
	planned := map[Place]bool{}
	for _, run := range plan.Runs {
		planned[Place{run.Dataset, run.Method, run.Row}] = true
	}
	return conclude(plan.Name, unmatched(baseline, planned))
}

func unmatched(baseline Scores, planned map[Place]bool) (found []Comparison) {
	add := func(p Place, reason string) {
		for _, metric := range metrics {
			found = append(found, Comparison{Place: p, Metric: metric, Verdict: Incomparable, Reason: reason})
		}
	}
	for _, c := range baseline.Cells {
		if !planned[c.Place] {
			add(c.Place, "the baseline has this cell, but the experiment does not")
		}
		delete(planned, c.Place)
	}
	for _, p := range slices.SortedFunc(maps.Keys(planned), func(a, b Place) int { return cmp.Compare(a.String(), b.String()) }) {
		add(p, "the baseline lacks this cell")
	}
	return found
}

// Compare holds each metric of each cell against its limit. The chance of a
// false alarm is divided evenly between the comparisons (Bonferroni).
func Compare(baseline, current Scores, options experiments.Gate) Result {
	before, planned := map[Place]Cell{}, map[Place]bool{}
	for _, c := range baseline.Cells {
		before[c.Place] = c
	}
	pooled := map[string]float64{}
	for _, metric := range metrics {
		pooled[metric] = pooledVariance(baseline.Cells, metric)
	}
	alpha := options.Alarm / float64(len(metrics)*len(current.Cells))
	var comparisons []Comparison
	for _, now := range current.Cells {
		planned[now.Place] = true
		then, ok := before[now.Place]
		if !ok {
			continue
		}
		for _, metric := range metrics {
			c := Comparison{Place: now.Place, Metric: metric, Verdict: Incomparable}
			switch c.Reason = mismatch(baseline.Datasets[c.Dataset], current.Datasets[c.Dataset], metric); {
			case c.Reason != "":
			case len(then.Metrics[metric]) == 0:
				c.Reason = "the baseline lacks this metric"
			case now.lost() != "":
				c.Verdict, c.Reason = Regression, now.lost()
			case len(now.Metrics[metric]) == 0:
				c.Reason = "the runs lack this metric"
			default:
				c.judge(logSample(then.Metrics[metric]), logSample(now.Metrics[metric]), pooled[metric], alpha, options.Tolerance)
			}
			comparisons = append(comparisons, c)
		}
	}
	return conclude(current.Experiment, append(comparisons, unmatched(baseline, planned)...))
}

// mismatch says why two sets of scores on a dataset do not measure the same thing.
func mismatch(then, now Data, metric string) string {
	if then.Hash != now.Hash {
		return "the baseline was made on other data"
	}
	if then.SplitSeed != now.SplitSeed {
		return fmt.Sprintf("the baseline was made with split_seed = %d", then.SplitSeed)
	}
	for _, name := range []string{metric + "_floor", metric + "_noise"} {
		// A dataset on which every run diverged has no references.
		if b, ok := now.References[name]; ok {
			if a := then.References[name]; !(math.Abs(a-b) <= referenceSlack*a+leastScore) {
				return fmt.Sprintf("the baseline was made with another metric: %s was %g and is %g", name, a, b)
			}
		}
	}
	return ""
}

func (c *Comparison) judge(then, now sample, pooled, alpha, tolerance float64) {
	if math.IsNaN(now.mean) || math.IsInf(now.mean, 0) {
		c.Verdict, c.Reason = Regression, "a score is not finite"
		return
	}
	m := margin(then, pooled, now.n, alpha)
	c.Baseline, c.Current = rounded(math.Exp(then.mean)), rounded(math.Exp(now.mean))
	c.Limit = rounded(math.Exp(then.mean+m) + tolerance)
	switch {
	case !(c.Current <= c.Limit):
		c.Verdict = Regression
	case c.Current < math.Exp(then.mean-m)-tolerance:
		c.Verdict = Improved
	default:
		c.Verdict = Pass
	}
}

func conclude(experiment string, comparisons []Comparison) Result {
	r := Result{experiment, Pass, comparisons}
	for _, verdict := range []Verdict{Regression, Incomparable} {
		if len(r.with(verdict)) > 0 {
			r.Verdict = verdict
		}
	}
	return r
}

func (r Result) with(verdict Verdict) []Comparison {
	return slices.DeleteFunc(slices.Clone(r.Comparisons), func(c Comparison) bool { return c.Verdict != verdict })
}

// Err is nil for a pass, a fault.Input if the gate cannot compare, and a plain
// error for a regression.
func (r Result) Err() error {
	switch r.Verdict {
	case Incomparable:
		return fault.Input("%s If that is intended, write the baseline again with --update.", r.headline())
	case Regression:
		return errors.New(r.headline())
	default:
		return nil
	}
}
