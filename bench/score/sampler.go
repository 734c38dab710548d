package score

import (
	"slices"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/internal/stream"
)

// A sampler draws a model's samples for an evaluation.
type sampler struct {
	*evaluation
	model Model
	seed  int64
}

// draw samples the model. Each purpose has its own noise, the same at every NFE.
func (s sampler) draw(purpose string, n int, labels []int) ([]float64, error) {
	points := make([]float64, n*s.data.Manifold.Ambient())
	if err := s.model.Sample(s.w, points, labels, max(s.NFE, 1), stream.New(s.seed, "score "+purpose).Int64()); err != nil {
		return nil, err
	}
	if !finite(points) {
		return nil, ErrNotFinite
	}
	return points, nil
}

// mixed draws from the whole distribution: a conditional model gets labels as
// often as the training set has them.
func (s sampler) mixed(n int) ([]float64, error) {
	purpose := "test"
	if s.Split == metric.Val {
		purpose = "validation"
	}
	var labels []int
	if known := s.split.Train.Labels; s.model.Conditional() && len(known) > 0 {
		rng := stream.New(s.seed, "score labels "+purpose)
		labels = make([]int, n)
		for i := range labels {
			labels[i] = known[rng.IntN(len(known))]
		}
	}
	return s.draw(purpose, n, labels)
}

// byLabel scores a conditional model's samples with each label and with none, and keeps some to show.
func (s sampler) byLabel() error {
	classes, samples := s.on.classes, &s.result.Samples
	keep := func(points []float64, most, label int) {
		samples.Points = append(samples.Points, s.first(points, most)...)
		samples.Labels = append(samples.Labels, slices.Repeat([]int{label}, s.data.Count(*samples)-len(samples.Labels))...)
	}

	free, err := s.draw("unguided", s.on.neededByAll(), nil)
	if err != nil {
		return err
	}
	s.against(s.on.target, metric.MMD.NoLabel(), free)
	for _, c := range classes {
		guided, err := s.draw("class "+c.metric.Class, c.needed(), slices.Repeat([]int{c.label}, c.needed()))
		if err != nil {
			return err
		}
		s.against(c.target, c.metric, guided)
		s.against(c.target, c.metric.NoLabel(), free)
		keep(guided, ceilDiv(shown, len(classes)), c.label)
	}
	keep(free, shown/2, len(s.data.Classes))
	return nil
}
