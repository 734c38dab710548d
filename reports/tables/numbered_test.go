package tables

import (
	"errors"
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

func catalogOf(t *testing.T, specs ...storetest.Spec) *summary.Catalog {
	t.Helper()
	st := storetest.Open(t)
	for _, spec := range specs {
		storetest.Fill(t, st, spec)
	}
	c, err := summary.Open(st, "")
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func numbered(t *testing.T, c *summary.Catalog, n int) []Table {
	t.Helper()
	panels, err := Numbered(c, n, Options{Paper: true})
	if err != nil {
		t.Fatal(err)
	}
	return panels
}

func at(t *testing.T, table Table, row, column string) Cell {
	t.Helper()
	i := slices.IndexFunc(table.Rows, func(r Row) bool { return r.Cells[0].Text == row })
	j := slices.Index(texts(table.Header), column)
	if i < 0 || j < 0 {
		t.Fatalf("no cell at %q, %q:\n%s", row, column, written(t, "text", table))
	}
	return table.Rows[i].Cells[j]
}

func TestTableOneRanksAndFootnotes(t *testing.T) {
	means := map[string]float64{"rmf": 0.2, "rmf-mt": 0.3, "emf": 0.1, "rfm": 0.4, "irmf": 0.1}
	table := numbered(t, catalogOf(t, storetest.Spec{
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
		"| EMF | 0.095 ± 0.007<sup>b</sup> |", "<sup>b</sup> 1 of 3 seeds diverged", "| IRMF | diverged<sup>d</sup> |",
		"| RFM | 0.390<sup>c</sup> |", "No result yet for 2 of 3 seeds", "    bench run test\n", "| G-LSD | – | *0.115* |",
		"| Floor (training points) | 0.050 |", "| Noise (uniform points) | 0.500 |")
}

// everything has the runs for all the tables.
func everything(t *testing.T) *summary.Catalog {
	plain := []string{"mmd", "mmd_fine", "val_mmd", "nll"}
	return catalogOf(t,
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
			Datasets: []storetest.Dataset{{Name: "so3-mixture", Manifold: "so3", Ambient: 9, Classes: []string{"cone"}}}, Metrics: []string{"mmd", "mmd_fine", "mmd_class_cone"},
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
		if got := at(t, numbered(t, c, want.n)[want.panel], want.row, want.column); got.Paper != want.paper || want.text != "" && got.Text != want.text {
			t.Errorf("%+v: got %+v", want, got)
		}
	}
	contains(t, written(t, "text", numbered(t, c, 10)...), "But 0.001 for RFM.")
	if cell := at(t, numbered(t, c, 8)[0], "RMF", "volcano"); cell.Rank != 0 || cell.Stat.N != 2 || !strings.Contains(cell.Notes[0], "1 of 3 seeds was too stiff") {
		t.Errorf("an unsolved NLL gave %+v", cell)
	}
	if text := written(t, "text", numbered(t, c, 6)...); strings.Contains(text, "RFM") {
		t.Errorf("table 6 has RFM:\n%s", text)
	}
	s, err := c.Load(c.Sweeps[len(c.Sweeps)-1])
	if err != nil {
		t.Fatal(err)
	}
	contains(t, written(t, "text", Results(s)...), "Fine-scale MMD", "RMF, 4 NFE", "Test NLL")
}

func TestASweepWithoutResultsStillHasTables(t *testing.T) {
	c := catalogOf(t, storetest.Spec{Tables: []int{1, 7, 8, 10}, Edit: func(_ *store.Entry, r *store.Run, _ store.Curves) { r.Status = "" }})
	for _, n := range []int{1, 7, 8, 10} {
		contains(t, written(t, "text", numbered(t, c, n)...), "To run what is missing: bench run test")
	}
	if _, err := Numbered(c, 2, Options{}); !errors.Is(err, summary.ErrNone) || !strings.Contains(err.Error(), "bench run torus") {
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

func TestLaTeXCompiles(t *testing.T) {
	if _, err := exec.LookPath("pdflatex"); err != nil {
		t.Skip("pdflatex is not installed")
	}
	c, all := everything(t), []Table{awkward()}
	for n := 1; n <= Last; n++ {
		all = append(all, numbered(t, c, n)...)
	}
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
