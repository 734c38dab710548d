package gate

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/reports/tables"
)

// headline is the result in a sentence or two.
func (r Result) headline() string {
	if r.Verdict == Pass {
		line := fmt.Sprintf("All %d comparisons pass.", len(r.Comparisons))
		if n := len(r.with(Improved)); n > 0 {
			line += fmt.Sprintf(" %d improved; --update would hold later changes to that.", n)
		}
		return line
	}
	worst := r.with(r.Verdict)
	first := fmt.Sprintf("%s of %s: %s.", worst[0].Metric, worst[0].Place, worst[0].detail())
	if r.Verdict == Incomparable {
		return "Cannot compare " + first
	}
	return fmt.Sprintf("Regression in %d of %d comparisons, such as %s", len(worst), len(r.Comparisons), first)
}

func (c Comparison) detail() string {
	if c.Reason != "" {
		return c.Reason
	}
	return fmt.Sprintf("%.4f against a baseline of %.4f and a limit of %.4f, with %s now and %d in the baseline",
		c.Current, c.Baseline, c.Limit, words.Count(c.CurrentSeeds, "seed"), c.BaselineSeeds)
}

// change is relative, except for an NLL, whose zero means nothing.
func (c Comparison) change() string {
	if metric.Parse(c.Metric).Distance() {
		return fmt.Sprintf("%+.0f%%", 100*(c.Current/c.Baseline-1))
	}
	return fmt.Sprintf("%+.2f", c.Current-c.Baseline)
}

// Write gives the result as "json", "junit", or a table in any of the tables' formats.
func (r Result) Write(w io.Writer, format string) error {
	switch format {
	case "json":
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(r)
	case "junit":
		return r.writeJUnit(w)
	default:
		return tables.Write(w, format, r.table())
	}
}

// table lists what needs attention first.
func (r Result) table() tables.Table {
	t := tables.Table{
		Title:  fmt.Sprintf("Gate for %s: %s", r.Experiment, r.Verdict),
		Header: tables.Texts("Cell", "Metric", "Baseline", "Now", "Change", "Limit", "Seeds (baseline, now)", "Verdict"),
		Notes:  []string{r.headline(), "Scores are means over seeds, geometric ones for an MMD; lower is better."},
	}
	if len(r.Blind) > 0 {
		t.Notes = append(t.Notes, "Not compared, since noise or one repeated point scores nearly as well as real data: "+strings.Join(r.Blind, ", ")+".")
	}
	for _, verdict := range []Verdict{Incomparable, Regression, Improved, Pass} {
		for _, c := range r.with(verdict) {
			if c.Reason != "" {
				t.AddText(c.String(), c.Metric, "", "", "", "", "", fmt.Sprintf("%s: %s", verdict, c.Reason))
				continue
			}
			t.AddText(c.String(), c.Metric, fmt.Sprintf("%.4f", c.Baseline), fmt.Sprintf("%.4f", c.Current),
				c.change(), fmt.Sprintf("%.4f", c.Limit), fmt.Sprintf("%d, %d", c.BaselineSeeds, c.CurrentSeeds), string(verdict))
		}
	}
	return t
}

// writeJUnit makes a test case of each comparison: a regression is a failure,
// and what cannot be compared an error.
func (r Result) writeJUnit(w io.Writer) error {
	type problem struct {
		Message string  `xml:"message,attr"`
		Type    Verdict `xml:"type,attr"`
	}
	type testCase struct {
		Class   string   `xml:"classname,attr"`
		Name    string   `xml:"name,attr"`
		Failure *problem `xml:"failure"`
		Error   *problem `xml:"error"`
		Output  string   `xml:"system-out"`
	}
	type suite struct {
		Name     string     `xml:"name,attr"`
		Tests    int        `xml:"tests,attr"`
		Failures int        `xml:"failures,attr"`
		Errors   int        `xml:"errors,attr"`
		Cases    []testCase `xml:"testcase"`
	}
	s := suite{r.Experiment, len(r.Comparisons), len(r.with(Regression)), len(r.with(Incomparable)), nil}
	for _, c := range r.Comparisons {
		test := testCase{Class: r.Experiment, Name: c.Metric + " of " + c.String(), Output: c.detail()}
		switch c.Verdict {
		case Regression:
			test.Failure = &problem{c.detail(), c.Verdict}
		case Incomparable:
			test.Error = &problem{c.detail(), c.Verdict}
		}
		s.Cases = append(s.Cases, test)
	}
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   suite    `xml:"testsuite"`
	}{Suite: s}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}
