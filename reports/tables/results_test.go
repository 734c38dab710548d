package tables

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
	"github.com/rmfbench/rmfbench/store/storetest"
)

func load(t *testing.T, spec storetest.Spec) *summary.Summary {
	t.Helper()
	st := storetest.Open(t)
	s, err := summary.Load(st, storetest.Fill(t, st, spec))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func results(t *testing.T, spec storetest.Spec) []Table {
	t.Helper()
	all, err := Results(load(t, spec), Panel.Table)
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// row returns the cells after a row's name, in the table with an ID.
func row(t *testing.T, all []Table, id, name string) []Cell {
	t.Helper()
	for _, table := range all {
		if i := slices.IndexFunc(table.Rows, func(r Row) bool { return r.Cells[0].Text == name }); i >= 0 && table.ID == id {
			return table.Rows[i].Cells[1:]
		}
	}
	t.Fatalf("no row %q in table %q of:\n%s", name, id, written(t, "text", all...))
	return nil
}

func TestMarksAndCaveats(t *testing.T) {
	scores := map[string][]float64{
		"best": {0.060, 0.080, 0.070}, "close": {0.070, 0.075, 0.080}, "behind": {0.065, 0.0851, 0.0749},
		"copier": {0.05, 0.05, 0.05}, "fragile": {0.07, 0.49, 0.08},
	}
	all := results(t, storetest.Spec{Methods: []string{"best", "close", "behind", "copier", "fragile"}, Edit: func(e *store.Entry, r *store.Run, _ store.Curves) {
		if r.Metrics["mmd"] = scores[e.Method][e.Seed]; e.Method == "copier" {
			r.Metrics["copies"] = 1
		}
	}})
	for name, want := range map[string]Rank{"BEST": Best, "CLOSE": Best, "BEHIND": 0, "COPIER": 0} {
		if got := row(t, all, "mmd", name)[0]; got.Rank != want {
			t.Errorf("%s has %+v", name, got)
		}
	}
	contains(t, strings.Join(row(t, all, "mmd", "COPIER")[0].Notes, " "), "copies of training points")
	contains(t, strings.Join(row(t, all, "mmd_fine", "FRAGILE")[0].Notes, " "), "1 of 3 seeds collapsed")
	contains(t, written(t, "text", all[0]), "* not separable from the best", seedsNote)
	contains(t, written(t, "json", all[0]), `"collapsed": 1`)
}

func TestScaledMetricsLeadOnOtherData(t *testing.T) {
	s := load(t, storetest.Spec{Metrics: []string{"mmd", "mmd_fine", "mmd_scaled", "nn_accuracy"},
		Datasets: []storetest.Dataset{{Name: "volcano", Paper: true}, {Name: "walk", Split: "blocks"}}})
	var got []string
	for _, table := range Brief(s) {
		got = append(got, table.ID+" on "+strings.Join(texts(table.Header[1:]), ", "))
		if strings.Contains(table.Source, "Split of walk: blocks.") != (table.ID != "mmd") {
			t.Errorf("%s: %s", table.ID, table.Source)
		}
	}
	if want := []string{"mmd_scaled on walk", "nn_accuracy on walk", "mmd on volcano"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	s.Sweep.Select = "mmd_scaled"
	if all := Brief(s); len(all) != 2 || len(all[0].Header) != 3 {
		t.Errorf("the metric that selects should lead on both datasets:\n%s", written(t, "text", all...))
	}
}

func TestLikelihoodReferencesAreMeasured(t *testing.T) {
	all := results(t, storetest.Spec{Metrics: []string{"mmd", "nll", "nll_novel"}, Resplit: true, Edit: func(e *store.Entry, r *store.Run, _ store.Curves) {
		r.Metrics["nll_noise"], r.Metrics["nll_floor"], r.Metrics["nll_novel_noise"] = 7.4+0.1*float64(e.Seed-1), -1, 7
	}})
	for _, want := range [][3]string{{"nll", "Noise (uniform points)", "7.40 ± 0.10"}, {"nll", "Floor (true density)", "-1.00 ± 0.00"}, {"nll_novel", "Noise (uniform points)", "7.00 ± 0.00"}} {
		if got := row(t, all, want[0], want[1])[0].Text; got != want[2] {
			t.Errorf("%q: got %q", want, got)
		}
	}
}

func TestCostCountsTheTeacher(t *testing.T) {
	all := results(t, storetest.Spec{Methods: []string{"student"}, Edit: func(_ *store.Entry, r *store.Run, curves store.Curves) {
		r.TrainSeconds = 8
		maps.Copy(r.Metrics, map[string]float64{"gflop": 500, "teacher_gflop": 100, "teacher_seconds": 2, "sample_seconds": 3e-6, "val_mmd": 0.07, "val_mmd_floor": 0.05})
		curves["val_mmd"] = []store.Point{{Step: 750, Value: 0.2}, {Step: 1500, Value: 0.09}, {Step: 6000, Value: 0.07}}
	}})
	if got, want := texts(row(t, all, "cost", "STUDENT")), []string{"500", "10.0", "3.00", "200", "4.00", notReached, notReached}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLaTeXCompiles(t *testing.T) {
	if _, err := exec.LookPath("pdflatex"); err != nil {
		t.Skip("pdflatex is not installed")
	}
	all := append([]Table{awkward()}, results(t, storetest.Spec{
		Datasets: []storetest.Dataset{{Name: "a"}, {Name: "b"}}, Metrics: strings.Fields("mmd mmd_fine mmd_scaled nn_accuracy nll gflop"),
	})...)
	for symbol := range latexSymbols {
		all[0].Notes = append(all[0].Notes, string(symbol))
	}
	var body string
	for _, table := range all {
		body += written(t, "latex", table) + "\\clearpage\n"
	}
	contains(t, body, "\\toprule")
	if n := strings.Count(body, "U+"); n != strings.Count(written(t, "latex", awkward()), "U+") {
		t.Errorf("our own text has a character that LaTeX lacks:\n%s", body)
	}
	for _, packages := range []string{"booktabs", "booktabs,graphicx"} {
		dir := t.TempDir()
		source := "\\documentclass{article}\\usepackage{" + packages + "}\\begin{document}\n" + body + "\\end{document}\n"
		if err := os.WriteFile(filepath.Join(dir, "all.tex"), []byte(source), 0o666); err != nil {
			t.Fatal(err)
		}
		command := exec.Command("pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex")
		command.Dir = dir
		if log, err := command.CombinedOutput(); err != nil {
			t.Errorf("with %s: %v\n%s", packages, err, log)
		}
	}
}

func TestALoneDatasetHasOneBriefTable(t *testing.T) {
	all := Brief(load(t, storetest.Spec{Metrics: []string{"mmd", "mmd_scaled", "nn_accuracy"}, Edit: func(_ *store.Entry, r *store.Run, _ store.Curves) {
		r.Metrics["mmd_scaled"], r.Metrics["nn_accuracy"] = 0.1, 0.6
	}}))
	if got := texts(row(t, all, "mmd_scaled", "RMF")); len(all) != 1 || !slices.Equal(got, []string{"0.100 ± 0.000", "0.600 ± 0.000"}) {
		t.Error(written(t, "text", all...))
	}
}

func TestCostLeavesOutWhatWasNotMeasured(t *testing.T) {
	all := results(t, storetest.Spec{Methods: []string{"kde"}, Edit: func(_ *store.Entry, r *store.Run, _ store.Curves) {
		maps.Copy(r.Metrics, map[string]float64{"gflop": 0, "val_mmd": 0.3, "val_mmd_floor": 0.05})
	}})
	if got, want := texts(row(t, all, "cost", "KDE")[3:5]), []string{Absent, notReached}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTwoSeedsAreSaidToBeFew(t *testing.T) {
	for _, seeds := range [][]int64{{0, 1}, {0, 1, 2}} {
		if table := results(t, storetest.Spec{Seeds: seeds})[0]; slices.Contains(table.Notes, twoSeeds) != (len(seeds) == 2) {
			t.Error(written(t, "text", table))
		}
	}
}

func TestOnlyCorrectedVerdictsAreRuledApart(t *testing.T) {
	s := load(t, storetest.Spec{})
	for families, want := range map[string]bool{"abc": false, "aab": true} {
		var all []summary.Difference
		for _, family := range families {
			all = append(all, summary.Difference{A: summary.Score{Cell: s.Cells[0]}, B: summary.Score{Cell: s.Cells[1]}, Family: string(family)})
		}
		if table := Verdicts("", summary.Comparison{}, all, s); table.Rows[2].Rule != want || strings.Contains(table.Notes[0], "Holm") != want {
			t.Error(written(t, "text", table))
		}
	}
}

func TestOnlyThePapersClassesAreAMixture(t *testing.T) {
	s := load(t, storetest.Spec{Datasets: []storetest.Dataset{{Name: "mine", Classes: []string{"north"}}}})
	if got := texts(ClassPanels(s)[0].Table().Header); !slices.Equal(got, []string{"Method", "north", "All classes", "All classes, fine"}) {
		t.Errorf("got %q", got)
	}
}

func TestStandingsAcrossDatasetsCountCollapsedRuns(t *testing.T) {
	all := results(t, storetest.Spec{Methods: []string{"jump", "flow"}, Datasets: []storetest.Dataset{{Name: "x"}, {Name: "y"}},
		Edit: func(e *store.Entry, r *store.Run, _ store.Curves) {
			maps.DeleteFunc(r.Metrics, func(name string, _ float64) bool { return strings.Contains(name, "_nfe") })
			floor := r.Metrics["mmd_floor"]
			if r.Metrics["mmd"] = 2 * floor; e.Method == "flow" {
				r.Metrics["mmd"], r.Metrics["mmd_nfe2"] = r.Metrics["mmd_noise"], 1.5*floor
			}
		}})
	var got []string
	for _, r := range all[slices.IndexFunc(all, func(t Table) bool { return t.ID == "across-datasets" })].Rows {
		got = append(got, strings.Join([]string{r.Cells[0].Text, r.Cells[1].Text, r.Cells[4].Text, r.Cells[6].Text}, " "))
	}
	contains(t, strings.Join(got, "; "), "JUMP 1 1.00 0 of 6; FLOW 1 2.00 6 of 6; FLOW 2 – 0 of 6")
	contains(t, row(t, all, "across-datasets", "JUMP")[1].Text, "2.00")
}

func TestASharedSettingIsNamedOnce(t *testing.T) {
	st := storetest.Open(t)
	storetest.Fill(t, st, storetest.Spec{Rows: []string{"train.equal=0", "train.equal=0.75"}})
	c, err := summary.Match(st, "", "rmf", "rfm")
	if err != nil {
		t.Fatal(err)
	}
	differences, _ := c.Differences([]string{"mmd"})
	table := Comparison(c, differences)
	if got := slices.Concat(texts(table.Header[2:5]), texts(table.Rows[1].Cells[2:3])); !slices.Equal(got, []string{"Setting", "RMF", "RFM", "equal=0.75"}) {
		t.Errorf("got %q", got)
	}
}
