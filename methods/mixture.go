package methods

// Mixture is the fitted prior alone, with no network: what a network must beat to be
// of interest. It takes no steps, so its averaged weights and its field stay zero.
var Mixture = Method{Key: "mixture", Label: "Mixture", NoNetwork: true, Stages: func(Options) []Objective { return nil }}
