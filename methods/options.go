package methods

// Options are the tables of an experiment file that every method's loss shares.
type Options struct {
	Prior    PriorOptions    `toml:"prior"`
	Guidance GuidanceOptions `toml:"guidance"`
}

// PriorOptions choose where every method's noise comes from.
type PriorOptions struct {
	Kind       string `toml:"kind" default:"uniform" enum:"uniform,mixture" help:"The manifold's own prior, or a mixture fitted to the training set."`
	Components int    `toml:"components" default:"32" min:"1" max:"4096" help:"Components of that mixture, and of the mixture method; never more than one for 8 training points."`
	Pairing    string `toml:"pairing" default:"component" enum:"component,independent,transport" help:"Where a training point gets its noise: from its own component of a mixture (without one, or with labels, independently), independently, or by optimal transport."`
}

// Resolved gives the options that have no effect their standard values.
func (o PriorOptions) Resolved(standard PriorOptions) PriorOptions {
	if o.Kind != "mixture" {
		if o.Components = standard.Components; o.Pairing == "independent" {
			o.Pairing = standard.Pairing
		}
	}
	return o
}

// GuidanceOptions serve every method, on datasets with labels.
type GuidanceOptions struct {
	Conditional bool    `toml:"conditional" default:"true" help:"Give the network the labels, where the dataset has them."`
	Drop        float64 `toml:"drop" default:"0.1" min:"0" max:"1" help:"Probability that a row loses its label."`
	Scale       float64 `toml:"scale" default:"1" min:"0" max:"100" help:"Guidance scale ω, trained into the network."`
}
