package gate

import (
	"bytes"
	"encoding/xml"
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

// draw makes 18 cells whose scores spread log-normally, by 3% to 20%.
func draw(rng *rand.Rand, seeds int) Scores {
	s := Scores{Format: format, Experiment: "e", Datasets: map[string]Data{"d": {"hash", 42, map[string]float64{"mmd_floor": 0.05}}}}
	for i := range 18 {
		c := Cell{Place: Place{"d", fmt.Sprint("m", i), ""}, Seeds: make([]int64, seeds), Metrics: map[string][]float64{}}
		for _, metric := range metrics {
			for range seeds {
				c.Metrics[metric] = append(c.Metrics[metric], 0.1*math.Exp((0.03+0.01*float64(i))*rng.NormFloat64()))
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
	if got := margin(logSample([]float64{math.Exp(-0.1), 1, math.Exp(0.1)}), 0.04, 2, 0.01); !(math.Abs(got-0.4968995) < 1e-6) {
		t.Error(got)
	}
}

func TestVerdicts(t *testing.T) {
	scores := func(values ...float64) func(*Scores) {
		return func(s *Scores) { s.Cells[0].Metrics["mmd"] = values }
	}
	for _, c := range []struct {
		change  func(now *Scores)
		verdict Verdict
		says    string
	}{
		{func(*Scores) {}, Pass, "All 36"},
		{scores(0.05, 0.05, 0.05), Pass, "1 improved"},
		{scores(0.15, 0.15, 0.15), Regression, "1 of 36"},
		{scores(0.1, 0.1, 0.9), Regression, "mmd of m0 on d"},
		{scores(0.1, math.NaN(), 0.1), Regression, "not finite"},
		{func(s *Scores) { s.Cells[1].diverged = 1 }, Regression, "diverged"},
		{func(s *Scores) { s.Cells[1].failed = 1 }, Regression, "failed"},
		{func(s *Scores) { s.Cells = s.Cells[1:] }, Incomparable, "the experiment does not"},
		{func(s *Scores) { s.Cells[0].Row = "a=1" }, Incomparable, "Cannot compare"},
		{func(s *Scores) { s.Datasets["d"] = Data{Hash: "other"} }, Incomparable, "other data"},
		{func(s *Scores) { s.Datasets["d"] = Data{Hash: "hash"} }, Incomparable, "split_seed = 42"},
		{func(s *Scores) { s.Datasets["d"].References["mmd_floor"] = 0.05001 }, Pass, "All 36"},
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
		strings.Replace(format1, `"format": 1`, `"format": 2`, 1):   "use a newer one",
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
