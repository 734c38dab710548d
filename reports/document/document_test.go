package document

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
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
	d, err := New(st, catalog, tables.Options{Paper: true}, "bench report --all --db /home/someone/bench.db")
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// measuring sets metrics, with a spread of 0.001 over seeds.
func measuring(metrics func(*store.Entry) map[string]float64) func(*store.Entry, *store.Run, store.Curves) {
	return func(e *store.Entry, r *store.Run, _ store.Curves) {
		for name, value := range metrics(e) {
			r.Metrics[name] = value + 0.001*float64(e.Seed-1)
		}
	}
}

func says(t *testing.T, d *Document, wants ...string) {
	t.Helper()
	var text string
	for _, s := range d.sections {
		text += strings.Join(append(s.paragraphs, s.bullets...), "\n") + "\n"
	}
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, strings.TrimSpace(text))
		}
	}
}

func TestAnswersFollowTheMeasurements(t *testing.T) {
	// The paper has RMF-MT ahead of RMF on all three.
	mt := map[string]float64{"earthquake": 0.05, "flood": 0.2, "fire": 0.1005}
	says(t, report(t, storetest.Spec{Methods: []string{"rmf", "rmf-mt"}, Datasets: []storetest.Dataset{{Name: "earthquake"}, {Name: "flood"}, {Name: "fire"}},
		Edit: measuring(func(e *store.Entry) map[string]float64 {
			if e.Method == "rmf" {
				return map[string]float64{"mmd": 0.1}
			}
			return map[string]float64{"mmd": mt[e.Dataset], "cosine_mean": mt[e.Dataset] - 0.1, "conflict_share": 2 * mt[e.Dataset]}
		})}),
		"conflict in 10% (earthquake) to 40% (flood) of the steps", "negative on earthquake; within noise of zero on fire; positive on flood",
		"RMF-MT beats RMF on 1 of 3 datasets, and loses on 1.",
		"RMF-MT against RMF, by MMD: better on earthquake; worse on flood; within noise on fire.",
		"agrees with the paper on earthquake.", "disagrees with the paper, which has the opposite order, on flood.", "ranks the two on fire, where our seeds do not")
}

func TestTheStrongestBaselineIsChosenOnValidation(t *testing.T) {
	scores := map[string][2]float64{"rmf": {0.1, 0.1}, "emf": {0.3, 0.05}, "g-lsd": {0.2, 0.2}}
	d := report(t, storetest.Spec{Methods: []string{"rmf", "emf", "g-lsd"}, Edit: measuring(func(e *store.Entry) map[string]float64 {
		return map[string]float64{"val_mmd": scores[e.Method][0], "mmd": scores[e.Method][1]}
	})})
	says(t, d, "2.00 (volcano) times the floor", "baseline, by MMD: better on volcano.")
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

func TestOneSeedGivesNoVerdict(t *testing.T) {
	says(t, report(t, storetest.Spec{Methods: []string{"rmf", "rmf-mt"}, Seeds: []int64{0}}), "by MMD: cannot be judged on volcano.")
}

func TestGuidanceAndDimension(t *testing.T) {
	says(t, report(t,
		storetest.Spec{Experiment: "guidance", Methods: []string{"rmf"}, Rows: []string{"guidance.conditional=false", "guidance.conditional=true"},
			Datasets: []storetest.Dataset{{Name: "so3-mixture", Manifold: "so3", Ambient: 9, Classes: []string{"cone"}}}, Metrics: []string{"mmd", "mmd_class_cone"},
			Edit: measuring(func(e *store.Entry) map[string]float64 {
				if strings.HasSuffix(e.Row, "true") {
					return map[string]float64{"mmd": 0.2, "mmd_class_cone": 0.1, "mmd_unguided": 0.1}
				}
				return map[string]float64{"mmd": 0.1, "mmd_class_cone": 0.7}
			})},
		storetest.Spec{Experiment: "hypersphere", Datasets: []storetest.Dataset{{Name: "band-64", Manifold: "sphere", Ambient: 64}},
			Edit: measuring(func(e *store.Entry) map[string]float64 {
				return map[string]float64{"mmd": 0.5, "in_band": map[string]float64{"rmf": 0.9, "rfm": 0.6}[e.Method], "in_band_noise": 0.57}
			})}),
		"to its class by 7.0 (cone)", "whole mixture: worse on so3-mixture. This disagrees with the paper",
		"90% at d = 64 (uniform noise: 57%)", "uniform noise, by MMD: within noise on d = 64", "RFM, by the share inside the band: better on d = 64")
}

func TestMarkdownIsWholeAndReplacesOnlyItself(t *testing.T) {
	d := report(t, storetest.Spec{Experiment: "distill", Tables: []int{7}, Datasets: []storetest.Dataset{{Name: "<script>|x"}}},
		storetest.Spec{Experiment: "other", Figures: []int{3}, Samples: 20})
	path := filepath.Join(t.TempDir(), "README.md")
	for range 2 {
		if err := d.WriteMarkdown(t.Context(), path); err != nil {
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
	if err := os.WriteFile(path, []byte("mine"), 0o666); err != nil {
		t.Fatal(err)
	}
	err := d.WriteMarkdown(t.Context(), path)
	if kept, _ := os.ReadFile(path); !fault.IsInput(err) || string(kept) != "mine" {
		t.Errorf("another README gave %v and became %.20q", err, kept)
	}
}

func TestWithoutPaths(t *testing.T) {
	for in, want := range map[string]string{
		"bench run /home/a/x.toml --set train.lr=1/2 --shard 1/4":     "bench run x.toml --set train.lr=1/2 --shard 1/4",
		"bench run '/home/a b/x.toml' --db=/tmp/b.db --out ../a/b":    "bench run 'x.toml' --db=b.db --out ../a/b",
		`bench run 'C:\Users\a\x.toml' --set 'dataset.a.file="/a/b"'`: `bench run 'x.toml' --set 'dataset.a.file="b"'`,
		"bench report --out /home/a/results/ --all":                   "bench report --out results/ --all",
	} {
		if got := withoutPaths(in); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
