package main

import (
	"slices"
	"testing"
)

func TestRow(t *testing.T) {
	r := result{
		shape: shape{name: "X", method: "rmf-mt", dim: 250, layers: 3, width: 500, batch: 1000, equal: 0.5}, // 4.5 GFLOP
		milliseconds: map[entry]float64{
			{ours, "float32"}: 10, {jax, "float32"}: 30, {torch, "float32"}: 50,
			{ours, "bfloat16"}: 5, {jax, "bfloat16"}: 40, {torch, "bfloat16"}: 20,
		},
		peak: map[string]float64{"float32": 500},
	}
	for precision, want := range map[string][]string{
		"float32":  {"10.00", "30.00", "50.00", "3.00", "2.00", "450", "500", "90%"},
		"bfloat16": {"5.00", "40.00", "20.00", "8.00", "4.00", "900", "", ""},
	} {
		if got := r.row(precision)[3:]; !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", precision, got, want)
		}
	}
}

func TestChooseShapes(t *testing.T) {
	if got, err := chooseShapes("d, A"); err != nil || !slices.Equal(got, []shape{shapes[3], shapes[0]}) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := chooseShapes("AZ"); err == nil {
		t.Error("shape Z was accepted")
	}
}

func TestGPUTargets(t *testing.T) {
	for _, c := range []struct {
		precision string
		changed   entry
		ms        float64
		met       bool
	}{
		{"float32", entry{ours, "float32"}, 10, true},
		{"float32", entry{torch, "float32"}, 19, false},
		{"float32", entry{compiled, "float32"}, 9, false},
		{"bfloat16", entry{ours, "bfloat16"}, 5, true},
		{"bfloat16", entry{jax, "bfloat16"}, 4, false},
		{"bfloat16", entry{jax, "float32"}, 9, false},
	} {
		r := result{milliseconds: map[entry]float64{
			{ours, "float32"}: 10, {jax, "float32"}: 10, {torch, "float32"}: 20, {compiled, "float32"}: 12,
			{ours, "bfloat16"}: 5, {jax, "bfloat16"}: 6, {torch, "bfloat16"}: 10, {compiled, "bfloat16"}: 5,
		}}
		r.milliseconds[c.changed] = c.ms
		if row, met := r.gpuRow(c.precision); met != c.met {
			t.Errorf("%+v gives %q", c, row)
		}
	}
}
