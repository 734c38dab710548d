package methods

import (
	"context"

	"github.com/rmfbench/rmfbench/internal/parallel"
	"github.com/rmfbench/rmfbench/methods/prior"
)

// KDE is a kernel density estimate, with no network: the baseline that every NLL must
// beat. It mixes kernels of several widths with the prior, by weights fitted on validation.
var KDE = Method{Key: "kde", Label: "KDE", Fit: fitKDE}

func fitKDE(ctx context.Context, d Data, _ Options) (*FittedPrior, error) {
	parameters, err := prior.FitKDE(parallel.New(ctx, d.Threads), d.Manifold, d.Train, d.Val, d.Kernels)
	return &FittedPrior{KDE: &parameters}, err
}
