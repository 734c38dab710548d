package document

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/reports/tables"
)

// A contest sets a subject against a rival in several places, such as datasets.
type contest struct {
	subject, rival string
	measure        string // for readers, such as "MMD"
	kind           string // of the places, if they are not datasets
	higherWins     bool
	bouts          []bout
}

// A bout is one place's result. Its difference is the subject's mean minus the rival's.
type bout struct {
	place string
	pair  string // the two methods, where the contest's names leave them open
	summary.Difference
	published int // the sign of that difference in the paper; 0 if it has none, or a tie
}

// add enters a bout, unless one side has nothing to show for it.
func (c *contest) add(place string, d summary.Difference, published int) {
	if d.Outcome != summary.Unmeasured {
		c.bouts = append(c.bouts, bout{place: place, Difference: d, published: published})
	}
}

// enter adds the bout of two cells on one metric, with the paper's order of the two.
func (c *contest) enter(place string, subject, rival summary.Cell, metric string) {
	x, hasSubject := tables.Published(subject.Method, metric, subject.Dataset)
	y, hasRival := tables.Published(rival.Method, metric, rival.Dataset)
	published := 0
	if hasSubject && hasRival {
		published = cmp.Compare(x, y)
	}
	before := len(c.bouts)
	c.add(place, summary.Compare(rival, metric, subject, metric), published)
	if len(c.bouts) > before && (subject.Label != c.subject || rival.Label != c.rival) {
		c.bouts[before].pair = " (" + subject.Label + " against " + rival.Label + ")"
	}
}

// The verdicts on a bout's subject.
const (
	better   = "better"
	worse    = "worse"
	noise    = "within noise"
	unjudged = "cannot be judged"
)

func (c contest) verdict(b bout) string {
	switch {
	case !b.Judged():
		return unjudged
	case b.Sign() == 0:
		return noise
	case b.Sign() > 0 == c.higherWins:
		return better
	}
	return worse
}

// places names the bouts that pass a test, or returns nothing if none does.
func (c contest) places(test func(bout) bool) string {
	var in, out []string
	for _, b := range c.bouts {
		if test(b) {
			in = append(in, b.place)
		} else {
			out = append(out, b.place)
		}
	}
	switch {
	case len(in) > 2 && len(out) == 0:
		return fmt.Sprintf("all %d %s", len(in), cmp.Or(c.kind, "datasets"))
	case len(in) > 5 && len(out) < 3:
		return "all but " + words.List(out)
	}
	return words.List(in)
}

// gist counts the verdicts, in a sentence.
func (c contest) gist() string {
	counts := map[string]int{}
	for _, b := range c.bouts {
		counts[c.verdict(b)]++
	}
	judged := len(c.bouts) - counts[unjudged]
	if judged == 0 {
		return ""
	}
	if counts[noise] == judged {
		return fmt.Sprintf("By %s, %s cannot be told from %s.", c.measure, c.subject, c.rival)
	}
	return fmt.Sprintf("By %s, %s beats %s on %d of %d %s, and loses on %d.", c.measure, c.subject, c.rival, counts[better], judged, cmp.Or(c.kind, "datasets"), counts[worse])
}

// sentences state the verdicts, and how they stand to the paper's order.
func (c contest) sentences() []string {
	if len(c.bouts) == 0 {
		return nil
	}
	var clauses []string
	for _, v := range []string{better, worse, noise, unjudged} {
		if places := c.places(func(b bout) bool { return c.verdict(b) == v }); places != "" {
			clauses = append(clauses, v+" on "+places)
		}
	}
	text := fmt.Sprintf("%s against %s, by %s: %s.", capital(c.subject), c.rival, c.measure, strings.Join(clauses, "; "))
	if slices.ContainsFunc(c.bouts, func(b bout) bool { return !b.Judged() }) {
		text += " A verdict takes two seeds on each side, and none that diverged."
	}
	for _, against := range []struct {
		product int
		format  string
	}{
		{1, " This agrees with the paper on %s."},
		{-1, " This disagrees with the paper, which has the opposite order, on %s."},
		{0, " The paper ranks the two on %s, where our seeds do not separate them."},
	} {
		if places := c.places(func(b bout) bool { return b.published != 0 && b.Judged() && b.published*b.Sign() == against.product }); places != "" {
			text += fmt.Sprintf(against.format, places)
		}
	}
	return []string{text}
}

// evidence tabulates the bouts.
func (c contest) evidence() []tables.Table {
	if len(c.bouts) == 0 {
		return nil
	}
	const decimals = 4
	t := tables.Table{
		Title:  fmt.Sprintf("%s against %s, by %s", capital(c.subject), c.rival, c.measure),
		Header: tables.Texts("On", capital(c.subject), capital(c.rival), "Difference", fmt.Sprintf("%.0f%% interval", 100*summary.Confidence), "Verdict"),
	}
	for _, b := range c.bouts {
		interval, verdict := "", string(b.Outcome)
		if b.Judged() {
			interval, verdict = tables.FormatInterval(b.Interval, decimals), c.verdict(b)
		}
		t.AddText(b.place+b.pair, tables.FormatStat(b.B, decimals), tables.FormatStat(b.A, decimals), tables.FormatSigned(b.Estimate, decimals), interval, verdict)
	}
	return []tables.Table{t}
}

// capital raises a first letter that is ASCII, and so leaves αRMF alone.
func capital(text string) string {
	if text == "" || text[0] < 'a' || text[0] > 'z' {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// A span is a number in several places.
type span []located

type located struct {
	place string
	value float64
}

func (s *span) add(place string, stat summary.Stat, scale float64) {
	if stat.Finite() {
		*s = append(*s, located{place, stat.Mean * scale})
	}
}

func (s span) mean() (mean float64) {
	for _, l := range s {
		mean += l.value / float64(len(s))
	}
	return mean
}

// text gives the extremes, each with a format for one number.
func (s span) text(format string) string {
	byValue := func(a, b located) int { return cmp.Compare(a.value, b.value) }
	low, high := slices.MinFunc(s, byValue), slices.MaxFunc(s, byValue)
	if text := fmt.Sprintf(format, low.value); len(s) == 1 {
		return text + " (" + low.place + ")"
	} else if text == fmt.Sprintf(format, high.value) {
		return text
	}
	return fmt.Sprintf(format+" (%s) to "+format+" (%s)", low.value, low.place, high.value, high.place)
}
