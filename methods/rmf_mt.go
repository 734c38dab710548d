package methods

// RMFMT is RMF as two tasks, L₁ = ‖u − v‖² and L₂ = 2⟨u, h·sg D_v u⟩, whose
// gradients are joined by PCGrad (Zhong et al., Eq. 15 and 16).
var RMFMT = Method{Key: "rmf-mt", Label: "RMF-MT", Objective: Objective{Loss: rmfLoss, Surgery: true}}
