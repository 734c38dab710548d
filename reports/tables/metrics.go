package tables

import (
	"strings"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/reports/summary"
)

// A metricKind says how a metric is presented.
type metricKind struct {
	title     string
	direction int // as in a panel
	decimals  int
	note      string
}

var metricKinds = map[string]metricKind{
	"mmd": {"MMD (↓) at 1 NFE", -1, 3,
		"The floor is what a perfect sampler scores, and noise is what learning nothing scores."},
	"mmd_fine": {"Fine-scale MMD (↓) at 1 NFE", -1, 3,
		"The kernel is exp(−λd²) with λ = 100 in one or two dimensions and 10 above. It sees what λ = 1 blurs."},
	"mmd_marginal": {"Marginal MMD (↓) at 1 NFE", -1, 3,
		"The kernel is the mean over angles of exp(−d²), which is blind to their correlation."},
	"nll": {"Test NLL (↓) in nats", -1, 2,
		"The divergence is taken within the tangent space. EMF, RCT and the authors' network on a torus have no likelihood."},
	"in_band": {"Share of samples inside the band (↑)", 1, 3,
		"In high dimensions, uniform noise has nearly the MMD of the data, but this share tells them apart."},
	"epochs_to_converge": {"Epochs to converge", 0, 1,
		"Epochs (steps × batch / training points) until the validation MMD came within 10% of its final value. A model that learns little also converges early."},
	"memorisation": {"Chance that a sample is nearer to the training set than a test point is", 0, 2,
		"New data scores 0.5, a blurred model less, and copies of the training set up to 1."},
	"cosine_mean":    {"Mean cosine between the gradients of the two loss terms", 0, 3, ""},
	"conflict_share": {"Share of steps in which the two gradients conflict", 0, 3, "A conflict is a negative cosine."},
	summary.Speed:    {"Training steps per second (↑)", 1, 1, ""},
}

var references = []struct{ label, suffix string }{
	{"Floor (training points)", "_floor"},
	{"Noise (uniform points)", "_noise"},
}

// reference is a column's floor or noise. The NLL of uniform points is the log volume.
func reference(s *summary.Summary, c column, suffix string) (float64, bool) {
	if c.metric+suffix != "nll_noise" {
		return s.Reference(c.data.Name, c.metric+suffix)
	}
	m, err := geometry.New(c.data.Manifold, c.data.Ambient)
	if err != nil || c.data.Manifold == "euclidean" {
		return 0, false
	}
	return -m.LogPrior(make([]float64, m.Ambient())), true
}

func isMMD(metric string) bool { return strings.HasPrefix(strings.TrimPrefix(metric, "val_"), "mmd") }

// kindOf also covers the variants of MMD, and metrics that it does not know.
func kindOf(metric string) metricKind {
	if kind, ok := metricKinds[metric]; ok {
		return kind
	}
	if isMMD(metric) {
		return metricKind{title: metric, direction: -1, decimals: 3}
	}
	return metricKind{title: metric, decimals: 3}
}
