package sweep

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/methods"
	"github.com/rmfbench/rmfbench/reports/summary"
)

var trials = flag.Int("trials", 0, "how often to compare trained methods; the manual's rates take 200")

func TestACopyIsSeldomCalledDifferent(t *testing.T) {
	if rate := rateOf(t, *trials, "quakes-week", 500, summary.Lower, summary.Higher); !(rate <= 0.07) {
		t.Error("that should be at most 7%")
	}
}

// On quakes-week this tiny network gains next to nothing after 100 steps, so there is nothing to find there.
func TestAFifthOfTheStepsIsFoundWorse(t *testing.T) {
	if rate := rateOf(t, *trials/4, "blobs", 100, summary.Higher); !(rate >= 0.8) {
		t.Error("that should be at least 80%")
	}
}

// rateOf is how often a copy of RMF, on other random streams and with these steps, gets
// such a verdict. Each trial has five seeds and a split of its own; every fourth has resplit.
func rateOf(t *testing.T, trials int, dataset string, steps int, counted ...summary.Outcome) float64 {
	if trials == 0 {
		t.Skip("it takes minutes; give -trials")
	}
	count := 0
	for trial := range trials {
		outcome := compareWithCopy(t, fmt.Sprintf(`
			methods    = ["rmf", "copy"]
			seeds      = [%[1]d0, %[1]d1, %[1]d2, %[1]d3, %[1]d4]
			split_seed = %[1]d
			resplit    = %t
			datasets   = [%q]
			network    = {layers = 4, width = 32}
			train      = {steps = 500, batch = 64, lr = 1e-2, average = 0.98}
			override   = [{methods = ["copy"], train.steps = %d}]`, trial+1, trial%4 == 0, dataset, steps))
		if slices.Contains(counted, outcome) {
			count++
		}
	}
	t.Logf("%v in %d of %d trials", counted, count, trials)
	return float64(count) / float64(trials)
}

func compareWithCopy(t *testing.T, text string) summary.Outcome {
	registry := experiments.BuiltIn()
	registry.Methods = append(registry.Methods, methods.Method{Key: "copy", Label: "Copy", Objective: methods.RMF.Objective})
	check := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	defer os.RemoveAll(dir)
	check(os.WriteFile(filepath.Join(dir, "trial.toml"), []byte(text), 0o666))
	plan, err := registry.Load(filepath.Join(dir, "trial.toml"), nil)
	check(err)
	s, err := Prepare(t.Context(), plan, Options{})
	check(err)
	for _, at := range s.places {
		at.job.Seed += 1e6 * int64(slices.Index(registry.Methods.Keys(), at.Method))
	}
	st, err := s.OpenStore(filepath.Join(dir, "bench.db"))
	check(err)
	defer st.Close()
	check(s.Run(t.Context(), st))
	results, err := summary.Load(st, s.Record)
	check(err)
	d := []summary.Difference{{A: summary.Score{Cell: results.Cells[0], Metric: metric.MMDScaled}, B: summary.Score{Cell: results.Cells[1], Metric: metric.MMDScaled}}}
	summary.Judge(d)
	return d[0].Outcome
}
