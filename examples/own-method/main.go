// Command own-method is bench with one more method.
package main

import (
	"math"

	"github.com/rmfbench/rmfbench/bench/cli"
	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/methods"
)

func main() {
	registry := experiments.BuiltIn()
	registry.Methods = append(registry.Methods, Shortcut{})
	cli.Main(registry)
}

// Shortcut is a shortcut model (Frans et al., "One Step Diffusion via Shortcut Models")
// on a manifold. Its fields are the [shortcut] table of an experiment file.
type Shortcut struct {
	Huber float64 `toml:"huber" default:"10" above:"0" help:"The error past which the loss at r = t grows only linearly."`
}

// Method returns the shortcut model with these options.
func (o Shortcut) Method() methods.Method {
	return methods.Method{Key: "shortcut", Label: "Shortcut", Objective: methods.Objective{Loss: twoHalves, EqualLoss: o.pseudoHuber}}
}

// twoHalves asks one jump to match two of half its length. With m = (r + t)/2, it regresses
// u on the mean of u(x, m, t) and of u(y, r, m) transported back from the first half's end y.
func twoHalves(net *methods.Field, b methods.Batch) methods.Terms {
	middle := b.R.Mix(0.5, b.T, 0.5)
	first := net.At(b.X, middle, b.T)
	y, arrival := net.Travel(b.X, first, b.Gap.Scale(-0.5))
	_, second := net.Transport(y, arrival.Times(b.Gap.Scale(0.5)), net.At(y, b.R, middle))
	return net.Regress(net.Value(b.X, b.R, b.T), first.Mix(0.5, second, 0.5))
}

// pseudoHuber is flow matching by 2c²·(√(1 + ‖e‖²/c²) − 1) in place of ‖e‖², with e = u − v.
func (o Shortcut) pseudoHuber(net *methods.Field, b methods.Batch) methods.Terms {
	e, c2 := net.Value(b.X, b.T, b.T).Minus(b.V), o.Huber*o.Huber
	root := net.Inner(b.X, e, e).Map(func(square float64) float64 { return math.Sqrt(1 + square/c2) })
	return methods.Terms{
		Loss: root.Map(func(r float64) float64 { return 2 * c2 * (r - 1) }),
		ByU:  e.Times(root.Map(func(r float64) float64 { return 2 / r })),
	}
}
