package network

// The optimisers.
const (
	AdamW = "adamw"
	// Muon (Jordan et al., 2024) steps each hidden matrix, that of every layer but the
	// first and the last, along its orthogonalised momentum. AdamW takes the other parameters.
	Muon = "muon"
)

// Update describes one step on the gradient Mix[0]·First + Mix[1]·Second.
// A Mix of zero leaves that slot out. With the new weights w, the average
// becomes Average·average + (1−Average)·w.
type Update struct {
	Optimiser string // Muon, or else AdamW
	Mix       [2]float64
	Count     int // of updates so far, this one included, for Adam's bias correction
	Rate      float64
	Decay     float64 // w is scaled by 1 − Rate·Decay before the step is added
	Average   float64
}

// Adam's constants.
const (
	Beta1   = 0.9
	Beta2   = 0.999
	Epsilon = 1e-8
)

// Muon's constants. Its Nesterov momentum X is divided by ‖X‖ + MuonEpsilon, each
// round replaces X by X·(a + b·XᵀX + c·(XᵀX)²), and the step is Rate·MuonScale·√width·X.
const (
	MuonBeta            = 0.95
	MuonEpsilon         = 1e-7
	MuonRounds          = 5
	MuonA, MuonB, MuonC = 3.4445, -4.7750, 2.0315
	MuonScale           = 0.2
)
