package methods

// Options are the tables of an experiment file that shape a method's loss.
type Options struct {
	Prior    PriorOptions    `toml:"prior"`
	Guidance GuidanceOptions `toml:"guidance"`
	RCT      RCTOptions      `toml:"rct"`
	Distill  DistillOptions  `toml:"distill"`
}

// PriorOptions choose where every method's noise comes from.
type PriorOptions struct {
	Kind       string `toml:"kind" default:"uniform" enum:"uniform,mixture" help:"The manifold's own prior, or a mixture fitted to the training set."`
	Components int    `toml:"components" default:"32" min:"1" max:"4096" help:"Components of that mixture, and of the mixture method; never more than one for 8 training points."`
	Pairing    string `toml:"pairing" default:"component" enum:"component,independent" help:"Whether a training point gets its noise from its own component of the mixture. A conditional network's never does."`
}

// GuidanceOptions serve every method, on datasets with labels.
type GuidanceOptions struct {
	Conditional bool    `toml:"conditional" default:"true" help:"Give the network the labels, where the dataset has them."`
	Drop        float64 `toml:"drop" default:"0.1" min:"0" max:"1" help:"Probability that a row loses its label."`
	Scale       float64 `toml:"scale" default:"1" min:"0" max:"100" help:"Guidance scale ω, trained into the network."`
}

// RCTOptions serve rct alone.
type RCTOptions struct {
	Weight string `toml:"weight" default:"published" enum:"published,constant" help:"Loss weight: ((1−t)/t)², or 1."`
}

// DistillOptions serve rmf-distill alone. Stage lengths are multiples of train.steps.
type DistillOptions struct {
	Teacher    float64 `toml:"teacher" default:"1" above:"0" max:"100" help:"Length of the rfm teacher's training, as a multiple of train.steps."`
	CMT        float64 `toml:"cmt" default:"0" min:"0" max:"100" help:"Length of the CMT stage before distillation, likewise."`
	Bootstrap  float64 `toml:"bootstrap" default:"0" min:"0" max:"100" help:"Length of the closing stage at λ = 0, likewise."`
	Lambda     float64 `toml:"lambda" default:"1" min:"0" max:"1" help:"The teacher's share λ of the target velocity."`
	Ramp       string  `toml:"ramp" default:"none" enum:"none,up,down" help:"Whether λ stays fixed, rises from 0 to its value, or falls from it to 0."`
	Derivative string  `toml:"derivative" default:"exact" enum:"exact,finite-difference" help:"How the derivative of u is taken."`
}
