package network

// These count the floating-point operations of matrix products by convention, whatever
// an engine pads or skips. Biases, time vectors, labels and activations are free.

// ForwardFLOPs is for one row: a multiplication and an addition for each entry
// of each weight matrix, the gates' included.
func (a Architecture) ForwardFLOPs() float64 {
	entries := 0
	for _, layer := range a.Describe().Layers {
		entries += layer.Weight.Size
		for _, gate := range layer.Gates {
			entries += gate.Hidden.Weight.Size + gate.Output.Weight.Size
		}
	}
	return 2 * float64(entries)
}

// TangentFLOPs is what one derivative adds to a row's forward pass: as much again.
func (a Architecture) TangentFLOPs() float64 { return a.ForwardFLOPs() }

// BackwardFLOPs is for one row: twice the forward pass, and four times if the gradient
// passes through the derivative too.
func (a Architecture) BackwardFLOPs(keep Keep) float64 {
	return [...]float64{KeepNothing: 0, KeepValue: 2, KeepBoth: 4}[keep] * a.ForwardFLOPs()
}

// StepFLOPs is for one update. AdamW has no products. Muon has three of 2·width³ in
// each Newton–Schulz round, for each layer but the first and the last.
func (a Architecture) StepFLOPs(optimiser string) float64 {
	if optimiser != Muon {
		return 0
	}
	width := float64(a.Width)
	return float64(a.Layers-2) * MuonRounds * 3 * 2 * width * width * width
}
