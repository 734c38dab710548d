package train

import (
	"context"
	"slices"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/kernel/pairs"
	"github.com/rmfbench/rmfbench/internal/stream"
	"github.com/rmfbench/rmfbench/methods"
	"github.com/rmfbench/rmfbench/methods/network"
)

// A Job is everything that decides a training run.
type Job struct {
	Method   methods.Method
	Options  methods.Options
	Settings Settings
	Network  network.Settings
	Seed     int64

	Manifold geometry.Manifold
	Points   []float64 // the training set
	Labels   []int     // below Classes, or nil
	Classes  int
	Val      []float64 // the validation set, which only a method's Fit reads

	Backend network.Backend
	Threads func() int
	// Teacher holds the weights of the method's teacher, if it has one.
	Teacher []float64

	miniature bool // of a fingerprint, whose numbers must be the same on every processor
}

func (j Job) kernels() *pairs.Set {
	if j.miniature {
		return pairs.Portable
	}
	return pairs.Fastest
}

// Architecture is the shape of the job's network.
func (j Job) Architecture() network.Architecture {
	classes := 0
	if j.Options.Guidance.Conditional {
		classes = j.Classes
	}
	return j.Method.Architecture(j.Manifold, j.Network, classes)
}

// frequencies depend on the seed and the shape alone, so a student has its teacher's.
func (j Job) frequencies() []float64 {
	return methods.Frequencies(j.Architecture(), stream.New(j.Seed, "frequencies").Rand)
}

// Fit does the whole job of a method that has no network.
func (j Job) Fit(ctx context.Context) (methods.Trained, error) {
	fitted, err := j.Method.Fit(ctx, methods.Data{Manifold: j.Manifold, Train: j.Points, Val: j.Val, Seed: j.Seed, Threads: j.Threads, Kernels: j.kernels()}, j.Options)
	return methods.Trained{Method: j.Method, Manifold: j.Manifold, Prior: fitted}, err
}

// Engines counts the networks that the job holds at once.
func (j Job) Engines() int {
	switch {
	case j.Method.Fit != nil:
		return 0
	case j.Method.Teacher != nil:
		return 2
	}
	return 1
}

// Memory bounds the bytes that the job's networks take: their engines, one more to
// score with, and the float64 vectors of a checkpoint and a model.
func (j Job) Memory() int64 {
	if j.Engines() == 0 {
		return 0
	}
	shape := j.Architecture()
	return int64(j.Engines()+1)*j.Backend.Memory(shape) + 5*8*int64(shape.Size())
}

// Synthetic returns the job with n points from the prior in place of its data, and
// a random teacher, for timing it or looking at how it behaves.
func (j Job) Synthetic(n int) Job {
	rng, width := stream.New(0, "synthetic").Rand, j.Manifold.Ambient()
	points := make([]float64, 2*n*width)
	for point := range slices.Chunk(points, width) {
		j.Manifold.Sample(point, rng)
	}
	j.Seed, j.Points, j.Val, j.Labels, j.Teacher = 0, points[:n*width], points[n*width:], nil, nil
	for i := 0; i < n && j.Classes > 0; i++ {
		j.Labels = append(j.Labels, i%j.Classes)
	}
	if j.Method.Teacher != nil {
		j.Teacher = j.Architecture().Initial(rng)
	}
	return j
}
