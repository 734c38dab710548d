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
	"github.com/rmfbench/rmfbench/internal/metric"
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

// A Comparison is one metric of one cell. Its scores are means over seeds, geometric
// ones for an MMD, and are 0 where Reason says why there are none.
type Comparison struct {
	Place
	Metric   string  `json:"metric"`
	Verdict  Verdict `json:"verdict"`
	Baseline float64 `json:"baseline,omitempty"`
	Current  float64 `json:"current,omitempty"`
	Limit    float64 `json:"limit,omitempty"`
	Reason   string  `json:"reason,omitempty"`

	BaselineSeeds int `json:"baseline_seeds"`
	CurrentSeeds  int `json:"current_seeds"`
}

// A Result is the whole gate. It is Incomparable or a Regression, in that
// order, if any comparison is.
type Result struct {
	Experiment  string       `json:"experiment"`
	Verdict     Verdict      `json:"verdict"`
	Comparisons []Comparison `json:"comparisons"`
	Blind       []string     `json:"blind,omitempty"` // what was not compared, as in "mmd on town"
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
	for _, c := range baseline.Cells {
		if !planned[c.Place] {
			found = append(found, incomparable(c.Place, "the baseline has this cell, but the experiment does not")...)
		}
		delete(planned, c.Place)
	}
	for _, p := range slices.SortedFunc(maps.Keys(planned), func(a, b Place) int { return cmp.Compare(a.String(), b.String()) }) {
		found = append(found, incomparable(p, "the baseline lacks this cell")...)
	}
	return found
}

// incomparable stands for a whole cell, under the two metrics that every baseline has.
func incomparable(p Place, reason string) (found []Comparison) {
	for _, m := range []metric.Metric{metric.MMD, metric.MMDFine} {
		found = append(found, Comparison{Place: p, Metric: m.String(), Verdict: Incomparable, Reason: reason})
	}
	return found
}

// A pair is a cell as the baseline has it and as it is now, under one measure.
type pair struct {
	measure
	then, now Cell
}

// Compare holds each metric that the baseline has, unless it is blind, against its limit.
// The chance of a false alarm is divided evenly between the comparisons (Bonferroni).
func Compare(baseline, current Scores, options experiments.Gate) Result {
	before, planned, blind := map[Place]Cell{}, map[Place]bool{}, map[string]bool{}
	for _, c := range baseline.Cells {
		before[c.Place] = c
	}
	var pairs []pair
	var comparisons []Comparison
	for _, now := range current.Cells {
		planned[now.Place] = true
		then, ok := before[now.Place]
		if !ok {
			continue
		}
		was, is, earlier := baseline.Datasets[now.Dataset], current.Datasets[now.Dataset], len(pairs)
		for _, m := range measures {
			switch {
			case len(then.Metrics[m.String()]) == 0:
			case m.Blind(was.References), m.Blind(is.References) && mismatch(was, is, m) == "": // format 1 has no centre
				blind[fmt.Sprint(m, " on ", now.Dataset)] = true
			default:
				pairs = append(pairs, pair{m, then, now})
			}
		}
		if len(pairs) == earlier {
			comparisons = append(comparisons, incomparable(now.Place, "the baseline has no metric that tells a model from noise on this data")...)
		}
	}
	pooled := map[metric.Metric]float64{}
	for _, m := range measures {
		pooled[m.Metric] = m.pooledVariance(baseline.Cells)
	}
	options.Alarm /= float64(len(pairs))
	for _, p := range pairs {
		comparisons = append(comparisons, p.compare(baseline.Datasets[p.now.Dataset], current.Datasets[p.now.Dataset], pooled[p.Metric], options))
	}
	result := conclude(current.Experiment, append(comparisons, unmatched(baseline, planned)...))
	result.Blind = slices.Sorted(maps.Keys(blind))
	return result
}

// mismatch says why two sets of scores on a dataset do not measure the same thing.
func mismatch(then, now Data, m measure) string {
	switch {
	case then.Hash != now.Hash:
		return "the baseline was made on other data"
	case then.SplitSeed != now.SplitSeed:
		return fmt.Sprintf("the baseline was made with split_seed = %d", then.SplitSeed)
	case then.Split != now.Split:
		return fmt.Sprintf("the baseline's split was %q, and this one is %q", cmp.Or(then.Split, "random"), cmp.Or(now.Split, "random"))
	case then.ReferenceSeed != now.ReferenceSeed:
		return ""
	}
	// The centre is left out: rounding may choose another point for it.
	for _, reference := range []metric.Reference{metric.Floor, metric.Noise} {
		// A dataset on which every run diverged has no references.
		a, had := m.Of(reference).In(then.References)
		b, has := m.Of(reference).In(now.References)
		if had && has && !(math.Abs(a-b) <= referenceSlack*math.Abs(a)+mmdScale.least) {
			return fmt.Sprintf("the baseline was made with another metric: %s was %g and is %g", m.Of(reference), a, b)
		}
	}
	return ""
}

// compare takes options.Alarm for this comparison's own chance of a false alarm.
func (p pair) compare(was, is Data, pooled float64, options experiments.Gate) Comparison {
	name := p.String()
	before, values := p.then.Metrics[name], p.now.Metrics[name]
	c := Comparison{Place: p.now.Place, Metric: name, Verdict: Incomparable, BaselineSeeds: len(before), CurrentSeeds: len(values)}
	switch c.Reason = mismatch(was, is, p.measure); {
	case c.Reason != "":
	case p.now.flaw() != "":
		c.Verdict, c.Reason = Regression, p.now.flaw()
	case len(values) < max(1, len(p.now.Seeds)):
		c.Reason = "the runs lack this metric"
	case slices.ContainsFunc(values, notFinite):
		c.Verdict, c.Reason = Regression, "a score is not finite"
	}
	if c.Reason != "" {
		return c
	}
	then, now := p.sample(before), p.sample(values)
	m := margin(then, pooled, now.n, options.Alarm)
	limit := p.score(then.mean+m) + options.Tolerance
	if noise, ok := p.Of(metric.Noise).In(is.References); ok {
		limit = min(limit, p.ceiling(p.score(then.mean), noise))
	}
	c.Baseline, c.Current, c.Limit = rounded(p.score(then.mean)), rounded(p.score(now.mean)), rounded(limit)
	switch {
	case !(c.Current <= c.Limit):
		c.Verdict = Regression
	case c.Current < p.score(then.mean-m)-options.Tolerance:
		c.Verdict = Improved
	default:
		c.Verdict = Pass
	}
	return c
}

func conclude(experiment string, comparisons []Comparison) Result {
	r := Result{Experiment: experiment, Verdict: Pass, Comparisons: comparisons}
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
