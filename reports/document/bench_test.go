package document

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/output"
	"github.com/rmfbench/rmfbench/reports/figures"
	"github.com/rmfbench/rmfbench/reports/paper"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
	"github.com/rmfbench/rmfbench/store/storetest"
)

// BenchmarkMarkdown writes the report of 845 runs on the paper's 13 datasets.
func BenchmarkMarkdown(b *testing.B) {
	st := storetest.Open(b)
	for _, m := range []struct {
		manifold, datasets string
		ambient            int
	}{{"sphere", "volcano earthquake flood fire", 3}, {"torus", "general glycine proline prepro rna", 2}, {"so3", "cone fisher line swiss-roll", 9}} {
		spec := storetest.Spec{
			Experiment: m.manifold, Methods: strings.Fields("rfm rct g-psd g-esd g-lsd emf rmf rmf-mt alpha-rmf irmf mixture mine theirs"), Seeds: []int64{0, 1, 2, 3, 4}, Points: 6000, Samples: 4000,
			Metrics: strings.Fields("mmd mmd_fine mmd_marginal val_mmd val_mmd_fine nll mmd_nfe4 mmd_fine_nfe4 cosine_mean conflict_share"),
			Edit: func(e *store.Entry, r *store.Run, curves store.Curves) {
				r.Settings["train.equal"] = 0.0 // for figures 5 and 6
				if e.Seed > 0 {                 // figures draw the first seed
					clear(curves)
				}
			},
		}
		for name := range strings.FieldsSeq(m.datasets) {
			spec.Datasets = append(spec.Datasets, storetest.Dataset{Name: name, Manifold: m.manifold, Ambient: m.ambient})
		}
		storetest.Fill(b, st, spec)
	}
	path := filepath.Join(b.TempDir(), "README.md")
	for b.Loop() {
		catalog, err := summary.Open(st, "")
		if err != nil {
			b.Fatal(err)
		}
		d, err := New(figures.Source{Store: st, Manifolds: geometry.BuiltIn()}, paper.Report{Catalog: catalog, Published: true}, "bench report --all")
		if err == nil {
			err = d.WriteMarkdown(b.Context(), path, output.File)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
