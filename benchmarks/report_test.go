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
	if _, err := chooseShapes("AE"); err == nil {
		t.Error("shape E was accepted")
	}
}
