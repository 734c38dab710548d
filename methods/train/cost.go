package train

import (
	"cmp"
	"context"

	"github.com/rmfbench/rmfbench/methods"
	"github.com/rmfbench/rmfbench/methods/network"
)

// StepFLOPs returns the floating-point operations of the job's matrix products for each
// of train.steps, over all its stages. It counts what the losses really ask of the
// network, on a few rows at moments throughout each stage.
func (j Job) StepFLOPs() (flops float64) {
	const rows, moments = 16, 50
	if j.Engines() == 0 {
		return 0
	}
	shape := j.Architecture()
	j.Options.Prior, j.Points = methods.PriorOptions{}, j.Points[:j.Manifold.Ambient()]
	few := j
	few.Settings.Batch = rows
	t := &Trainer{job: j, batches: newBatches(context.Background(), few, shape.Labels)}
	t.net = methods.NewField(j.Method.Space(j.Manifold), shape, idle{rows: rows})
	t.net.UseFrequencies(j.frequencies())
	t.teacher = t.net
	for _, s := range schedule(j) {
		step := shape.StepFLOPs(j.Settings.Optimizer)
		for _, equal := range []bool{true, false} {
			share := s.equal
			if !equal {
				share = j.Settings.Batch - s.equal
			}
			for moment := 0.5; moment < moments && share > 0; moment++ {
				s.learn(t.net, t.draw(&s, rows, equal, moment/moments), equal, 1, new(Report))
			}
			step += t.net.TakeFLOPs() * float64(share) / (rows * moments)
		}
		flops += step * cmp.Or(s.Length, 1)
	}
	return flops
}

// idle is the part of an engine that a Field calls, for a network that gives zero.
type idle struct {
	network.Engine
	rows int
}

func (e idle) Block() int { return e.rows }

func (idle) Forward(out, dout []float64, _ network.Input, _ network.Keep) {
	clear(out)
	clear(dout)
}

func (idle) Backward(network.Slot, []float64, []float64) {}
