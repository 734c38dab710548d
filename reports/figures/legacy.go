package figures

import (
	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
)

// Build is Source.Build on the built-in manifolds.
func (r Recipe) Build(st *store.Store, s *summary.Summary) (*Figure, error) {
	return Source{Store: st, Manifolds: geometry.BuiltIn()}.Build(r, s)
}

// RunCurves is Source.RunCurves.
func RunCurves(st *store.Store, runs ...store.Run) (*Figure, error) {
	return Source{Store: st}.RunCurves(runs...)
}

// RunSamples is Source.RunSamples on the built-in manifolds.
func RunSamples(st *store.Store, runs ...store.Run) (*Figure, error) {
	return Source{Store: st, Manifolds: geometry.BuiltIn()}.RunSamples(runs...)
}
