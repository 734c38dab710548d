package methods

import (
	"context"
	"sync/atomic"

	"github.com/rmfbench/rmfbench/internal/kernel/pairs"
	"github.com/rmfbench/rmfbench/internal/parallel"
	"github.com/rmfbench/rmfbench/internal/stream"
	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/prior"
)

// A Model is ready to sample and to give its flow. It spreads blocks of rows over
// the cores that it may use, and serves one caller at a time.
type Model struct {
	Trained
	backend network.Backend
	threads func() int
	block   int
	kde     *prior.KDE // which all fields share
	fields  []*Field   // one for each goroutine that has worked at once
}

// smallModel is the most parameters for which each core gets its own copy of the
// network. Larger networks spread each product over the cores instead.
const smallModel = 1 << 20

// Open loads the weights into an engine, in float32 whatever they were trained in.
// Nil threads means one. Close the model afterwards.
func (t Trained) Open(backend network.Backend, threads func() int) (*Model, error) {
	if threads == nil {
		threads = func() int { return 1 }
	}
	m := &Model{Trained: t, backend: backend, threads: threads, block: 1024}
	if t.Prior != nil && t.Prior.KDE != nil {
		var err error
		if m.kde, err = prior.NewKDE(t.Manifold, *t.Prior.KDE, pairs.Fastest); err != nil {
			return nil, err
		}
	}
	return m, m.addField()
}

func (m *Model) addField() error {
	net := &Field{Space: NewSpace(m.Manifold)}
	if m.Weights != nil {
		options := network.Options{Precision: "float32", Scoring: true}
		if len(m.Weights) > smallModel {
			options.Threads = m.threads
		}
		engine, err := m.backend.New(m.Shape, options)
		if err != nil {
			return err
		}
		engine.Set(network.Weights, m.Weights)
		net, m.block = NewField(m.Method.Space(m.Manifold), m.Shape, engine), engine.Block()
		net.UseFrequencies(m.Frequencies)
	}
	if m.kde != nil {
		net.Prior = m.kde
	} else if m.Prior != nil {
		mixture := prior.New(net.Manifold, m.Prior.Components)
		if net.Prior = mixture; m.Prior.Paired {
			net.pairs = mixture
		}
	}
	m.fields = append(m.fields, net)
	return nil
}

// Close releases the engines.
func (m *Model) Close() {
	for _, f := range m.fields {
		if f.engine != nil {
			f.engine.Close()
		}
	}
}

// Conditional tells whether the network takes labels.
func (m *Model) Conditional() bool { return m.Shape.Labels > 0 }

// HasFlow tells whether there is a network between the prior and the data.
func (m *Model) HasFlow() bool { return m.Weights != nil }

// HasLikelihood tells whether the model has a density.
func (m *Model) HasLikelihood() bool { return m.Method.HasLikelihood(m.Manifold, m.Shape.Settings) }

// eachBlock calls work on consecutive blocks of n rows, until ctx ends. A panic in work reaches the caller.
func (m *Model) eachBlock(ctx context.Context, n, size int, work func(net *Field, block, from, to int)) error {
	blocks, workers := (n+size-1)/size, 1
	if len(m.Weights) <= smallModel {
		workers = max(1, min(m.threads(), blocks))
	}
	for len(m.fields) < workers {
		if m.addField() != nil { // fewer engines do the same work
			workers = len(m.fields)
		}
	}
	var next atomic.Int64
	parallel.New(ctx, func() int { return workers }).Each(workers, func(worker int) {
		net := m.fields[worker]
		for block := int(next.Add(1) - 1); block < blocks && ctx.Err() == nil; block = int(next.Add(1) - 1) {
			net.Reset()
			net.Labels = net.noLabel
			work(net, block, block*size, min(n, (block+1)*size))
		}
	})
	for _, f := range m.fields {
		if f.engine != nil && f.engine.Err() != nil {
			return f.engine.Err()
		}
	}
	return ctx.Err()
}

// Sample fills dst with points, in nfe evaluations each. labels has a class for
// each point; nil, or the number of classes, means "no label".
func (m *Model) Sample(ctx context.Context, dst []float64, labels []int, nfe int, seed int64) error {
	return m.SampleFrom(ctx, dst, nil, labels, nfe, seed)
}

// SampleFrom is Sample from the given noise, unless that is nil.
func (m *Model) SampleFrom(ctx context.Context, dst, noise []float64, labels []int, nfe int, seed int64) error {
	sampler, width := m.Method.Sampler, m.Manifold.Ambient()
	if sampler == nil {
		sampler = Jumps
	}
	return m.eachBlock(ctx, len(dst)/width, m.block, func(net *Field, block, from, to int) {
		rng := stream.New(seed, "samples")
		rng.Jump(block)
		if labels != nil && m.Conditional() {
			net.Labels = labels[from:to]
		}
		x, out := net.Noise(to-from, rng.Rand), dst[from*width:to*width]
		if noise != nil {
			copy(x.Data, noise[from*width:])
		}
		if m.HasFlow() {
			x = sampler(net, x, nfe, rng.Rand)
		}
		if !m.Method.Flat {
			copy(out, x.Data)
			return
		}
		for i := range x.Len() {
			m.Manifold.Nearest(out[i*width:(i+1)*width], x.Row(i))
		}
	})
}

// LogPrior writes the log density of the noise that samples start from.
func (m *Model) LogPrior(ctx context.Context, dst, points []float64) error {
	width := m.Manifold.Ambient()
	return m.eachBlock(ctx, len(dst), m.block, func(net *Field, _, from, to int) {
		prior.LogDensities(ctx, net.Prior, dst[from:to], points[from*width:to*width])
	})
}

// Flow writes the instantaneous velocity u(x, t, t | no label) at each point, and its
// divergence within the tangent space. Given a vector of random signs for each point,
// it writes Hutchinson's estimate of that, from one derivative.
func (m *Model) Flow(ctx context.Context, velocity, divergence, x, t, probes []float64) error {
	const mostNumbers = 1 << 18 // in the tangent frames of a block
	width, size := m.Manifold.Ambient(), m.block
	if probes == nil {
		size = max(1, min(size, mostNumbers/(m.Manifold.Dim()*m.Shape.Inputs)))
	}
	return m.eachBlock(ctx, len(t), size, func(net *Field, _, from, to int) {
		points, times := net.Points(x[from*width:to*width]), net.Column(t[from:to])
		var u, growth Rows
		if probes == nil {
			u, growth = net.divergence(points, times)
		} else {
			u, growth = net.estimatedDivergence(points, times, net.Points(probes[from*width:to*width]))
		}
		if m.Method.Speed != nil {
			speed := times.Map(m.Method.Speed)
			u, growth = u.Times(speed), growth.Times(speed)
		}
		copy(velocity[from*width:], u.Data)
		copy(divergence[from:], growth.Data)
	})
}
