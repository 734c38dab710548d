package score

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/rmfbench/rmfbench/geometry"
)

const (
	tolerance = 1e-5 // of one step, both absolute and relative
	firstStep = 0.01
	// A flow is given up as unsolvable when one point takes more tries than this, or
	// shorter steps than float32 times can tell apart.
	mostTries    = 2000
	shortestStep = 1e-9
	// solveBatch over the dimension is how many points travel together. A cancellation
	// waits for one evaluation of that many.
	solveBatch = 1024
)

// The Dormand–Prince pair of orders 5 and 4. The last stage is taken at the step's
// result, and is the next step's first.
const stages = 7

var (
	stageTimes   = [stages]float64{0, 1. / 5, 3. / 10, 4. / 5, 8. / 9, 1, 1}
	stageWeights = [stages][]float64{
		{},
		{1. / 5},
		{3. / 40, 9. / 40},
		{44. / 45, -56. / 15, 32. / 9},
		{19372. / 6561, -25360. / 2187, 64448. / 6561, -212. / 729},
		{9017. / 3168, -355. / 33, 46732. / 5247, 49. / 176, -5103. / 18656},
		{35. / 384, 0, 500. / 1113, 125. / 192, -2187. / 6784, 11. / 84},
	}
	errorWeights = []float64{71. / 57600, 0, -71. / 16695, 71. / 1920, -17253. / 339200, 22. / 525, -1. / 40}
)

// NLL returns each point's negative log density under the model's flow, in nats:
// −log prior(x₁) − ∫₀¹ div u dt. Each point takes its own adaptive steps. solved is
// false if ctx ended, or if the flow is too stiff or not finite for some point.
func NLL(ctx context.Context, m geometry.Manifold, model oldModel, points []float64) (nll []float64, solved bool) {
	ambient := m.Ambient()
	s := &solver{Manifold: m, model: model, spare: make([]float64, ambient), gap: make([]float64, ambient+1)}
	for batch := range slices.Chunk(points, ambient*max(solveBatch/m.Dim(), 64)) {
		paths := make([]*path, len(batch)/ambient)
		for i := range paths {
			paths[i] = newPath(row(batch, i, ambient))
		}
		if !s.solve(ctx, slices.Clone(paths)) {
			return nil, false
		}
		for _, p := range paths {
			nll = append(nll, -model.LogPrior(p.state[:ambient])-p.state[ambient])
		}
	}
	return nll, true
}

// A path is one point on its way from the data to the prior.
type path struct {
	time, step  float64
	state, next []float64 // the point, then the integral of the divergence so far
	slopes      [stages][]float64
}

func newPath(x []float64) *path {
	width := len(x) + 1
	memory := make([]float64, (stages+2)*width)
	p := &path{step: firstStep, state: row(memory, stages, width), next: row(memory, stages+1, width)}
	for i := range p.slopes {
		p.slopes[i] = row(memory, i, width)
	}
	copy(p.state, x)
	return p
}

// advance adds one step of the weighted slopes to dst.
func (p *path) advance(dst, weights []float64) {
	for i, w := range weights {
		floats.AddScaled(dst, p.step*w, p.slopes[i])
	}
}

type solver struct {
	geometry.Manifold
	model                      oldModel
	x, t, velocity, divergence []float64
	spare, gap                 []float64
}

// solve takes the paths to time 1, all through the same stage at once.
func (s *solver) solve(ctx context.Context, paths []*path) bool {
	s.evaluate(paths, 0)
	for tries := 0; len(paths) > 0; tries++ {
		for stage := 1; stage < stages; stage++ {
			if ctx.Err() != nil || tries == mostTries {
				return false
			}
			s.evaluate(paths, stage)
		}
		for _, p := range paths {
			if !s.conclude(p) {
				return false
			}
		}
		paths = slices.DeleteFunc(paths, func(p *path) bool { return p.time == 1 })
	}
	return true
}

// evaluate finds one stage's slopes.
func (s *solver) evaluate(paths []*path, stage int) {
	ambient := s.Ambient()
	s.x, s.t = s.x[:0], s.t[:0]
	for _, p := range paths {
		copy(p.next, p.state)
		p.advance(p.next, stageWeights[stage])
		s.retract(p.next[:ambient], p.state[:ambient])
		s.x, s.t = append(s.x, p.next[:ambient]...), append(s.t, p.time+stageTimes[stage]*p.step)
	}
	s.velocity, s.divergence = append(s.velocity[:0], s.x...), append(s.divergence[:0], s.t...)
	s.model.Flow(s.velocity, s.divergence, s.x, s.t)
	for i, p := range paths {
		copy(p.slopes[stage], row(s.velocity, i, ambient))
		p.slopes[stage][ambient] = s.divergence[i]
	}
}

// retract brings y, which a step from x left just off the manifold, back onto it.
// The map is smooth and moves no point of the manifold, so the solver keeps its order.
func (s *solver) retract(y, x []float64) {
	if _, round := s.Manifold.(geometry.Round); round { // cheaper than a rotation's Nearest
		s.Log(s.spare, x, y)
		s.Exp(y, x, s.spare)
		return
	}
	s.Flatten(s.spare, y)
	s.Nearest(y, s.spare)
}

// conclude accepts or rejects a step and sizes the next. It reports whether the path can go on.
func (s *solver) conclude(p *path) bool {
	ambient := s.Ambient()
	clear(s.gap)
	p.advance(s.gap, errorWeights)
	distance := math.Sqrt(s.Metric() * geometry.Dot(s.gap[:ambient], s.gap[:ambient]))
	excess := max(distance, math.Abs(s.gap[ambient])/(1+math.Abs(p.state[ambient]))) / tolerance
	if excess <= 1 {
		if p.step == 1-p.time {
			p.time = 1
		} else {
			p.time = min(p.time+p.step, 1)
		}
		p.state, p.next = p.next, p.state
		p.slopes[0], p.slopes[stages-1] = p.slopes[stages-1], p.slopes[0]
	}
	growth := 0.2
	if !math.IsNaN(excess) {
		growth = min(max(0.9*math.Pow(excess, -0.2), 0.2), 5)
	}
	wanted := growth * p.step
	p.step = min(wanted, 1-p.time)
	return p.time == 1 || wanted >= shortestStep
}
