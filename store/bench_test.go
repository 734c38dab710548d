package store_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/rmfbench/rmfbench/store"
	"github.com/rmfbench/rmfbench/store/storetest"
)

// BenchmarkLargeStore reads a store of 10,000 runs and 10 million curve points.
// BENCH_LARGE_DB names a file in which to keep it, for timing commands.
func BenchmarkLargeStore(b *testing.B) {
	st := must(store.Open(cmp.Or(os.Getenv("BENCH_LARGE_DB"), filepath.Join(b.TempDir(), "large.db"))))
	defer st.Close()
	for i := len(must(st.Sweeps())); i < 10; i++ {
		spec := storetest.Spec{
			Experiment: fmt.Sprint("sweep-", i),
			Methods:    []string{"rmf", "rmf-mt", "alpha-rmf", "irmf", "rfm"},
			Datasets:   []storetest.Dataset{{Name: "volcano"}, {Name: "earthquake"}, {Name: "flood"}, {Name: "fire"}},
			Metrics:    []string{"mmd", "mmd_fine", "val_mmd", "val_mmd_fine", "mmd_nfe4", "mmd_fine_nfe4", "nll", "cosine_mean", "conflict_share"},
			Points:     500,
		}
		for seed := range 50 {
			spec.Seeds = append(spec.Seeds, int64(50*i+seed))
		}
		storetest.Fill(b, st, spec)
	}
	b.Run("Runs", func(b *testing.B) {
		for b.Loop() {
			equal(b, "runs", len(must(st.Runs(store.Filter{}))), 10000)
		}
	})
	b.Run("SweepsAndLookup", func(b *testing.B) {
		for b.Loop() {
			var keys []string
			for _, e := range must(st.Sweeps())[0].Entries {
				keys = append(keys, e.Run)
			}
			equal(b, "runs", len(must(st.Lookup(keys))), 1000)
		}
	})
	b.Run("Curves", func(b *testing.B) {
		for b.Loop() {
			equal(b, "points", len(must(st.Curves(5000))["loss"]), 500)
		}
	})
}

// BenchmarkLog stores what a fast run logs in two seconds.
func BenchmarkLog(b *testing.B) {
	c := must(claim(storetest.Open(b), "k"))
	points := make([]store.Point, 2000)
	for step := 0; b.Loop(); {
		for i := range points {
			step++
			points[i] = store.Point{Step: step, Value: 1 / float64(step)}
		}
		check(b, c.Log(store.Progress{Steps: step, Curves: store.Curves{"cosine": points}}))
	}
}
