package methods

// EMF is Euclidean MeanFlow (Geng et al.): RMF in the ambient space, from Gaussian noise.
var EMF = Method{Key: "emf", Label: "EMF", Objective: Objective{Loss: rmfLoss}, Flat: true}
