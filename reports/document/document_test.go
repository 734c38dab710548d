package document

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/output"
	"github.com/rmfbench/rmfbench/reports/figures"
	"github.com/rmfbench/rmfbench/reports/paper"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store/storetest"
)

func report(t *testing.T, specs ...storetest.Spec) *Document {
	t.Helper()
	st := storetest.Open(t)
	for _, spec := range specs {
		storetest.Fill(t, st, spec)
	}
	catalog, err := summary.Open(st, "")
	if err != nil {
		t.Fatal(err)
	}
	d, err := New(figures.Source{Store: st, Manifolds: geometry.BuiltIn()}, paper.Report{Catalog: catalog, Published: true}, "bench report --all --db /home/someone/bench.db")
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestLaterTrialsDisplaceNoTable(t *testing.T) {
	d := report(t, storetest.Spec{Experiment: "sphere", Tables: []int{1}}, storetest.Spec{Experiment: "demo", Methods: []string{"emf"}},
		storetest.Spec{Experiment: "distill", Rows: []string{"distill.cmt=0", "distill.cmt=1"}})
	sources := map[string]string{}
	for _, table := range d.Tables() {
		sources[table.ID] = table.Sweeps[0].Experiment
	}
	if sources["1-mmd"] != "sphere" || sources["7-steps_per_second"] != "demo" || sources["sweep-3-mmd"] != "distill" || sources["sweep-2-mmd"] != "demo" {
		t.Errorf("got %v", sources)
	}
}

func TestASweepThatTheTablesContainIsNotRepeated(t *testing.T) {
	d := report(t, storetest.Spec{Experiment: "part", Methods: []string{"rmf"}},
		storetest.Spec{Experiment: "whole", Methods: []string{"rmf", "emf"}, Tables: []int{1}})
	for _, table := range d.Tables() {
		if strings.HasPrefix(table.ID, "sweep-") {
			t.Errorf("the report has %s", table.ID)
		}
	}
}

func TestMarkdownIsWhole(t *testing.T) {
	d := report(t, storetest.Spec{Experiment: "distill", Tables: []int{7}, Datasets: []storetest.Dataset{{Name: "<script>|x"}}},
		storetest.Spec{Experiment: "other", Figures: []int{3}, Samples: 20})
	path := filepath.Join(t.TempDir(), "README.md")
	for range 2 {
		if err := d.WriteMarkdown(t.Context(), path, output.File); err != nil {
			t.Fatal(err)
		}
	}
	text, _ := os.ReadFile(path)
	links := regexp.MustCompile(`\]\(([^#)]+)\)`).FindAllSubmatch(text, -1)
	for _, link := range links {
		if info, err := os.Stat(filepath.Join(filepath.Dir(path), string(link[1]))); err != nil || info.Size() == 0 {
			t.Errorf("%s is missing or empty", link[1])
		}
	}
	var page strings.Builder
	if err := d.WriteHTML(t.Context(), &page); err != nil {
		t.Fatal(err)
	}
	for _, got := range []string{string(text), page.String()} {
		for want, present := range map[string]bool{"Table 7": true, "Figure 3": true, "Sweep 2 (other)": true, "--db bench.db": true, "png": true, "someone": false, "<script": false} {
			if strings.Contains(got, want) != present {
				t.Errorf("%q should be present: %t", want, present)
			}
		}
	}
}

func TestACutDownSweepIsNotAmongTheOtherExperiments(t *testing.T) {
	full := storetest.Spec{Experiment: "distill", Rows: []string{"distill.cmt=0", "distill.cmt=1"}}
	short := full
	short.Seeds, short.Overrides = []int64{0}, []string{"seeds=[0]"}
	for _, table := range report(t, full, short).Tables() {
		if table.Sweeps[0].ID != 1 {
			t.Errorf("%s is of sweep %d", table.ID, table.Sweeps[0].ID)
		}
	}
}
