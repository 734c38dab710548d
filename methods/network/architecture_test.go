package network

import "testing"

func TestFLOPsMatchACountByHand(t *testing.T) {
	plain := Architecture{Settings{Kind: Plain, Layers: 6, Width: 96}, 3, 3, 5}
	paper := Architecture{Settings{Kind: Paper, Layers: 3, Width: 20}, 2, 7, 0}
	const row = 2 * (3*96 + 4*96*96 + 96*3)
	for i, pair := range [][2]float64{
		{plain.ForwardFLOPs(), row},
		{plain.TangentFLOPs(), row},
		{plain.BackwardFLOPs(KeepNothing), 0},
		{plain.BackwardFLOPs(KeepValue), 2 * row},
		{plain.BackwardFLOPs(KeepBoth), 4 * row},
		{plain.StepFLOPs(AdamW), 0},
		{plain.StepFLOPs(Muon), 4 * 15 * 2 * 96 * 96 * 96},
		{paper.ForwardFLOPs(), 2 * (2*20 + 20*20 + 20*7 + 4*(64+64*20))},
	} {
		if pair[0] != pair[1] {
			t.Errorf("count %d is %v, want %v", i, pair[0], pair[1])
		}
	}
}
