package tables

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
)

func written(t *testing.T, format string, tables ...Table) string {
	t.Helper()
	var b strings.Builder
	if err := Write(&b, format, tables...); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func contains(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

// awkward has users' text in every place that takes any.
func awkward() Table {
	names := []string{"<script>|x", "=1+1", "a_b%", "[x] *y* `z` $1 & #2 ~^{}\\", "two\nlines\x1b[31m", "αβ é 地震"}
	all := strings.Join(names, " ")
	t := Table{ID: all, Title: all, Source: all, Header: Texts("<script>", "=A1"), Notes: names, Commands: []string{"bench run --set " + all}}
	for _, name := range names {
		t.Add(Cell{Text: name, Link: "javascript:alert(1)"}, Cell{Text: "-1.5 ± 0.2", Rank: Best, Paper: name, Notes: []string{name}})
	}
	return t
}

func TestUsersTextStaysText(t *testing.T) {
	for format, wants := range map[string][]string{
		"text":     {"<script>|x", "two lines"},
		"markdown": {`| &lt;script&gt;\|x  `, "| a_b%  ", `\[x\] \*y\*`},
		"html":     {"<td>&lt;script&gt;|x</td>"},
		"latex":    {`$<$script$>$$|$x &`, `a\_b\% &`, `$\alpha$$\beta$ \'{e} {[}U+5730{]}`, "-{}-set", `\textbf{$-$1.5}\textsubscript{$\pm$.2}`},
	} {
		text := written(t, format, awkward())
		contains(t, text, wants...)
		if strings.Contains(text, "\x1b") || format == "html" && (strings.Contains(text, "<script") || strings.Contains(text, "href")) ||
			format == "latex" && strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
			t.Errorf("%s lets something through:\n%s", format, text)
		}
	}
	grid := awkward()
	grid.ID = ""
	lines, err := csv.NewReader(strings.NewReader(written(t, "csv", grid))).ReadAll()
	if err != nil || !slices.Equal(lines[0], []string{"<script>", "'=A1"}) || !slices.Equal(lines[2], []string{"'=1+1", "-1.5 ± 0.2"}) {
		t.Errorf("got %q, %v", lines, err)
	}
}

func TestTextLayout(t *testing.T) {
	table := Table{Title: "Title", Header: Texts("Method", "Fire"), Commands: []string{"bench run x"}, Legend: map[Rank]string{Best: "best", Second: "second best"}}
	table.Add(Cell{Text: "αRMF"}, Cell{Text: "0.5", Rank: Best, Paper: "0.4"})
	table.Rows = append(table.Rows, Row{Rule: true, Cells: []Cell{{Text: "地震", Notes: []string{"Why."}}, {Text: "10.5", Notes: []string{"Why."}}}})
	const want = `Title

Method   Fire     paper
───────────────────────
αRMF      0.5*      0.4
───────────────────────
地震[a]  10.5[a]

* best; + second best.
[a] Why.
To run what is missing: bench run x
`
	if got := written(t, "text", table); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestNumbersSurviveExport(t *testing.T) {
	table := Table{ID: "t", Header: Texts("Method", "x")}
	means := []float64{math.NaN(), math.Inf(1), math.Inf(-1), -1.0 / 3}
	for _, mean := range means {
		table.Add(Cell{Text: "row"}, Cell{Stat: &summary.Stat{Mean: mean, N: 1}})
	}
	var read []struct{ Cells []struct{ Mean store.Float } }
	if err := json.Unmarshal([]byte(written(t, "json", table)), &read); err != nil {
		t.Fatal(err)
	}
	lines, err := csv.NewReader(strings.NewReader(written(t, "csv", table))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for i, mean := range means {
		if want := store.Float(mean).String(); read[0].Cells[i].Mean.String() != want || lines[i+1][3] != want {
			t.Errorf("%s became %v and %q", want, read[0].Cells[i].Mean, lines[i+1][3])
		}
	}
}

func TestTextSaysOnceWhatTablesShare(t *testing.T) {
	first := Table{Title: "First", Source: "From here.", Header: Texts("x"), Notes: []string{"Shared.", "Twice.", "Twice."}, Commands: []string{"bench run x"}}
	first.Add(Cell{Text: "y", Notes: []string{"Why."}})
	second, third := first, first
	second.Title, third.Title, third.Source = "Second", "Third", "From there."
	text := written(t, "text", first, second, third)
	for part, want := range map[string]int{"From here.": 1, "Third\nFrom there.": 1, "Shared.": 1, "Twice.": 2, "[a] Why.": 3, "bench run x": 1} {
		if strings.Count(text, part) != want || !strings.HasSuffix(text, "bench run x\n") {
			t.Errorf("%q is not %d times in:\n%s", part, want, text)
		}
	}
}
