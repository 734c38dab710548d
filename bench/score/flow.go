package score

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/stream"
)

// ErrUnsolved reports a flow that cannot be followed to the prior.
var ErrUnsolved = errors.New("the model's flow is not finite, or too stiff to solve")

const (
	// The error allowed in one step, both absolute and relative. It leaves a mean NLL
	// good to 1e-4, or to 2e-3 beside the far larger error of estimated divergences.
	tolerance, probedTolerance = 3e-5, 1e-4
	firstStep                  = 0.04
	safety                     = 0.8 // times the step that would just meet the tolerance
	// A flow is given up as unsolvable when one point takes more tries than this, or
	// shorter steps than float32 times can tell apart.
	mostTries    = 2000
	shortestStep = 1e-9
	solveBatch   = 4096 // points travel together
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

// LogDensity returns the model's log density at each point, in nats against the
// manifold's volume: log prior(x₁) + ∫₀¹ div u dt, if it has a flow to follow to x₁.
func LogDensity(ctx context.Context, m geometry.Manifold, model Model, points []float64) ([]float64, error) {
	return logDensity(ctx, m, model, points, nil)
}

// logDensity estimates the divergences, without bias, if it has a stream to draw probes from.
func logDensity(ctx context.Context, m geometry.Manifold, model Model, points []float64, probes *stream.Stream) ([]float64, error) {
	ambient := m.Ambient()
	ends, growth := slices.Clone(points), make([]float64, len(points)/ambient)
	s := &solver{m: m, model: model, tolerance: tolerance, spare: make([]float64, ambient), gap: make([]float64, ambient+1)}
	if probes != nil {
		s.tolerance = probedTolerance
	}
	for from := 0; from < len(growth) && model.HasFlow(); from += solveBatch {
		paths := make([]*path, min(solveBatch, len(growth)-from))
		for i := range paths {
			paths[i] = newPath(row(points, from+i, ambient), probes)
		}
		if err := s.solve(ctx, slices.Clone(paths)); err != nil {
			return nil, err
		}
		for i, p := range paths {
			copy(row(ends, from+i, ambient), p.state)
			growth[from+i] = p.state[ambient]
		}
	}
	densities := make([]float64, len(growth))
	if err := model.LogPrior(ctx, densities, ends); err != nil {
		return nil, err
	}
	if floats.Add(densities, growth); !finite(densities) {
		return nil, ErrUnsolved
	}
	return densities, nil
}

// A path is one point on its way from the data to the prior.
type path struct {
	time, step  float64
	state, next []float64 // the point, then the integral of the divergence so far
	slopes      [stages][]float64
	probe       []float64 // random signs, or nil for the exact divergence
}

func newPath(x []float64, probes *stream.Stream) *path {
	width := len(x) + 1
	memory := make([]float64, (stages+2)*width)
	p := &path{step: firstStep, state: row(memory, stages, width), next: row(memory, stages+1, width)}
	for i := range p.slopes {
		p.slopes[i] = row(memory, i, width)
	}
	copy(p.state, x)
	for i := 0; probes != nil && i < len(x); i++ {
		p.probe = append(p.probe, float64(2*probes.IntN(2)-1))
	}
	return p
}

// advance adds one step of the weighted slopes to dst.
func (p *path) advance(dst, weights []float64) {
	for i, w := range weights {
		floats.AddScaled(dst, p.step*w, p.slopes[i])
	}
}

type solver struct {
	m                                  geometry.Manifold
	model                              Model
	tolerance                          float64
	x, t, probes, velocity, divergence []float64
	spare, gap                         []float64
}

// solve takes the paths to time 1, all through the same stage at once, each with its own steps.
func (s *solver) solve(ctx context.Context, paths []*path) error {
	for tries := 0; len(paths) > 0; tries++ {
		for stage := min(tries, 1); stage < stages; stage++ {
			if err := cmp.Or(ctx.Err(), s.evaluate(ctx, paths, stage)); err != nil {
				return err
			}
		}
		for _, p := range paths {
			if !s.conclude(p) || tries == mostTries {
				return ErrUnsolved
			}
		}
		paths = slices.DeleteFunc(paths, func(p *path) bool { return p.time == 1 })
	}
	return nil
}

// evaluate finds one stage's slopes.
func (s *solver) evaluate(ctx context.Context, paths []*path, stage int) error {
	ambient := s.m.Ambient()
	s.x, s.t, s.probes = s.x[:0], s.t[:0], s.probes[:0]
	for _, p := range paths {
		copy(p.next, p.state)
		p.advance(p.next, stageWeights[stage])
		geometry.Retract(s.m, p.next[:ambient], p.state[:ambient], s.spare)
		s.x, s.t = append(s.x, p.next[:ambient]...), append(s.t, p.time+stageTimes[stage]*p.step)
		s.probes = append(s.probes, p.probe...)
	}
	s.velocity, s.divergence = append(s.velocity[:0], s.x...), append(s.divergence[:0], s.t...)
	err := s.model.Flow(ctx, s.velocity, s.divergence, s.x, s.t, s.probes)
	for i, p := range paths {
		copy(p.slopes[stage], row(s.velocity, i, ambient))
		p.slopes[stage][ambient] = s.divergence[i]
	}
	return err
}

// conclude accepts or rejects a step and sizes the next. It reports whether the path can go on.
func (s *solver) conclude(p *path) bool {
	ambient := s.m.Ambient()
	clear(s.gap)
	p.advance(s.gap, errorWeights)
	distance := math.Sqrt(s.m.Inner(p.state[:ambient], s.gap[:ambient], s.gap[:ambient]))
	excess := max(distance, math.Abs(s.gap[ambient])/(1+math.Abs(p.state[ambient]))) / s.tolerance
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
		growth = min(max(safety*math.Pow(excess, -0.2), 0.2), 5)
	}
	wanted := growth * p.step
	p.step = min(wanted, 1-p.time)
	return p.time == 1 || wanted >= shortestStep
}
