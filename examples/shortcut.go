// Package examples shows a new method and a new manifold, each as one file.
// Neither is built into bench; docs/own-method.md says how to add one.
package examples

import "github.com/rmfbench/rmfbench/methods"

// Shortcut is a shortcut model (Frans et al., "One Step Diffusion via Shortcut
// Models") on a manifold: one jump should match two of half its length. With
// m = (r + t)/2, it regresses u on the mean of u(x, m, t) and of u(y, r, m)
// transported back to x, where y is the end of the first half.
var Shortcut = methods.Method{Key: "shortcut", Label: "Shortcut", Objective: methods.Objective{Loss: shortcutLoss}}

func shortcutLoss(net *methods.Field, b methods.Batch) methods.Terms {
	middle := b.R.Mix(0.5, b.T, 0.5)
	first := net.At(b.X, middle, b.T)
	y, arrival := net.Travel(b.X, first, b.Gap.Scale(-0.5))
	_, second := net.Carry(y, arrival.Times(b.Gap.Scale(0.5)), net.At(y, b.R, middle))
	return net.Regress(net.Value(b.X, b.R, b.T), first.Mix(0.5, second, 0.5))
}
