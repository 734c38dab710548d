package selection

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/rmfbench/rmfbench/store"
)

type scores = map[string]float64

// winners tunes among variants "a", "b" and so on. One without scores diverged.
func winners(selectBy string, paper bool, shared scores, each ...scores) []string {
	var trials []store.Entry
	runs := map[string]store.Run{}
	for i, own := range each {
		name := string(rune('a' + i))
		trials = append(trials, store.Entry{Run: name, Variant: name, Trial: true, Evaluations: []string{"training", "val", "val_nfe8", "val_nll"}})
		runs[name] = store.Run{Status: store.Diverged}
		if own != nil {
			maps.Copy(own, shared)
			runs[name] = store.Run{Status: store.Done, Metrics: own}
		}
	}
	return Winners(selectBy, paper, trials, runs)
}

func TestWinners(t *testing.T) {
	opposed := func(selectBy string, paper bool, shared scores) []string {
		return winners(selectBy, paper, shared, scores{"val_mmd": 3, "val_mmd_scaled": 3, "val_mmd_fine": 3},
			scores{"val_mmd": 1, "val_mmd_scaled": 2, "val_mmd_fine": 2}, scores{"val_mmd": 2, "val_mmd_scaled": 1, "val_mmd_fine": 2},
			scores{"val_mmd": 2, "val_mmd_scaled": 2, "val_mmd_fine": 1})
	}
	blind := scores{"val_mmd_floor": 1, "val_mmd_centre": 1.1}
	for name, c := range map[string]struct{ got, want []string }{
		"each NFE and the NLL have their own": {winners("", true, nil,
			scores{"val_mmd": 2, "val_mmd_nfe8": 1, "val_nll": 2}, scores{"val_mmd": 1, "val_mmd_nfe8": 2, "val_nll": 2},
			scores{"val_mmd": 2, "val_mmd_nfe8": 2, "val_nll": -1}), []string{"b", "a", "c"}},
		"test numbers are not read":   {winners("", true, nil, scores{"val_mmd": 2, "mmd": 1, "nll": 1}, scores{"val_mmd": 1, "mmd": 2, "nll": 2}), []string{"b"}},
		"NaN and divergence lose":     {winners("", true, nil, nil, scores{"val_mmd": math.NaN()}, scores{"val_mmd": 9}), []string{"c"}},
		"all diverged":                {winners("", true, nil, nil, nil), []string{"a"}},
		"the paper's data":            {opposed("", true, nil), []string{"b"}},
		"other data":                  {opposed("", false, nil), []string{"c"}},
		"the user's choice":           {opposed("mmd_fine", false, nil), []string{"d"}},
		"a blind metric gives way":    {opposed("mmd", true, blind), []string{"c"}},
		"all blind keeps the default": {winners("", true, blind, scores{"val_mmd": 2}, scores{"val_mmd": 1}), []string{"a"}},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("%s: got %q, want %q", name, c.got, c.want)
		}
	}
}
