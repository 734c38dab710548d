package paper

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
	"github.com/rmfbench/rmfbench/store/storetest"
)

func reportOf(t *testing.T, specs ...storetest.Spec) Report {
	t.Helper()
	st := storetest.Open(t)
	for _, spec := range specs {
		storetest.Fill(t, st, spec)
	}
	c, err := summary.Open(st, "")
	if err != nil {
		t.Fatal(err)
	}
	return Report{Catalog: c, Published: true}
}

// written has single spaces, so that no test depends on the widths of columns.
func written(t *testing.T, format string, some ...tables.Table) string {
	t.Helper()
	var b strings.Builder
	if err := tables.Write(&b, format, some...); err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile(` +`).ReplaceAllString(b.String(), " ")
}

func contains(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func panelsOf(t *testing.T, c Report, n int) []tables.Table {
	t.Helper()
	panels, err := c.Table(n)
	if err != nil {
		t.Fatal(err)
	}
	return panels
}

func at(t *testing.T, table tables.Table, row, column string) tables.Cell {
	t.Helper()
	i := slices.IndexFunc(table.Rows, func(r tables.Row) bool { return r.Cells[0].Text == row })
	j := slices.IndexFunc(table.Header, func(c tables.Cell) bool { return c.Text == column })
	if i < 0 || j < 0 {
		t.Fatalf("no cell at %q, %q:\n%s", row, column, written(t, "text", table))
	}
	return table.Rows[i].Cells[j]
}

func TestTableOneRanksAndFootnotes(t *testing.T) {
	means := map[string]float64{"rmf": 0.2, "rmf-mt": 0.3, "emf": 0.1, "rfm": 0.4, "irmf": 0.1}
	table := panelsOf(t, reportOf(t, storetest.Spec{
		Methods:  []string{"rmf", "rmf-mt", "emf", "rfm", "irmf"},
		Datasets: []storetest.Dataset{{Name: "volcano", Notes: []string{"Twins."}}, {Name: "mine"}, {Name: "rna", Manifold: "torus", Ambient: 7}},
		Edit: func(e *store.Entry, r *store.Run, _ store.Curves) {
			r.Metrics["mmd"] = means[e.Method] + 0.01*float64(e.Seed-1)
			switch {
			case e.Method == "emf" && e.Seed == 2, e.Method == "irmf":
				r.Status = store.Diverged
			case e.Method == "rfm" && e.Seed > 0:
				r.Status = ""
			}
		}}), 1)[0]
	contains(t, written(t, "markdown", table),
		"From sweep 1 (test)", "| Method | volcano<sup>a</sup> | *paper* | mine |\n", "<sup>a</sup> Twins.",
		"| Dataset size | 1,000 | *827* | 1,000 |", "| RMF | **0.200 ± 0.010** | *0.092* |", "| RMF-MT | <ins>0.300 ± 0.010</ins> |",
		"| EMF | 0.095 ± 0.007<sup>d</sup> |", "<sup>d</sup> 1 of 3 seeds diverged", "| IRMF | diverged<sup>e</sup> |",
		"| RFM | 0.390<sup>b,c</sup> |", "No result yet for 2 of 3 seeds", " bench run test --db ", "| G-LSD | – | *0.115* |",
		"| Floor (training points) | 0.050 |", "| Noise (uniform points) | 0.500 |", "| Best against second | better |")
}

// everything has the runs for all the tables.
func everything(t *testing.T) Report {
	plain := []string{"mmd", "mmd_fine", "val_mmd", "nll"}
	return reportOf(t,
		storetest.Spec{Experiment: "sphere", Tables: []int{1, 6, 7, 8, 10}, Methods: []string{"rmf", "alpha-rmf", "rfm"}, Metrics: append(plain, "mmd_nfe4"),
			Labels: map[string]string{"alpha-rmf": "αRMF"},
			Edit: func(e *store.Entry, r *store.Run, _ store.Curves) {
				r.TrainSeconds = 3
				if e.Method == "rfm" {
					r.Settings["train.lr"] = 0.001
				}
				if e.Method == "rmf" && e.Seed == 0 {
					delete(r.Metrics, "nll")
					r.Metrics["nll_unsolved"] = 1
				}
			}},
		storetest.Spec{Experiment: "torus", Tables: []int{2, 9, 10}, Metrics: append(plain, "mmd_marginal"),
			Datasets: []storetest.Dataset{{Name: "rna", Manifold: "torus", Ambient: 7}}},
		storetest.Spec{Experiment: "so3", Tables: []int{3, 11}, Datasets: []storetest.Dataset{{Name: "cone", Manifold: "so3", Ambient: 9}}},
		storetest.Spec{Experiment: "guidance", Tables: []int{4, 11}, Methods: []string{"rmf"}, Rows: []string{"guidance.conditional=false", "guidance.conditional=true"},
			Datasets: []storetest.Dataset{{Name: "so3-mixture", Manifold: "so3", Ambient: 9, Classes: []string{"cone"}, Paper: true}}, Metrics: []string{"mmd", "mmd_fine", "mmd_class_cone"},
			Edit: func(e *store.Entry, r *store.Run, _ store.Curves) {
				if strings.HasSuffix(e.Row, "true") {
					r.Metrics["mmd_unguided"], r.Metrics["mmd_unguided_class_cone"] = 0.25, 0.75
				}
			}},
		storetest.Spec{Experiment: "hypersphere", Metrics: []string{"mmd", "in_band", "epochs_to_converge"}, Tables: []int{5},
			Datasets: []storetest.Dataset{{Name: "band-8", Manifold: "sphere", Ambient: 8}}})
}

func TestEachTableShowsItsOwn(t *testing.T) {
	c := everything(t)
	for _, want := range []struct {
		n, panel                 int
		row, column, text, paper string // an empty text is not checked
	}{
		{2, 0, "RMF", "rna", "", ""}, {2, 1, "RMF", "rna", "", "0.20"}, {3, 0, "RFM", "cone", "", "0.311"},
		{4, 0, "RMF, guided", "cone", "", "0.115"}, {4, 0, "RMF, unconditional", "Mixture", "", "0.439"}, {4, 0, "RMF, no label", "cone", "0.750 ± 0.000", ""},
		{5, 1, "RMF", "band-8", "", "6"}, {6, 0, "αRMF", "volcano", "", "0.106"}, {7, 0, "RMF", "volcano", "2000.0 ± 0.0", "8.27"},
		{8, 0, "RDM", "volcano", "–", "-6.61 ± 0.97"}, {8, 0, "Noise (uniform points)", "volcano", "2.53", ""}, {9, 0, "RFM", "rna", "", "-5.20 ± 0.067"},
		{10, 0, "Sweep", "volcano", "1 (sphere)", ""}, {10, 0, "Sweep", "rna", "2 (torus)", ""}, {10, 0, "Learning rate", "volcano", "0.005", "0.0005"},
		{10, 0, "Epochs", "rna", "3840.0", "2000"}, {11, 0, "Width", "so3-mixture", "96", "512"}, {11, 0, "Sweep", "cone", "3 (so3)", ""},
	} {
		if got := at(t, panelsOf(t, c, want.n)[want.panel], want.row, want.column); got.Paper != want.paper || want.text != "" && got.Text != want.text {
			t.Errorf("%+v: got %+v", want, got)
		}
	}
	contains(t, written(t, "text", panelsOf(t, c, 10)...), "But 0.001 for RFM.")
	if cell := at(t, panelsOf(t, c, 8)[0], "RMF", "volcano"); cell.Rank != 0 || cell.Stat.N != 2 || !strings.Contains(cell.Notes[0], "1 of 3 seeds was too stiff") {
		t.Errorf("an unsolved NLL gave %+v", cell)
	}
	if text := written(t, "text", panelsOf(t, c, 6)...); strings.Contains(text, "RFM") {
		t.Errorf("table 6 has RFM:\n%s", text)
	}
	s, err := c.Load(c.Sweeps[len(c.Sweeps)-1])
	if err != nil {
		t.Fatal(err)
	}
	results, err := c.Results(s)
	if err != nil {
		t.Fatal(err)
	}
	contains(t, written(t, "text", results...), "Fine MMD", "RMF, 4 NFE", "NLL (↓)", "that takes resplit")
	for n := 1; n <= LastTable; n++ {
		if text := written(t, "latex", panelsOf(t, c, n)...); strings.Contains(text, "U+") || strings.Contains(text, "caption{Table") {
			t.Errorf("table %d has its number, or a character that LaTeX lacks:\n%s", n, text)
		}
	}
}

func TestASweepWithoutResultsStillHasTables(t *testing.T) {
	c := reportOf(t, storetest.Spec{Tables: []int{1, 7, 8, 10}, Edit: func(_ *store.Entry, r *store.Run, _ store.Curves) { r.Status = "" }})
	for _, n := range []int{1, 7, 8, 10} {
		contains(t, written(t, "text", panelsOf(t, c, n)...), "To run what is missing: bench run test")
	}
	if _, err := c.Table(2); !errors.Is(err, summary.ErrNone) || !strings.Contains(err.Error(), "bench run torus") {
		t.Errorf("table 2 gave %v", err)
	}
}

func TestPublishedRowsAreWhole(t *testing.T) {
	for _, p := range append(publications, publishedSettings) {
		for _, row := range p.rows {
			if n := strings.Count(row, "|"); n != 1 && n != len(strings.Fields(p.columns)) {
				t.Errorf("table %d has %d figures in %q", p.number, n, row)
			}
		}
	}
}

func TestALesserSweepDisplacesNoFullerOne(t *testing.T) {
	sphere := func(override string, edit func(*store.Run)) storetest.Spec {
		return storetest.Spec{Experiment: "sphere", Tables: []int{1, 10}, Figures: []int{3}, Overrides: []string{override},
			Edit: func(_ *store.Entry, r *store.Run, _ store.Curves) { edit(r) }}
	}
	fewer := sphere("seeds=[0]", func(*store.Run) {})
	fewer.Seeds = []int64{0}
	for _, c := range []struct {
		later storetest.Spec
		want  string
	}{
		{sphere("train.steps=50", func(r *store.Run) { r.Steps = 50 }), "1 (sphere)"},
		{sphere("network.width=8", func(r *store.Run) { r.Settings["network.width"] = 8.0 }), "1 (sphere)"},
		{sphere("train.lr=1000", func(r *store.Run) { r.Status = store.Diverged }), "1 (sphere)"},
		{sphere("train.lr=10", func(r *store.Run) { r.Metrics["mmd"] = 0.5 }), "1 (sphere)"},
		{fewer, "1 (sphere)"},
		{sphere("train.lr=0.01", func(*store.Run) {}), "2 (sphere, with train.lr=0.01)"},
	} {
		r := reportOf(t, storetest.Spec{Experiment: "sphere", Tables: []int{1, 10}, Figures: []int{3}}, c.later)
		if source := panelsOf(t, r, 1)[0].Source; !strings.HasPrefix(source, "From sweep "+c.want) || strings.Contains(source, "--experiment 2 shows") != (c.want[0] == '1') {
			t.Errorf("after %s: %s", c.later.Overrides, source)
		}
		contains(t, written(t, "text", panelsOf(t, r, 10)...), "Sweep "+c.want)
		if s, err := r.SweepFor(Figures()[1]); err != nil || s.ID() != c.want {
			t.Errorf("after %s, figure 3 is of %v, %v", c.later.Overrides, s, err)
		}
		r.Named = true
		contains(t, written(t, "text", panelsOf(t, r, 1)...), "From sweep 2 (sphere, with "+c.later.Overrides[0]+")")
	}
}

func TestTablesPrintABlindMetricButRankNothing(t *testing.T) {
	table := panelsOf(t, reportOf(t, storetest.Spec{Edit: func(_ *store.Entry, r *store.Run, _ store.Curves) { r.Metrics["mmd_centre"] = 0.01 }}), 1)[0]
	if text := written(t, "markdown", table); strings.Contains(text, "**0") || !strings.Contains(text, "The metric is blind here") || at(t, table, "RMF", "volcano").Stat == nil {
		t.Error(text)
	}
}

func TestTheFilesOfLiuStandBesideThePublishedFigures(t *testing.T) {
	r := reportOf(t, storetest.Spec{Datasets: []storetest.Dataset{{Name: "liu-fisher", Manifold: "so3", Ambient: 9}}})
	if got := at(t, panelsOf(t, r, 3)[0], "RMF", "liu-fisher").Paper; got != "0.076" {
		t.Errorf("table 3 has %q", got)
	}
	if got := at(t, panelsOf(t, r, 11)[0], "Width", "liu-fisher").Paper; got != "512" {
		t.Errorf("table 11 has %q", got)
	}
}
