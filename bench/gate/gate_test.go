package gate

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/internal/fault"
)

var options = experiments.Gate{Alarm: 0.005, Tolerance: 0.001}

// draw makes 18 cells whose MMDs spread log-normally, by 3% to 20%, and whose other scores spread in step.
func draw(rng *rand.Rand, seeds int) Scores {
	s := Scores{Format: format, Experiment: "e", Datasets: map[string]Data{"d": {Hash: "hash", SplitSeed: 42, References: map[string]float64{"mmd_floor": 0.05}}}}
	for i := range 18 {
		c := Cell{Place: Place{"d", fmt.Sprint("m", i), ""}, Seeds: make([]int64, seeds), Metrics: map[string][]float64{}}
		stray := func() float64 { return (0.03 + 0.01*float64(i)) * rng.NormFloat64() }
		for range seeds {
			for name, value := range map[string]float64{
				"mmd": 0.1 * math.Exp(stray()), "mmd_fine": 0.1 * math.Exp(stray()), "mmd_scaled": 0.1 * math.Exp(stray()),
				"nn_accuracy": 0.7 + stray()/8, "nll": -1 + stray()/2,
			} {
				c.Metrics[name] = append(c.Metrics[name], value)
			}
		}
		s.Cells = append(s.Cells, c)
	}
	return s
}

func TestFalseAlarmsAreRare(t *testing.T) {
	const trials, most = 200, 4
	for _, seeds := range []int{1, 3, 12} {
		rng, alarms := rand.New(rand.NewPCG(1, uint64(seeds))), 0
		for range trials {
			if Compare(draw(rng, seeds), draw(rng, 3), options).Verdict != Pass {
				alarms++
			}
		}
		t.Logf("baseline of %d seeds: %d false alarms in %d", seeds, alarms, trials)
		if alarms > most {
			t.Errorf("more than %d", most)
		}
	}
}

// The figure is from SciPy: t.isf(0.01, 6) * sqrt((0.02 + 4*0.04) / 6 * (1/3 + 1/2)).
func TestMargin(t *testing.T) {
	if got := margin(mmdScale.sample([]float64{math.Exp(-0.1), 1, math.Exp(0.1)}), 0.04, 2, 0.01); !(math.Abs(got-0.4968995) < 1e-6) {
		t.Error(got)
	}
}

func TestVerdicts(t *testing.T) {
	scores := func(name string, values ...float64) func(*Scores) {
		return func(s *Scores) { s.Cells[0].Metrics[name] = values }
	}
	for _, c := range []struct {
		change  func(now *Scores)
		verdict Verdict
		says    string
	}{
		{func(*Scores) {}, Pass, "All 90"},
		{scores("mmd", 0.05, 0.05, 0.05), Pass, "1 improved"},
		{scores("mmd", 0.15, 0.15, 0.15), Regression, "1 of 90"},
		{scores("mmd", 0.1, 0.1, 0.9), Regression, "mmd of m0 on d"},
		{scores("mmd", 0.1, math.NaN(), 0.1), Regression, "not finite"},
		{scores("mmd_scaled", 0.15, 0.15, 0.15), Regression, "mmd_scaled of m0"},
		{scores("nn_accuracy", 0.76, 0.76, 0.76), Regression, "nn_accuracy of m0"},
		{scores("nll", -0.8, -0.8, -0.8), Regression, "with 3 seeds now and 12 in the baseline"},
		{scores("nll", -1.3, -1.3, -1.3), Pass, "1 improved"},
		{scores("nll"), Incomparable, "lack this metric"},
		{func(s *Scores) { s.Datasets["d"] = Data{Hash: "hash", SplitSeed: 42, Split: "blocks"} }, Incomparable, `was "random"`},
		{func(s *Scores) { s.Cells[1].diverged = 1 }, Regression, "diverged"},
		{func(s *Scores) { s.Cells[1].failed = 1 }, Regression, "failed"},
		{func(s *Scores) { s.Cells = s.Cells[1:] }, Incomparable, "the experiment does not"},
		{func(s *Scores) { s.Cells[0].Row = "a=1" }, Incomparable, "Cannot compare"},
		{func(s *Scores) { s.Datasets["d"] = Data{Hash: "other"} }, Incomparable, "other data"},
		{func(s *Scores) { s.Datasets["d"] = Data{Hash: "hash"} }, Incomparable, "split_seed = 42"},
		{func(s *Scores) { s.Datasets["d"].References["mmd_floor"] = 0.05001 }, Pass, "All 90"},
		{func(s *Scores) { s.Datasets["d"].References["mmd_floor"] = 0.0025 }, Incomparable, "another metric"},
	} {
		rng := rand.New(rand.NewPCG(2, 2))
		baseline, now := draw(rng, 12), draw(rng, 3)
		c.change(&now)
		r := Compare(baseline, now, options)
		if err := r.Err(); r.Verdict != c.verdict || !strings.Contains(r.headline(), c.says) ||
			(err == nil) != (c.verdict == Pass) || fault.IsInput(err) != (c.verdict == Incomparable) {
			t.Errorf("got %s (%s), want %s (%s)", r.Verdict, r.headline(), c.verdict, c.says)
		}
		if err := r.Write(new(bytes.Buffer), "json"); err != nil {
			t.Error(err)
		}
	}
}

// single is one cell of one seed, on data with these references.
func single(references map[string]float64, values map[string]float64) Scores {
	c := Cell{Place: Place{"d", "m", ""}, Seeds: []int64{0}, Metrics: map[string][]float64{}}
	for name, value := range values {
		c.Metrics[name] = []float64{value}
	}
	return Scores{Datasets: map[string]Data{"d": {References: references}}, Cells: []Cell{c}}
}

func TestNoLimitLiesPastHalfwayToTheNoise(t *testing.T) {
	for _, c := range []struct {
		name                     string
		baseline, noise, halfway float64
	}{{"mmd", 0.1, 0.25, 0.175}, {"nn_accuracy", 0.6, 0.72, 0.66}, {"nll", -1, -0.4, -0.7}} {
		s := single(map[string]float64{c.name + "_noise": c.noise}, map[string]float64{c.name: c.baseline})
		if got := Compare(s, s, options).Comparisons[0].Limit; got != c.halfway {
			t.Errorf("%s has the limit %g, want %g", c.name, got, c.halfway)
		}
	}
	near := single(map[string]float64{"mmd_noise": 0.11}, map[string]float64{"mmd": 0.1})
	if got := Compare(near, near, options).Comparisons[0].Limit; !(got > 0.11) {
		t.Errorf("a baseline that is nearly noise has the limit %g, which seeds alone would pass", got)
	}
}

func TestBlindMetricsGateNothing(t *testing.T) {
	town := map[string]float64{"mmd_floor": 0.0002, "mmd_noise": 0.89, "mmd_centre": 0.0001}
	now := single(town, map[string]float64{"mmd": 0.5, "mmd_scaled": 0.1})
	r := Compare(single(town, map[string]float64{"mmd": 0.005, "mmd_scaled": 0.1}), now, options)
	if r.Verdict != Pass || len(r.Comparisons) != 1 || fmt.Sprint(r.Blind) != "[mmd on d]" {
		t.Errorf("%+v", r)
	}
	if r := Compare(single(nil, map[string]float64{"mmd": 0.005}), now, options); r.Verdict != Incomparable {
		t.Errorf("with nothing but a blind metric: %+v", r)
	}
}

func TestJUnitKeepsNamesAsText(t *testing.T) {
	place := Place{Dataset: `<script>|"x`, Method: "m"}
	r := conclude("e", []Comparison{{Place: place, Metric: "mmd", Verdict: Regression, Reason: "a < b"}, {Verdict: Pass}})
	var text bytes.Buffer
	var got struct {
		Suite struct {
			Failures int `xml:"failures,attr"`
			Cases    []struct {
				Name    string    `xml:"name,attr"`
				Failure *struct{} `xml:"failure"`
			} `xml:"testcase"`
		} `xml:"testsuite"`
	}
	if err := r.Write(&text, "junit"); err != nil {
		t.Fatal(err)
	}
	if err := xml.Unmarshal(text.Bytes(), &got); err != nil {
		t.Fatal(err)
	}
	if s := got.Suite; s.Failures != 1 || s.Cases[0].Name != "mmd of "+place.String() || s.Cases[0].Failure == nil || s.Cases[1].Failure != nil {
		t.Error(text.String())
	}
}

// format1 is a baseline as the first release wrote it. It must always open.
const format1 = `{
  "format": 1,
  "experiment": "e",
  "datasets": {
    "blobs": {
      "hash": "abc",
      "split_seed": 42,
      "references": {
        "mmd_floor": 0.037
      }
    }
  },
  "cells": [
    {
      "dataset": "blobs",
      "method": "rmf",
      "seeds": [0, 1],
      "metrics": {
        "mmd": [0.05, 6e-7]
      }
    }
  ]
}
`

func TestRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "b.json")
	for text, refusal := range map[string]string{
		format1: "",
		"\ufeff" + strings.ReplaceAll(format1, "\n", "\r\n"):        "",
		strings.Replace(format1, "{", `{"later": [1],`, 1):          "",
		strings.Replace(format1, `"format": 1`, `"format": 3`, 1):   "use a newer one",
		strings.Replace(format1, "[0, 1]", "[0]", 1):                "for each seed",
		strings.Replace(format1, "0.05", "null", 1):                 "for each seed",
		strings.Replace(format1, "  ]\n}", "<<<<<<< HEAD\n]\n}", 1): "restore it",
		"{}": "no format number",
	} {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		s, err := Read(path)
		var again strings.Builder
		if refusal == "" && (err != nil || s.Write(&again) != nil || again.String() != format1) {
			t.Errorf("%v:\n%s", err, &again)
		} else if refusal != "" && (!fault.IsInput(err) || !strings.Contains(err.Error(), refusal)) {
			t.Errorf("got %v, want %s", err, refusal)
		}
	}
}

// The file must never be rewritten, and must open whole in every release.
func TestABaselineOfFormat2StillOpens(t *testing.T) {
	const path = "testdata/format-2.json"
	frozen, err := os.ReadFile(path)
	s, readErr := Read(path)
	var again strings.Builder
	if err := errors.Join(err, readErr, s.Write(&again)); err != nil || again.String() != string(frozen) {
		t.Errorf("%v:\n%s", err, &again)
	}
}

func TestCommittedBaselineCoversItsExperiment(t *testing.T) {
	baseline, err := Read("../../experiments/baselines/ci.json")
	if err != nil {
		t.Fatal(err)
	}
	plan, err := experiments.BuiltIn().Load("ci", nil)
	if err == nil {
		err = Preview(baseline, plan).Err()
	}
	if err != nil {
		t.Error(err)
	}
}
