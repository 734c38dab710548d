package methods

// RMFOT is RMF with the settings that reach real data soonest in one step. Noise that is
// paired with the data by optimal transport makes the one-step map nearly smooth, so a
// small network can learn it. They were chosen on validation sets, and serve every dataset.
var RMFOT = Method{Key: "rmf-ot", Label: "RMF-OT", Objective: Objective{Loss: rmfLoss}, Defaults: map[string]any{
	"prior.pairing":   "transport",
	"network.layers":  9,
	"network.width":   64,
	"train.steps":     7500,
	"train.optimizer": "muon",
	"train.lr":        1.2e-2, // at 3e-2 with no decay, long runs on S² and T² blow up
	"train.equal":     0.25,
	"train.adaptive":  0.5,
}}
