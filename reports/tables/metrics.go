package tables

import (
	"cmp"

	"github.com/rmfbench/rmfbench/internal/metric"
)

// A presentation says how a metric is printed, where the usual way will not do.
type presentation struct {
	decimals int // otherwise 3
	note     string
}

var presentations = map[metric.Metric]presentation{
	metric.MMDFine:     {note: "The kernel is exp(−λd²) with λ = 100 in one or two dimensions and 10 above. It sees what λ = 1 blurs."},
	metric.MMDMarginal: {note: "The kernel is the mean over angles of exp(−d²), which is blind to their correlation."},
	metric.MMDScaled:   {note: "The kernel's widths follow the data."},
	metric.NNAccuracy: {note: "The share of pooled samples and test points whose nearest neighbour is of their own kind. " +
		"Real data scores about 0.5, and a poor model up to 1."},
	metric.NLL:      {2, "In nats. The divergence is taken within the tangent space. Some methods have no likelihood."},
	metric.NLLNovel: {2, "In nats, over the test points that have no twin in training. Twins can make an NLL as low as one likes."},
	metric.InBand:   {note: "In high dimensions, uniform noise has nearly the MMD of the data, but this share tells them apart."},
	metric.EpochsToConverge: {1, "Epochs (steps × batch / training points) until the validation MMD came within 10% of its final value. " +
		"A model that learns little also converges early."},
	metric.Memorisation: {2, "The chance that a sample is nearer to the training set than a test point is. " +
		"New data scores 0.5, a blurred model less, and copies of the training set up to 1."},
	metric.CosineMean:      {note: "The cosine is between the gradients of the two terms of the loss."},
	metric.ConflictShare:   {note: "A conflict is a negative cosine between the gradients of the two terms of the loss."},
	metric.StepsPerSecond:  {decimals: 1},
	metric.SampleSeconds:   {decimals: 8},
	metric.TrainingSeconds: {decimals: 1},
}

func decimalsOf(m metric.Metric) int { return cmp.Or(presentations[m.Plain()].decimals, 3) }

// heading is a metric's title, with an arrow towards its better values.
func heading(m metric.Metric) string {
	return m.Title() + map[metric.Direction]string{metric.Lower: " (↓)", metric.Higher: " (↑)"}[m.Direction()]
}
