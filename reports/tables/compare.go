package tables

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
)

// A Contrast is one line of a comparison, as bench compare --json prints it.
type Contrast struct {
	Dataset    string          `json:"dataset"`
	Metric     string          `json:"metric"`
	A          Side            `json:"a"`
	B          Side            `json:"b"`
	Difference store.Float     `json:"difference"` // B's mean minus A's
	Low        store.Float     `json:"low"`
	High       store.Float     `json:"high"`
	Confidence float64         `json:"confidence"`
	Outcome    summary.Outcome `json:"outcome"`
	Verdict    string          `json:"verdict"`

	pair       summary.Pair
	difference summary.Difference
}

// A Side is one of a Contrast's cells.
type Side struct {
	Sweep      int64       `json:"sweep"`
	Experiment string      `json:"experiment"`
	Method     string      `json:"method"`
	Row        string      `json:"row,omitempty"`
	Variant    string      `json:"variant,omitempty"`
	Mean       store.Float `json:"mean"`
	SD         store.Float `json:"sd"`
	N          int         `json:"n"`
	Diverged   int         `json:"diverged"`
	Missing    int         `json:"missing"`
}

// Contrasts judges each pair on some metrics; by default on the main ones that both sides have.
func Contrasts(c summary.Comparison, metrics []string) ([]Contrast, error) {
	for _, metric := range metrics {
		if !c.A.Has(metric) && !c.B.Has(metric) {
			return nil, fault.Unknown("metric", metric, append(c.A.Metrics(), summary.Speed))
		}
	}
	chosen := len(metrics) > 0
	if !chosen {
		metrics = []string{"mmd", "mmd_fine", "mmd_marginal", "nll"}
	}
	side := func(s *summary.Summary, c summary.Cell, stat summary.Stat) Side {
		return Side{s.Sweep.ID, s.Sweep.Experiment, c.Method, c.Row, c.Variant, store.Float(stat.Mean), store.Float(stat.SD), stat.N, len(c.Diverged), c.Missing}
	}
	var all []Contrast
	for _, metric := range metrics {
		for _, p := range c.Pairs {
			d := summary.Compare(p.A, metric, p.B, metric)
			if !chosen && metric != "mmd" && (d.A.N == 0 || d.B.N == 0) {
				continue
			}
			all = append(all, Contrast{
				p.A.Dataset, metric, side(c.A, p.A, d.A), side(c.B, p.B, d.B), store.Float(d.Estimate), store.Float(d.Low), store.Float(d.High),
				summary.Confidence, d.Outcome, verdict(c, p, d, metric), p, d,
			})
		}
	}
	return all, nil
}

func verdict(c summary.Comparison, p summary.Pair, d summary.Difference, metric string) string {
	a, b := p.A.Label, p.B.Label
	if c.A != c.B {
		a, b = fmt.Sprint("sweep ", c.A.Sweep.ID), fmt.Sprint("sweep ", c.B.Sweep.ID)
	}
	switch direction := kindOf(metric).direction; {
	case d.Outcome == summary.TooFewSeeds:
		return "too few seeds to tell"
	case d.Outcome == summary.OtherData:
		return "other data: not comparable"
	case d.Outcome == summary.Incomplete:
		return "no verdict: seeds without a number"
	case !d.Judged() || d.Sign() == 0:
		return string(d.Outcome)
	case direction == 0:
		return b + " is " + string(d.Outcome)
	case direction == d.Sign():
		return b + " is better"
	}
	return a + " is better"
}

// Comparison lays out contrasts.
func Comparison(c summary.Comparison, contrasts []Contrast) Table {
	first := c.Pairs[0]
	a, b, from := first.A.Label, first.B.Label, "From "+c.A.Name()+". "
	varied := slices.ContainsFunc(c.Pairs, func(p summary.Pair) bool { return p.A.Label != a || p.B.Label != b })
	if c.A != c.B {
		a, b, from, varied = c.A.Name(), c.B.Name(), "", true
	} else if varied {
		a, b = "A", "B"
	}
	t := Table{
		Title: "Comparison of " + a + " and " + b, Commands: commands(c.A, c.B),
		Source: fmt.Sprintf("%sMean ± standard deviation over seeds; the difference is the second minus the first, with Welch's %.0f%% interval.", from, 100*summary.Confidence),
		Header: Texts("Metric", "Dataset", "Method", a, b, "Seeds", "Difference", "Interval", "Verdict"),
	}
	for i, x := range contrasts {
		t.Rows = append(t.Rows, Row{Cells: x.cells(c), Rule: i > 0 && x.Metric != contrasts[i-1].Metric})
	}
	if !varied {
		t.Header = slices.Delete(t.Header, 2, 3)
		for i := range t.Rows {
			t.Rows[i].Cells = slices.Delete(t.Rows[i].Cells, 2, 3)
		}
	}
	t.Notes = []string{tallyVerdicts(contrasts)}
	if c.A != c.B {
		t.Notes = append(t.Notes, changes(c)...)
	}
	return t
}

func (x Contrast) cells(c summary.Comparison) []Cell {
	d, decimals := x.difference, kindOf(x.Metric).decimals+1
	side := func(s *summary.Summary, c summary.Cell) Cell {
		cell := measure(c, x.Metric, s.Selector())
		if cell.Stat != nil {
			cell.Text = FormatStat(*cell.Stat, decimals)
		}
		return cell
	}
	method, difference, interval := x.pair.A.Label, absent, absent
	if x.pair.B.Label != method {
		method += " / " + x.pair.B.Label
	}
	if d.A.N > 0 && d.B.N > 0 && d.Outcome != summary.OtherData {
		difference = FormatSigned(d.Estimate, decimals)
	}
	if d.Judged() {
		interval = FormatInterval(d.Interval, decimals)
	}
	data := c.A.Data[slices.IndexFunc(c.A.Data, func(d store.Data) bool { return d.Name == x.Dataset })]
	return append(
		[]Cell{{Text: x.Metric}, {Text: DataTitle(data), Notes: data.Notes}, {Text: method}, side(c.A, x.pair.A), side(c.B, x.pair.B)},
		Texts(fmt.Sprintf("%d/%d", d.A.N, d.B.N), difference, interval, x.Verdict)...)
}

func tallyVerdicts(contrasts []Contrast) string {
	judged, noise := 0, 0
	for _, x := range contrasts {
		if x.difference.Judged() {
			judged++
		}
		if x.Outcome == summary.WithinNoise {
			noise++
		}
	}
	switch {
	case judged == 0:
		return "No difference can be judged: that takes the same data, at least two finished seeds on each side, and none that diverged."
	case noise == judged:
		return "Every difference that can be judged is within noise: its interval contains zero."
	}
	return fmt.Sprintf("Within noise, with zero inside the interval: %d of %s. Each is judged alone, so where nothing differs about one in %.0f still gets a verdict.",
		noise, words.Count(judged, "difference"), 1/(1-summary.Confidence))
}

// changes says how the second sweep's runs differ from the first's.
func changes(c summary.Comparison) (notes []string) {
	var settings []string
	code, scorer, shared := false, false, false
	for _, p := range c.Pairs {
		if len(p.A.Done) == 0 || len(p.B.Done) == 0 {
			continue
		}
		x, y := p.A.Done[0], p.B.Done[0]
		code, scorer = code || x.Code != y.Code, scorer || x.Scorer != y.Scorer
		shared = shared || slices.ContainsFunc(p.A.Done, func(x store.Run) bool {
			return slices.ContainsFunc(p.B.Done, func(y store.Run) bool { return x.Key == y.Key })
		})
		keys := map[string]any{}
		maps.Copy(keys, x.Settings)
		maps.Copy(keys, y.Settings)
		for key := range keys {
			if from, to := setting(x.Settings[key]), setting(y.Settings[key]); from != to {
				settings = append(settings, key+" "+from+" → "+to)
			}
		}
	}
	slices.Sort(settings)
	notes = append(notes, "Settings that differ: "+cmp.Or(strings.Join(slices.Compact(settings), "; "), "none")+".")
	if code {
		notes = append(notes, "The training code differs.")
	}
	if scorer {
		notes = append(notes, "The scoring code differs.")
	}
	if shared {
		notes = append(notes, "Some runs belong to both sweeps, so their cells are not independent.")
	}
	if alone := len(c.A.Cells) + len(c.B.Cells) - 2*len(c.Pairs); alone > 0 {
		notes = append(notes, "Left out: "+words.Count(alone, "cell")+" that only one sweep has.")
	}
	return notes
}
