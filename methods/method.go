// Package methods holds the training objectives, one to a file, and their samplers.
//
// Data is at t = 0 and noise at t = 1. The network's output u(x, r, t) is the
// average velocity between r and t, and sg marks what gradients do not pass through.
package methods

import (
	"context"
	"math/rand/v2"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/kernel/pairs"
	"github.com/rmfbench/rmfbench/methods/network"
)

// A Definition gives a Method. A method with options of its own is a struct whose
// tagged fields are those options, as RCT is; a Method without any is its own Definition.
type Definition interface{ Method() Method }

// A Method is a way to train a network and to sample from it. Key, Label and
// Loss are enough; every other field has a useful zero.
type Method struct {
	Key, Label string
	// Section names the table of the method's own options. Empty means Key.
	Section string
	// Version is part of each run's key. Raise it after an edit that changes the
	// numbers of real runs, yet not those of a short training on a tiny problem.
	Version int
	// Defaults replaces the defaults of shared settings, such as "train.lr".
	Defaults map[string]any

	Objective
	// Stages replaces Objective by several, trained one after another.
	Stages []Objective
	// Teacher, if not nil, is trained first. The method starts from its weights, and may consult it.
	Teacher *Teacher
	// Fit, if not nil, makes the whole model: a fitted prior, with no network.
	Fit Fit
	// Reads lists the shared settings that Fit reads.
	Reads []string

	// Sampler turns noise into data. Nil is Jumps.
	Sampler Sampler
	// Speed, if not nil, is the factor that turns the network's output at r = t into the flow's velocity.
	Speed func(t float64) float64
	// ValidationNFE is the number of evaluations with which the method is meant to
	// be sampled, and so is validated in training. Zero means one.
	ValidationNFE int

	// Flat methods ignore the manifold: they work in its ambient Euclidean
	// space, and their samples are then taken to the nearest point.
	Flat bool
	// NoFlow says that u(x, t, t) is not trained, so there is no likelihood and no guidance scale.
	NoFlow bool
	// DifferentiatesExp says that the loss needs the derivatives of the manifold's Exp.
	DifferentiatesExp bool
	// Refuses, if not nil, gives the reason why the method cannot serve a task, or "".
	Refuses func(geometry.Manifold, Options) string
}

// Method returns m, so that it is a Definition.
func (m Method) Method() Method { return m }

// A Fit makes a model with no network.
type Fit func(ctx context.Context, d Data, options Options) (*FittedPrior, error)

// Data is what a Fit may look at.
type Data struct {
	Manifold   geometry.Manifold
	Train, Val []float64
	Seed       int64
	Threads    func() int
	Kernels    *pairs.Set
}

// A Teacher is a method that another learns from. It gets its student's settings.
type Teacher struct {
	Definition
	// Length is its steps as a multiple of train.steps.
	Length float64
}

// An Objective says what is minimised, and on which rows.
type Objective struct {
	// Loss serves the rows with r < t.
	Loss Loss
	// EqualLoss serves those with r = t. Nil is FlowMatching.
	EqualLoss Loss
	// Path places each row between its data and its noise. Nil is Geodesic.
	Path Path
	// Times says which rows a batch has.
	Times Times
	// Velocity, if not nil, replaces the target velocity of every row.
	Velocity func(net *Field, b Batch) Rows
	// Surgery joins the gradients of L₁ and L₂ by PCGrad, not by their sum.
	Surgery bool
	// Length is a stage's steps as a multiple of train.steps. Zero means one.
	Length float64
}

// A Path returns where rows are at their times t, from the data at 0 to the noise
// at 1, and their velocity there.
type Path func(s Space, data, noise, t Rows) (x, v Rows)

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
func (m Method) Objectives() []Objective {
	if m.Stages != nil || m.Fit != nil {
		return m.Stages
	}
	return []Objective{m.Objective}
}

// Check refuses a manifold or options that the method cannot serve.
func (m Method) Check(manifold geometry.Manifold, options Options) error {
	if (m.DifferentiatesExp || options.Prior.Kind == "mixture") && !geometry.HasJacobi(m.Space(manifold)) {
		return fault.Input("%s with these settings needs a manifold whose factors have constant curvature, which %s is not", m.Key, manifold.Name())
	}
	if m.Refuses != nil && m.Refuses(manifold, options) != "" {
		return fault.Input("%s cannot run on this %s: %s", m.Key, manifold.Name(), m.Refuses(manifold, options))
	}
	if m.NoFlow && options.Guidance.Scale != 1 {
		return fault.Input("guidance.scale needs the velocity u(x, t, t), which %s never trains; leave it at 1 for this method, with an [[override]]", m.Key)
	}
	return nil
}

// HasLikelihood tells whether the method's models have a density. A network that reads
// raw angles jumps where they wrap, and the integral of its divergence is then none.
func (m Method) HasLikelihood(manifold geometry.Manifold, settings network.Settings) bool {
	return m.Fit != nil || !m.Flat && !m.NoFlow && !readsAngles(manifold, settings)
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
	space := m.Space(manifold)
	shape := network.Architecture{Settings: settings, Inputs: space.Features(), Outputs: space.Ambient(), Labels: classes}
	if readsAngles(space, settings) {
		shape.Inputs = space.Ambient()
	}
	shape.Inputs += 2 * settings.Fourier
	return shape
}
