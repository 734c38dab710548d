package score

import (
	"os"
	"testing"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/methods/network"
)

// published returns the judge of a real dataset, on the paper's split.
func published(t testing.TB, name string) *Judge {
	dir := os.Getenv("BENCH_DATA")
	if dir == "" {
		t.Skip("needs the published datasets: set BENCH_DATA to their folder")
	}
	t.Setenv("BENCH_MIRROR", "off")
	d, err := datasets.BuiltIn().Open(t.Context(), name, nil, datasets.Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	return New(d, must(d.Deal(datasets.DefaultSplitSeed, nil)))
}

func TestFloorsOfThePublishedData(t *testing.T) {
	for name, want := range map[string][2]float64{
		"volcano": {0.112, 0.140}, "earthquake": {0.038, 0.055}, "flood": {0.064, 0.064}, "fire": {0.027, 0.040}, "rna": {0.036, 0.043},
	} {
		got := must(published(t, name).ReferencesOn(t.Context(), metric.Test, nil))
		t.Logf("%s: %.4f and %.4f", name, got["mmd_floor"], got["mmd_fine_floor"])
		near(t, name+" mmd_floor", got["mmd_floor"], want[0], 0.05*want[0])
		near(t, name+" mmd_fine_floor", got["mmd_fine_floor"], want[1], 0.05*want[1])
	}
}

func TestPoorModelsAreSeenOnThePapersData(t *testing.T) {
	for _, name := range []string{
		"volcano", "earthquake", "flood", "fire", "general", "glycine", "proline", "prepro", "rna", "swiss-roll", "cone", "fisher", "line",
	} {
		seesPoorModels(t, name, published(t, name))
	}
	matchesDefinition(t, "volcano", published(t, "volcano"))
}

// BenchmarkNLL solves Fire's test set on one core, after training by the CPU recipe.
func BenchmarkNLL(b *testing.B) {
	j := published(b, "fire")
	model := trained(b, j.data.Manifold, j.split.Train.Points, network.Settings{Kind: network.Plain, Layers: 6, Width: 96}, 6000, 512)
	for b.Loop() {
		solve(b, j.data.Manifold, model, j.split.Test.Points)
	}
}
