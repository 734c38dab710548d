package experiments

import (
	"slices"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/methods"
)

// A Registry holds what an experiment file can name. A program of your own appends to BuiltIn's.
type Registry struct {
	Methods   methods.Registry
	Manifolds geometry.Registry
	Datasets  datasets.Registry
}

// BuiltIn returns the methods, manifolds and datasets that bench ships.
func BuiltIn() Registry { return Registry{methods.BuiltIn(), geometry.BuiltIn(), datasets.BuiltIn()} }

// settingKeys lists the shared settings, and each method's own.
func (registry Registry) settingKeys() []key {
	keys := slices.Clone(sharedKeys())
	for _, d := range registry.Methods {
		keys = append(keys, ownKeys(d)...)
	}
	return keys
}
