// Package optimiser states AdamW and Muon in the operations of an Algebra, which
// the cpu and cuda engines carry out on their own memory.
package optimiser

import (
	"math"

	"github.com/rmfbench/rmfbench/methods/network"
)

// An Algebra is the arithmetic that an engine lends to the optimiser.
type Algebra interface {
	// Each does at most MostOperations in turn, on every number of a region.
	Each(Region, []Operation)

	// The others act on the matrices X, A and B.

	// Norm is the Frobenius norm.
	Norm(of network.Part) float64
	// Gram sets a matrix to xᵀ·x, and MatMul to x·y.
	Gram(to, x network.Part)
	MatMul(to, x, y network.Part)
}

// X, A and B are matrices of the hidden matrices' shape, for Muon to work in.
// Operations on the region of a hidden matrix may use them like any part.
const (
	X = network.SecondGradient + 1 + iota
	A
	B
	Parts // counts the engine's own parts and these
)

// A Region is some of the parameters. From zero up, it is that hidden matrix.
type Region int

// The other regions.
const (
	All  Region = -1
	Rest Region = -2 // all but the hidden matrices
)

// An Operation sets each number of a part from those of two others, x and y.
type Operation struct {
	Formula Formula
	To      network.Part
	A       float64
	X       network.Part
	B       float64
	Y       network.Part
}

// A Formula is what an Operation computes.
type Formula int

// The formulas.
const (
	Sum    Formula = iota // a·x + b·y
	Square                // a·x² + b·y
	Ratio                 // a·x/(√y + b)
	Zero                  // 0, even where x is NaN
)

// MostOperations bounds one call of Each.
const MostOperations = 12

// An Optimiser takes the steps of one engine.
type Optimiser struct {
	algebra Algebra
	network.Settings
	queue []Operation
}

// New returns the optimiser of an engine that holds such a network.
func New(algebra Algebra, settings network.Settings) *Optimiser {
	return &Optimiser{algebra: algebra, Settings: settings}
}

const (
	weights, averaged  = network.Weights, network.Averaged
	momentum, variance = network.Momentum, network.Variance
	// The first slot holds the mixed gradient, and then the change of the weights.
	first, second = network.FirstGradient, network.SecondGradient
)

// Step applies an update and clears the gradients. It leaves the second slot alone
// unless that is filled, and may so be other than zero.
func (o *Optimiser) Step(u network.Update, secondFilled bool) {
	if u.Optimiser != network.Muon {
		o.mix(u, secondFilled)
		o.adam(u, All)
		return
	}
	for matrix := range Region(o.Layers - 2) {
		o.mix(u, secondFilled)
		o.muon(u, matrix)
	}
	o.mix(u, secondFilled)
	o.adam(u, Rest)
}

// mix queues PCGrad's projection and the clipping. A slot that is left out is not read, as it may hold NaN.
func (o *Optimiser) mix(u network.Update, secondFilled bool) {
	if u.Mix[0] == 0 {
		o.add(Zero, first, 0, first, 0, first)
	}
	if secondFilled && u.Mix[1] != 0 {
		o.add(Sum, first, u.Mix[0], first, u.Mix[1], second)
	} else if u.Mix[0] != 1 {
		o.add(Sum, first, u.Mix[0], first, 0, first)
	}
	if secondFilled {
		o.add(Zero, second, 0, second, 0, second)
	}
}

// adam is AdamW (Loshchilov and Hutter, 2019), with the bias corrections folded into the rate and ε.
func (o *Optimiser) adam(u network.Update, region Region) {
	count := float64(u.Count)
	root := math.Sqrt(1 - math.Pow(network.Beta2, count))
	o.add(Sum, momentum, 1-network.Beta1, first, network.Beta1, momentum)
	o.add(Square, variance, 1-network.Beta2, first, network.Beta2, variance)
	o.add(Ratio, first, u.Rate*root/(1-math.Pow(network.Beta1, count)), momentum, network.Epsilon*root, variance)
	o.descend(u, region, 1, first)
}

// muon steps along the Nesterov momentum, whose singular values a Newton–Schulz iteration brings near 1.
func (o *Optimiser) muon(u network.Update, matrix Region) {
	o.add(Sum, momentum, 1-network.MuonBeta, first, network.MuonBeta, momentum)
	o.add(Sum, X, 1-network.MuonBeta, first, network.MuonBeta, momentum)
	o.run(matrix)
	o.add(Sum, X, 1/(o.algebra.Norm(X)+network.MuonEpsilon), X, 0, X)
	o.run(matrix)
	for range network.MuonRounds {
		o.algebra.Gram(A, X)
		o.algebra.Gram(B, A) // A², since A is symmetric
		o.add(Sum, B, network.MuonB, A, network.MuonC, B)
		o.run(matrix)
		o.algebra.MatMul(A, X, B)
		o.add(Sum, X, 1, A, network.MuonA, X)
		o.run(matrix)
	}
	o.descend(u, matrix, u.Rate*network.MuonScale*math.Sqrt(float64(o.Width)), X)
}

// descend subtracts rate·direction and the decay from the weights, and updates their average.
func (o *Optimiser) descend(u network.Update, region Region, rate float64, direction network.Part) {
	share := float64(float32(u.Average)) // so that the two shares add up to 1 in float32
	o.add(Sum, first, rate, direction, u.Rate*u.Decay, weights)
	o.add(Sum, weights, 1, weights, -1, first)
	o.add(Sum, averaged, 1-share, weights, share, averaged)
	o.add(Zero, first, 0, first, 0, first)
	o.run(region)
}

// add queues an operation, and run does those that are queued.
func (o *Optimiser) add(formula Formula, to network.Part, a float64, x network.Part, b float64, y network.Part) {
	o.queue = append(o.queue, Operation{formula, to, a, x, b, y})
}

func (o *Optimiser) run(region Region) {
	o.algebra.Each(region, o.queue)
	o.queue = o.queue[:0]
}
