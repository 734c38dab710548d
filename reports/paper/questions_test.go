package paper

import (
	"regexp"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/store"
	"github.com/rmfbench/rmfbench/store/storetest"
)

// measuring sets metrics, with a spread of 0.001 over seeds.
func measuring(metrics func(*store.Entry) map[string]float64) func(*store.Entry, *store.Run, store.Curves) {
	return func(e *store.Entry, r *store.Run, _ store.Curves) {
		for name, value := range metrics(e) {
			r.Metrics[name] = value + 0.001*float64(e.Seed-1)
		}
	}
}

// says checks the tables under all the questions.
func says(t *testing.T, r Report, wants ...string) {
	t.Helper()
	answers, err := r.Answers()
	if err != nil {
		t.Fatal(err)
	}
	var text string
	for _, a := range answers {
		text += written(t, "text", a.Tables...)
	}
	for _, want := range wants {
		if !regexp.MustCompile("(?m)^" + want + "$").MatchString(text) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
	if strings.Contains(text, "NaN") {
		t.Error(text)
	}
}

func TestAnswersFollowTheMeasurements(t *testing.T) {
	// The paper has RMF-MT ahead of RMF on all three.
	mt := map[string]float64{"earthquake": 0.05, "flood": 0.2, "fire": 0.1}
	says(t, reportOf(t, storetest.Spec{Methods: []string{"rmf", "rmf-mt"}, Datasets: []storetest.Dataset{{Name: "earthquake"}, {Name: "flood"}, {Name: "fire"}},
		Edit: measuring(func(e *store.Entry) map[string]float64 {
			if e.Method == "rmf" {
				return map[string]float64{"mmd": 0.1}
			}
			return map[string]float64{"mmd": mt[e.Dataset], "cosine_mean": mt[e.Dataset] - 0.1, "conflict_share": 2 * mt[e.Dataset]}
		})}),
		`RMF-MT 0.100 ± 0.001 0.400 ± 0.001 0.200 ± 0.001`,
		`mmd earthquake .* RMF-MT is better RMF-MT is ahead`, `mmd flood .* RMF is better RMF-MT is ahead`, `mmd fire .* within noise RMF-MT is ahead`)
}

func TestTheStrongestBaselineIsChosenOnValidation(t *testing.T) {
	scores := map[string][2]float64{"rmf": {0.1, 0.1}, "emf": {0.3, 0.05}, "g-lsd": {0.2, 0.2}}
	d := reportOf(t, storetest.Spec{Methods: []string{"rmf", "emf", "g-lsd"}, Edit: measuring(func(e *store.Entry) map[string]float64 {
		return map[string]float64{"val_mmd": scores[e.Method][0], "mmd": scores[e.Method][1]}
	})})
	says(t, d, `Metric Dataset G-LSD RMF .*`, `mmd volcano .* RMF is better RMF is ahead`)
}

func TestOneSeedGivesNoVerdict(t *testing.T) {
	says(t, reportOf(t, storetest.Spec{Methods: []string{"rmf", "rmf-mt"}, Seeds: []int64{0}}), `mmd volcano .* too few seeds to tell RMF is ahead`)
}

func TestDivergedSeedsGiveNoVerdict(t *testing.T) {
	says(t, reportOf(t, storetest.Spec{Methods: []string{"rmf", "rmf-mt"}, Edit: func(_ *store.Entry, r *store.Run, _ store.Curves) { r.Status = store.Diverged }}),
		`mmd volcano diverged.* no verdict: seeds without a number RMF is ahead`)
}

func TestGuidanceAndDimension(t *testing.T) {
	says(t, reportOf(t,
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
		`mmd_class_cone so3-mixture .*true\) is better`, `mmd so3-mixture .*false\) is better RMF \(conditional=true\) is ahead`,
		`mmd band-64 .* within noise`, `in_band band-64 0.6000 .* RMF is better`)
}
