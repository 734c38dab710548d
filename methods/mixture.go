package methods

import (
	"context"

	"github.com/rmfbench/rmfbench/internal/stream"
	"github.com/rmfbench/rmfbench/methods/prior"
)

// Mixture is a fitted mixture of wrapped normals, with no network: what a network
// must beat to be of interest.
var Mixture = Method{Key: "mixture", Label: "Mixture", Fit: fitMixture, Reads: []string{"prior.components"}, DifferentiatesExp: true}

func fitMixture(ctx context.Context, d Data, options Options) (*FittedPrior, error) {
	mixture := prior.Fit(ctx, d.Manifold, d.Train, options.Prior.Components, stream.New(d.Seed, "prior").Rand)
	return &FittedPrior{Components: mixture.Parameters}, ctx.Err()
}
