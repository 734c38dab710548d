package methods

import (
	"math"
	"strconv"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/heat"
)

// RDM is the Riemannian diffusion model of Huang et al., whose bound equals score matching.
// Data diffuses by Brownian motion to the scale σ = 0.02·200ᵗ, and the network regresses
// −σ·∇log of the heat kernel. Times σ·ln 200, that is the velocity of the probability
// flow, which gives its samples and its NLL.
var RDM = Method{
	Key: "rdm", Label: "RDM", Objective: Objective{Path: diffusionPath, Times: Equal},
	Speed: diffusionSpeed, Sampler: euler(diffusionSpeed), ValidationNFE: 32, Refuses: refuseDiffusion,
}

const leastSigma, sigmaGrowth = 0.02, 200

func sigma(t float64) float64 { return leastSigma * math.Pow(sigmaGrowth, t) }

func diffusionSpeed(t float64) float64 { return sigma(t) * math.Log(sigmaGrowth) }

func refuseDiffusion(manifold geometry.Manifold, options Options) string {
	switch {
	case !heat.Knows(manifold):
		return "it needs the heat kernel, which it has on tori, SO(3), spheres of up to " + strconv.Itoa(heat.MostDimensions) + " dimensions and their products"
	case options.Prior.Kind == "mixture":
		return "its diffusion ends in uniform noise, not in a mixture"
	}
	return ""
}

// diffusionPath takes its randomness from the noise, which is uniform: that lies in a
// uniform direction from the data, at a distance whose quantile is uniform too. The point
// at the same quantile of the heat kernel, in that direction, has diffused for σ².
func diffusionPath(s Space, data, noise, t Rows) (x, v Rows) {
	step := s.Log(data, noise)
	score := step.Blank()
	for i := range step.Len() {
		heat.Diffuse(s.Factors, step.Row(i), score.Row(i), data.Row(i), sigma(t.Data[i]))
	}
	return s.Transport(data, step, score.Scale(-1))
}
