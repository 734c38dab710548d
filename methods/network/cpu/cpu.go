// Package cpu is the engine that runs on the vector kernels, in float32.
//
// The network is a list of phases, each a few nodes that do not depend on one
// another. A node's columns are cut into panels, and one task takes a panel
// through its products and its activation while it is in cache. Threads share out
// either rows or panels. Every number is summed in an order that neither cut
// changes, so any count of threads gives the same bits.
package cpu

import (
	"maps"
	"slices"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/kernel"
	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/network/optimiser"
)

// Backends returns "cpu", which takes the best instruction set here, and then
// one backend for each instruction set, whether or not this processor has it.
func Backends() []network.Backend {
	backends := []network.Backend{backend("cpu", "")}
	for _, set := range []string{kernel.AVX512, kernel.AVX2, kernel.NEON, kernel.Portable} {
		backends = append(backends, backend("cpu-"+set, set))
	}
	return backends
}

func backend(name, set string) network.Backend {
	return network.Backend{
		Name: name, Version: "1",
		Hardware: func(precision string) (string, error) {
			kernels, _, err := choose(set, precision)
			if err != nil {
				return "", err
			}
			return kernels.Name, nil
		},
		Memory: func(a network.Architecture) int64 { return memory(a, set) },
		New: func(a network.Architecture, o network.Options) (network.Engine, error) {
			kernels, half, err := choose(set, o.Precision)
			if err != nil {
				return nil, err
			}
			if err := a.SupportedBy(name, slices.Collect(maps.Keys(activations(kernels)))...); err != nil {
				return nil, err
			}
			return newEngine(a, kernels, half, o.Threads), nil
		},
	}
}

// choose finds a set of kernels by name, or the best one, and says whether the precision is bfloat16.
func choose(name, precision string) (kernels *kernel.Set, half bool, err error) {
	sets := kernel.Sets()
	i := slices.IndexFunc(sets, func(s *kernel.Set) bool { return name == "" || s.Name == name })
	if i < 0 {
		return nil, false, fault.Input("this processor lacks %s; use --engine cpu, which picks what it has", name)
	}
	switch precision {
	case "", "float32":
		return sets[i], false, nil
	case "bfloat16":
		if sets[i].Round == nil {
			return nil, false, fault.Input("bfloat16 needs AVX-512 with its BF16 extension, and this engine runs on %s without it; use the precision float32", sets[i].Name)
		}
		return sets[i], true, nil
	}
	return nil, false, fault.Unknown("precision", precision, []string{"float32", "bfloat16"})
}

// blockRows is small enough for a narrow network's whole pass to stay in the
// L2 cache, and large enough for a wide one to use each weight many times.
func blockRows(a network.Architecture) int {
	switch {
	case a.Width <= 128:
		return 64
	case a.Width <= 1024:
		return 256
	}
	return 512
}

// activations are those that the engine can apply. The output's needs no kernel.
func activations(k *kernels) map[network.Activation]*kernel.Activation {
	return map[network.Activation]*kernel.Activation{network.Identity: nil, network.SiLU: &k.SiLU, network.Gated: &k.Gated}
}

// The orders of a quantity: itself, and its derivative along the input's direction.
const (
	value = iota
	tangent
	orders
)

// kernels is embedded under a name that leaves Set to the Engine.
type kernels = kernel.Set

type engine struct {
	*kernels
	arch  network.Architecture
	block int

	input, output *node
	times         []*node // t and r, for the gates
	phases        [][]*node
	denses        []*dense
	matrices      []*dense // the hidden ones

	size   int // of a part, padding included
	parts  [optimiser.Parts][]float32
	filled [2]bool // which gradient slots may be other than zero
	// packed and transposed say that the weights' other layouts are up to date.
	packed, transposed bool

	pass, kept pass
	// extras are the constant 1, t, r and a zero for each row of the current pass, which carry the biases.
	extras [orders][][kernel.RowUnit]float32
	seeds  [orders][]float32 // the cotangents of the output
	slot   network.Slot
	sums   []network.Products // by chunk of the parameters
	algebra

	threads func() int
	pool    pool
	tasks   []task
}

// A pass describes one sweep through the network.
type pass struct {
	rows, padded  int
	first, orders int // it computes the orders from first on, short of orders
	keep          network.Keep
	threads       int
	byRows        bool // each thread takes its own rows through every node
}

func newEngine(a network.Architecture, kernels *kernel.Set, half bool, threads func() int) *engine {
	if kernels.Name == kernel.Portable && a.Width <= 16 {
		kernels = kernel.Narrow()
	}
	e := &engine{kernels: kernels, arch: a, block: blockRows(a), threads: threads}
	e.build(half)
	e.optimiser = optimiser.New(e, a.Settings)
	for order := range e.extras {
		e.extras[order] = make([][kernel.RowUnit]float32, e.block)
	}
	return e
}

func (e *engine) Block() int { return e.block }

func (e *engine) Err() error { return nil }

func (e *engine) Close() { e.pool.close() }
