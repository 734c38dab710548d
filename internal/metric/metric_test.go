package metric

import "testing"

func TestNamesKeepTheirSpelling(t *testing.T) {
	for name, m := range map[string]Metric{
		"mmd":                          MMD,
		"val_mmd_fine_nfe4":            MMDFine.On(Val).At(4),
		"nn_accuracy_noise":            NNAccuracy.At(8).Of(Noise),
		"mmd_class_a_nfe2_floor":       MMD.For("a_nfe2").Of(Floor),
		"mmd_unguided_class_val_cone":  {Name: "mmd", Unguided: true, Class: "val_cone"},
		"mmd_class_ground_floor":       MMD.For("ground").Of(Floor),
		"mmd_class_ground_floor_":      MMD.For("ground_floor"),
		"mmd_class_ground_floor__":     MMD.For("ground_floor_"),
		"mmd_class_town_centre__noise": MMD.For("town_centre").Of(Noise),
		"val_nll":                      NLL.On(Val).At(1),
	} {
		if m.String() != name || Parse(name) != m {
			t.Errorf("%s is spelled %s and parsed as %+v", name, m, Parse(name))
		}
	}
}

func TestEachMetricHasItsEvaluation(t *testing.T) {
	for m, want := range map[Metric]string{
		MMD.Of(Floor): "test", MMDFine.On(Val).At(4): "val_nfe4", NLLNovel: "test_nll", NLL.On(Val): "val_nll", GFLOP: Training,
	} {
		if got := m.Source(); got != want || got != Training && ParseEvaluation(got).String() != got {
			t.Errorf("%s comes from %s, not %s", m, got, want)
		}
	}
}

func TestABlindMetricDoesNotLead(t *testing.T) {
	values := map[string]float64{
		"val_mmd": 0.005, "val_mmd_floor": 0.002, "val_mmd_noise": 0.9, "val_mmd_centre": 0.0024,
		"val_mmd_scaled": 0.4, "val_mmd_scaled_floor": 0.1, "val_mmd_scaled_noise": 0.5, "val_mmd_scaled_centre": 0.9,
	}
	if lead := Lead(Leading(true), Val, values); lead != MMDScaled.On(Val) {
		t.Errorf("%s leads", lead)
	}
	values["val_mmd_centre"] = 0.0026
	if lead := Lead(Leading(true), Val, values); lead != MMD.On(Val) {
		t.Errorf("%s leads", lead)
	}
}
