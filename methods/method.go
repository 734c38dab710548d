// Package methods holds the training objectives, one to a file, and their samplers.
//
// Data is at t = 0 and noise at t = 1. The network's output u(x, r, t) is the
// average velocity between r and t, and sg marks what gradients do not pass through.
package methods

import (
	"math/rand/v2"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/methods/network"
)

// A Method is a way to train a network and to sample from it. Key, Label and
// Loss are enough; every other field has a useful zero.
type Method struct {
	Key, Label string
	Objective
	// Stages replaces Objective by several, trained one after another.
	Stages func(Options) []Objective
	// Sampler turns noise into data. Nil is Jumps.
	Sampler Sampler

	// Section names the table of Options that only this method reads, if any.
	Section string
	// Taught methods start from the weights of an rfm teacher, and may consult it.
	Taught bool
	// Flat methods ignore the manifold: they work in its ambient Euclidean
	// space, and their samples are then taken to the nearest point.
	Flat bool
	// NoNetwork methods only fit the prior, and read no setting of a network or its training.
	NoNetwork bool
	// NoFlow says that u(x, t, t) is not trained, so there is no likelihood.
	NoFlow bool
	// DifferentiatesExp says that the loss needs a manifold of constant curvature.
	DifferentiatesExp bool
}

// An Objective says what is minimised, and on which rows.
type Objective struct {
	// Loss serves the rows with r < t. Those with r = t always regress u on v.
	Loss Loss
	// Times says which rows a batch has.
	Times Times
	// Velocity, if not nil, replaces the target velocity of every row.
	Velocity func(net *Field, b Batch) Rows
	// Surgery joins the gradients of L₁ and L₂ by PCGrad, not by their sum.
	Surgery bool
	// Length is a stage's steps as a multiple of train.steps. Zero means one.
	Length float64
}

// A Loss evaluates the network on some rows, tracking exactly one evaluation,
// and returns the loss and its gradient by what that evaluation gave.
type Loss func(net *Field, b Batch) Terms

// A Sampler takes noise to data in nfe evaluations of the network.
type Sampler func(net *Field, noise Rows, nfe int, rng *rand.Rand) Rows

// Times is a method's choice of r and t.
type Times int

// The choices. Only Mixed reads train.equal and train.times.
const (
	Mixed  Times = iota // a share of the rows has r = t, and the rest r < t
	Equal               // every row has r = t
	Apart               // every row has two uniform draws, sorted
	ToData              // every row has r = 0
)

// Objectives lists the stages of training.
func (m Method) Objectives(options Options) []Objective {
	if m.Stages != nil {
		return m.Stages(options)
	}
	return []Objective{m.Objective}
}

// Check refuses a manifold that the method cannot serve.
func (m Method) Check(manifold geometry.Manifold, options Options) error {
	if k, constant := m.Space(manifold).Curvature(); (m.DifferentiatesExp || m.FitsPrior(options)) && (!constant || k < 0) {
		return fault.Input("%s with these settings needs a manifold of constant, non-negative curvature, which %s is not", m.Key, manifold.Name())
	}
	return nil
}

// FitsPrior tells whether the method's noise comes from a mixture fitted to the data.
func (m Method) FitsPrior(options Options) bool {
	return m.NoNetwork || options.Prior.Kind == "mixture"
}

// Space is the manifold that the method's network lives on.
func (m Method) Space(manifold geometry.Manifold) geometry.Manifold {
	if m.Flat {
		return geometry.NewEuclidean(manifold.Ambient())
	}
	return manifold
}

// Architecture is the shape of the method's network, for that many classes.
func (m Method) Architecture(manifold geometry.Manifold, settings network.Settings, classes int) network.Architecture {
	n := manifold.Ambient()
	shape := network.Architecture{Settings: settings, Inputs: n, Outputs: n, Labels: classes}
	if readsWaves(m.Space(manifold), settings) {
		shape.Inputs = 2 * n
	}
	return shape
}
