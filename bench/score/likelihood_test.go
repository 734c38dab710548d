package score

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/internal/stream"
)

func TestNovelPointsHaveTheirOwnNLL(t *testing.T) {
	points := make([]float64, 40)
	for i := range points {
		points[i] = 3 + float64(i)/1000
	}
	points[1] = points[39]
	j := judgeOf(line, points)
	got := must(j.EvaluateDensities(t.Context(), []float64{-1, 20, -2, -3}, metric.Test, nil)).Metrics
	hasNames(t, got, spelled("nll nll_novel", "", "_noise")...)
	near(t, "nll", got["nll"], -3.5, 1e-12)
	near(t, "nll_novel", got["nll_novel"], 2, 1e-12)
	near(t, "the prior's NLL far from its mean", got["nll_noise"], 4.5+math.Log(2*math.Pi)/2, 0.05)

	for _, densities := range [][]float64{{0, 0, 0}, {0, 0, 0, math.Inf(-1)}} {
		if _, err := j.EvaluateDensities(t.Context(), densities, metric.Test, nil); !fault.IsInput(err) {
			t.Errorf("%v: %v", densities, err)
		}
	}
	same := judgeOf(line, slices.Repeat([]float64{1}, 10))
	hasNames(t, must(same.EvaluateDensities(t.Context(), []float64{0}, metric.Val, nil)).Metrics, "val_nll", "val_nll_noise")
}

// flowless is a model that is its manifold's prior.
type flowless struct{ drift }

func (*flowless) HasFlow() bool { return false }

func TestNLLsAreInTheUsersUnits(t *testing.T) {
	text, rng := "metres\n", stream.New(1, "metres")
	for range 2000 {
		text += fmt.Sprintln(500 + 100*rng.NormFloat64())
	}
	file := filepath.Join(t.TempDir(), "heights.csv")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	own := map[string]datasets.Source{"heights": {File: file, Coords: "euclidean", Columns: datasets.Positions(1)}}
	d := must(datasets.BuiltIn().Open(t.Context(), "heights", own, datasets.Options{}))
	d.LogDensity = func(x []float64) float64 { return line.LogPrior([]float64{(x[0] - 500) / 100}) - math.Log(100) }
	j := New(d, must(d.Deal(datasets.DefaultSplitSeed, nil)))
	got := must(j.Evaluate(t.Context(), &flowless{drift{m: geometry.NewEuclidean(1)}}, testNLL, 0, nil)).Metrics
	near(t, "nll_floor", got["nll_floor"], math.Log(100*math.Sqrt(2*math.Pi*math.E)), 0.2)
	near(t, "nll", got["nll"], got["nll_floor"], 0.02)
	near(t, "nll_noise", got["nll_noise"], got["nll"], 0)
}
