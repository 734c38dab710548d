package tables

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/internal/metric"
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
	Difference store.Float     `json:"difference"` // B minus A
	Low        store.Float     `json:"low"`
	High       store.Float     `json:"high"`
	Confidence float64         `json:"confidence"`
	P          store.Float     `json:"p"`
	Pairs      int             `json:"pairs"`
	TestSet    bool            `json:"covers_test_set"`
	Outcome    summary.Outcome `json:"outcome"`
	Verdict    string          `json:"verdict"`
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

// Contrasts spells out a comparison's differences for programs.
func Contrasts(c summary.Comparison, differences []summary.Difference) []Contrast {
	side := func(s *summary.Summary, score summary.Score) Side {
		c, stat := score.Cell.For(score.Metric), score.Stat()
		return Side{s.Sweep.ID, s.Sweep.Experiment, c.Method, c.Row, c.Variant, store.Float(stat.Mean), store.Float(stat.SD), stat.N, len(c.Diverged), c.Missing}
	}
	all := []Contrast{}
	for _, d := range differences {
		all = append(all, Contrast{
			d.A.Cell.Dataset, d.B.Metric.String(), side(c.A, d.A), side(c.B, d.B), store.Float(d.Estimate), store.Float(d.Low), store.Float(d.High),
			summary.Confidence, store.Float(d.P), d.Pairs, d.TestSet, d.Outcome, verdict(c, d),
		})
	}
	return all
}

// verdict puts an outcome in words.
func verdict(c summary.Comparison, d summary.Difference) string {
	a, b := c.Sides(d)
	switch direction := d.B.Metric.Direction(); {
	case d.Outcome == summary.TooFewSeeds:
		return "too few seeds to tell"
	case d.Outcome == summary.OtherData:
		return "other data: not comparable"
	case d.Outcome == summary.Incomplete:
		return "no verdict: seeds without a number"
	case d.Outcome != summary.Lower && d.Outcome != summary.Higher:
		return string(d.Outcome)
	case direction == metric.Neither:
		return b + " is " + string(d.Outcome)
	case (direction == metric.Lower) == (d.Outcome == summary.Lower):
		return b + " is better"
	}
	return a + " is better"
}

// Verdicts has a row for each judged difference, which ends with the verdict. The zero Comparison names the sides by method.
func Verdicts(title string, c summary.Comparison, differences []summary.Difference, sweeps ...*summary.Summary) Table {
	var names, pairs []string
	for _, s := range sweeps {
		if !slices.Contains(names, s.Name()) {
			names = append(names, s.Name())
		}
	}
	t := Table{Title: title, Source: "From " + words.List(names) + ": mean ± standard deviation over seeds."}
	t.drawOn(sweeps...)
	rule := "The verdict needs p under 0.05"
	families := slices.CompactFunc(slices.Clone(differences), func(a, b summary.Difference) bool { return a.Family == b.Family })
	corrected := len(families) < len(differences)
	if corrected {
		rule += " after Holm's correction over the lines between two rules"
	}
	t.Note("The difference is the second minus the first, paired where they share seeds and splits, with its 95% interval. " + rule + ".")
	for i, d := range differences {
		decimals := decimalsOf(d.B.Metric) + 1
		x, y := measure(d.A), measure(d.B)
		x.print(decimals)
		y.print(decimals)
		first, second := d.Labels()
		pairs = append(pairs, strings.Join(slices.Compact([]string{first, second}), " / "))
		data := d.A.Cell.Data
		t.Rows = append(t.Rows, Row{Rule: corrected && i > 0 && d.Family != differences[i-1].Family, Cells: slices.Concat(
			[]Cell{{Text: d.B.Metric.String()}, {Text: DataTitle(data), Notes: data.Notes}, {Text: pairs[i]}, x, y},
			Texts(fmt.Sprintf("%d/%d", d.A.Stat().N, d.B.Stat().N)), t.evidence(d), Texts(verdict(c, d)))})
	}
	t.Header = Texts("Metric", "Dataset", "Method", "First", "Second", "Seeds", "Difference", "Interval", "p", "Verdict")
	alike := len(slices.Compact(pairs)) == 1
	if alike || c.A != c.B {
		t.Header[3].Text, t.Header[4].Text = c.Sides(differences[0])
	}
	if alike && c.A == c.B { // the header has named the methods
		t.Header = slices.Delete(t.Header, 2, 3)
		for i := range t.Rows {
			t.Rows[i].Cells = slices.Delete(t.Rows[i].Cells, 2, 3)
		}
	}
	return t
}

// evidence is a judged difference, its interval and its p-value, as far as it has them.
func (t *Table) evidence(d summary.Difference) []Cell {
	decimals := decimalsOf(d.B.Metric) + 1
	difference, interval, p := Absent, Absent, Absent
	if d.A.Stat().N > 0 && d.B.Stat().N > 0 && d.Outcome != summary.OtherData {
		difference = formatSigned(d.Estimate, decimals)
	}
	if d.Judged() {
		interval = formatSigned(d.Low, decimals) + " to " + formatSigned(d.High, decimals)
		if p = FormatNumber(d.P, 3); d.P < 0.001 {
			p = "<0.001"
		}
		if !d.TestSet {
			t.Note(seedsNote)
		}
	}
	return Texts(difference, interval, p)
}

// Comparison lays out the differences of two methods or two sweeps.
func Comparison(c summary.Comparison, differences []summary.Difference) Table {
	if c.A == c.B {
		return ofMethods(c, differences)
	}
	t := Verdicts("Comparison of sweeps", c, differences, c.A, c.B)
	t.Notes = append(t.Notes, changes(c)...)
	return t
}

// ofMethods names a setting once, in a column of its own, if the sides of each line share it.
func ofMethods(c summary.Comparison, differences []summary.Difference) Table {
	const title = "Comparison of methods"
	if slices.ContainsFunc(c.Pairs, func(p summary.Pair) bool { return p.A.Row == "" || p.A.Row != p.B.Row }) {
		return Verdicts(title, c, differences, c.A)
	}
	bare := slices.Clone(differences)
	for i := range bare {
		bare[i].A.Cell.Row, bare[i].B.Cell.Row = "", ""
	}
	t := Verdicts(title, c, bare, c.A)
	t.Header = slices.Insert(t.Header, 2, Cell{Text: "Setting"})
	for i, d := range differences {
		t.Rows[i].Cells = slices.Insert(t.Rows[i].Cells, 2, Cell{Text: d.A.Cell.Setting()})
	}
	return t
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
