// Package engines is the table of the values of --engine.
package engines

import (
	"slices"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/network/cpu"
	"github.com/rmfbench/rmfbench/methods/network/cuda"
	"github.com/rmfbench/rmfbench/methods/network/graph"
)

// All lists the backends, the default first, whether or not this machine can run them.
func All() []network.Backend {
	return slices.Concat(cpu.Backends(), cuda.Backends(), []network.Backend{graph.Backend()})
}

// Find returns the backend of that name. The empty name is the default's.
func Find(name string) (network.Backend, error) {
	var names []string
	for _, backend := range All() {
		if name == "" || backend.Name == name {
			return backend, nil
		}
		names = append(names, backend.Name)
	}
	return network.Backend{}, fault.Unknown("engine", name, names)
}
