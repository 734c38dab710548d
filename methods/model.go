package methods

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/stream"
	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/prior"
)

// A Model is a trained network, ready to sample and to give its flow. It spreads
// blocks of rows over the cores that it may use, and serves one caller at a time.
type Model struct {
	method   Method
	manifold geometry.Manifold
	shape    network.Architecture
	weights  []float64
	fitted   *FittedPrior
	backend  network.Backend
	threads  func() int
	fields   []*Field // one for each goroutine that has worked at once
}

// A FittedPrior is the mixture that a model was trained from.
type FittedPrior struct {
	Components prior.Parameters
	Paired     bool // whether points got their noise from their own components
}

// smallModel is the most parameters for which each core gets its own copy of the
// network. Larger networks spread each product over the cores instead.
const smallModel = 1 << 20

// NewModel loads weights into an engine, in float32 whatever they were trained in.
func NewModel(method Method, manifold geometry.Manifold, shape network.Architecture, weights []float64,
	backend network.Backend, threads func() int,
) (*Model, error) {
	if threads == nil {
		threads = func() int { return 1 }
	}
	m := &Model{method: method, manifold: manifold, shape: shape, weights: weights, backend: backend, threads: threads}
	return m, m.addField()
}

func (m *Model) addField() error {
	options := network.Options{Precision: "float32", Scoring: true}
	if len(m.weights) > smallModel {
		options.Threads = m.threads
	}
	engine, err := m.backend.New(m.shape, options)
	if err != nil {
		return err
	}
	engine.Set(network.Weights, m.weights)
	net := NewField(m.method.Space(m.manifold), m.shape, engine)
	m.fitted.serve(net)
	m.fields = append(m.fields, net)
	return nil
}

// UsePrior makes a new model draw its noise from a mixture, unless that is nil.
func (m *Model) UsePrior(fitted *FittedPrior) {
	m.fitted = fitted
	fitted.serve(m.fields[0])
}

func (p *FittedPrior) serve(net *Field) {
	if p == nil {
		return
	}
	mixture := prior.New(net.Manifold, p.Components)
	net.Prior = mixture
	if p.Paired {
		net.pairs = mixture
	}
}

// LogPrior is the log density of the noise that samples start from.
func (m *Model) LogPrior(x []float64) float64 { return m.fields[0].Prior.LogPrior(x) }

// Close releases the engines.
func (m *Model) Close() {
	for _, f := range m.fields {
		f.engine.Close()
	}
}

// Conditional tells whether the network takes labels.
func (m *Model) Conditional() bool { return m.shape.Labels > 0 }

// HasLikelihood tells whether Flow carries the data smoothly to the manifold's
// prior. A network that reads raw angles jumps where they wrap, and the integral
// of its divergence is then no density.
func (m *Model) HasLikelihood() bool {
	_, periodic := m.manifold.(geometry.Periodic)
	return !m.method.Flat && !m.method.NoFlow && periodic == m.fields[0].waves
}

// eachBlock calls work on consecutive blocks of n rows, until ctx ends.
func (m *Model) eachBlock(ctx context.Context, n int, work func(net *Field, block, from, to int)) {
	size := m.fields[0].engine.Block()
	blocks, workers := (n+size-1)/size, 1
	if len(m.weights) <= smallModel {
		workers = min(m.threads(), blocks)
	}
	for len(m.fields) < workers {
		if m.addField() != nil { // fewer engines do the same work
			workers = len(m.fields)
		}
	}
	var next atomic.Int64
	drain := func(net *Field) {
		for block := int(next.Add(1) - 1); block < blocks && ctx.Err() == nil; block = int(next.Add(1) - 1) {
			net.Reset()
			net.Labels = net.noLabel
			work(net, block, block*size, min(n, (block+1)*size))
		}
	}
	var group sync.WaitGroup
	for i := 1; i < workers; i++ {
		group.Go(func() { drain(m.fields[i]) })
	}
	drain(m.fields[0])
	group.Wait()
}

// Sample fills dst with points, in nfe evaluations each. labels has a class for
// each point; nil, or the number of classes, means "no label".
func (m *Model) Sample(ctx context.Context, dst []float64, labels []int, nfe int, seed int64) error {
	sampler, width := m.method.Sampler, m.manifold.Ambient()
	if sampler == nil {
		sampler = Jumps
	}
	m.eachBlock(ctx, len(dst)/width, func(net *Field, block, from, to int) {
		rng := stream.New(seed, "samples")
		rng.Jump(block)
		if labels != nil && m.Conditional() {
			net.Labels = labels[from:to]
		}
		x, out := sampler(net, net.Noise(to-from, rng.Rand), nfe, rng.Rand), dst[from*width:to*width]
		if !m.method.Flat {
			copy(out, x.Data)
			return
		}
		for i := range x.Len() {
			m.manifold.Nearest(out[i*width:(i+1)*width], x.Row(i))
		}
	})
	return ctx.Err()
}

// Flow writes the instantaneous velocity u(x, t, t | no label) at each point, and
// its divergence within the tangent space.
func (m *Model) Flow(velocity, divergence, x, t []float64) {
	width, dim := m.manifold.Ambient(), m.manifold.Dim()
	m.eachBlock(context.Background(), len(t), func(net *Field, _, from, to int) {
		points, times := net.Points(x[from*width:to*width]), net.Column(t[from:to])
		frames, axis := net.Rows(to-from, dim*width), points.Blank()
		for i := range frames.Len() {
			m.manifold.Basis(frames.Row(i), points.Row(i))
		}
		clear(divergence[from:to])
		for k := range dim {
			for i := range axis.Len() {
				copy(axis.Row(i), frames.Row(i)[k*width:])
			}
			u, du := net.Derivative(points, times, times, axis)
			copy(velocity[from*width:], u.Data)
			for i, growth := range net.Inner(axis, du).Data {
				divergence[from+i] += growth
			}
		}
	})
}
