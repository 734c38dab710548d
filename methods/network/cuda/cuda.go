// Package cuda is the engine that runs on NVIDIA GPUs. cuBLASLt does the matrix
// products, and the kernels of kernels.cu, compiled when first needed, all the rest.
// Only the inputs, the outputs and their cotangents cross to the device in a step.
package cuda

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/network/cpu"
	"github.com/rmfbench/rmfbench/methods/network/cuda/nvidia"
	"github.com/rmfbench/rmfbench/methods/network/verify"
)

// Backends returns "cuda", which trains float32 networks with TF32 products, and
// "cuda-strict", which does not. Neither touches a library until it is used.
func Backends() []network.Backend {
	return []network.Backend{variant{tf32: true}.backend("cuda"), variant{}.backend("cuda-strict")}
}

type variant struct{ tf32 bool }

func (v variant) backend(name string) network.Backend {
	return network.Backend{Name: name, Version: "1", TF32: v.tf32, Hardware: v.hardware, Memory: memory, RunsAtOnce: v.runsAtOnce, New: v.newEngine}
}

// memory counts the pinned inputs, outputs and seeds, and the copies that Get and Set
// make, of which the collector may leave a few. The card's own memory is for runsAtOnce.
func memory(a network.Architecture) int64 {
	const float32Bytes, copies = 4, 4
	e := plan(a, nvidia.Float32, false)
	return float32Bytes * int64(e.inputWords(e.block, 2)+3*2*e.block*e.output.width+2*3*folds+copies*e.size)
}

// A card is a GPU, with what this process does on it.
type card struct {
	*nvidia.Device
	checked           [nvidia.BFloat16 + 1]func() error // once for each arithmetic
	training, scoring int                               // open engines, guarded by placing
}

var placing sync.Mutex

// cards are the GPUs of the same model as the first, so that a run's numbers do not depend on where it lands.
var cards = sync.OnceValues(func() (all []*card, err error) {
	devices, err := nvidia.Devices(source)
	for _, device := range devices {
		if device.Name != devices[0].Name {
			continue
		}
		c := &card{Device: device}
		for i := range c.checked {
			c.checked[i] = sync.OnceValue(func() error { return c.selfCheck(nvidia.Arithmetic(i)) })
		}
		all = append(all, c)
	}
	return all, err
})

// choose finds the cards, and what a precision means on them.
func (v variant) choose(precision string, scoring bool) ([]*card, nvidia.Arithmetic, error) {
	const ampere = 80 // the first to have TF32 and bfloat16
	precisions := []string{"float32", "bfloat16"}
	if !slices.Contains(precisions, cmp.Or(precision, "float32")) {
		return nil, 0, fault.Unknown("precision", precision, precisions)
	}
	all, err := cards()
	switch {
	case err != nil:
		return nil, 0, err
	case precision == "bfloat16" && all[0].Capability < ampere:
		return nil, 0, fault.Input("bfloat16 needs a GPU of compute capability 8.0 or later, which %s is not; use the precision float32", all[0].Name)
	case precision == "bfloat16":
		return all, nvidia.BFloat16, nil
	case v.tf32 && !scoring && all[0].Capability >= ampere:
		return all, nvidia.TF32, nil
	}
	return all, nvidia.Float32, nil
}

func (v variant) hardware(precision string) (string, error) {
	all, arithmetic, err := v.choose(precision, false)
	if err != nil {
		return "", err
	}
	if arithmetic == nvidia.TF32 {
		return all[0].Name + " with TF32", nil
	}
	return all[0].Name, nil
}

// selfCheck holds small networks on the card against the cpu engine.
func (c *card) selfCheck(arithmetic nvidia.Arithmetic) error {
	unchecked := network.Backend{TF32: arithmetic == nvidia.TF32, New: func(a network.Architecture, _ network.Options) (network.Engine, error) {
		return c.open(a, arithmetic, false)
	}}
	precision := "float32"
	if arithmetic == nvidia.BFloat16 {
		precision = "bfloat16"
	}
	err := verify.Quick(unchecked, cpu.Backends()[0], precision)
	if err == nil || fault.IsInput(err) {
		return err
	}
	return fmt.Errorf("GPU %d (%s) fails its check against the cpu engine in %v, so it is not used: %w", c.Ordinal, c.Name, arithmetic, err)
}

func (c *card) open(a network.Architecture, arithmetic nvidia.Arithmetic, scoring bool) (*engine, error) {
	e := plan(a, arithmetic, scoring)
	err := e.open(c.Device)
	if errors.Is(err, nvidia.ErrMemory) {
		free, _ := c.Free() // zero, if it cannot even say
		err = c.tooSmall(a, plan(a, arithmetic, scoring).bytes(), free)
	}
	return e, err
}

func (c *card) tooSmall(a network.Architecture, need, free int64) error {
	return fault.Input("a %s network of %d×%d needs %d MiB, and GPU %d (%s) has %d MiB free; lower network.width or network.layers, or choose other GPUs with CUDA_VISIBLE_DEVICES",
		a.Kind, a.Layers, a.Width, need>>20, c.Ordinal, c.Name, free>>20)
}

// runsAtOnce gives a large network a card to itself. A small one leaves the card idle
// while the host does its geometry, so several share it.
func (v variant) runsAtOnce(a network.Architecture, precision string, engines int) (runs int, err error) {
	const large, mostRuns = 1 << 22, 8
	const headroom = 256 << 20 // for cuBLASLt's code, graphs, and the driver's rounding
	all, arithmetic, err := v.choose(precision, false)
	if err != nil {
		return 0, err
	}
	each := int64(mostRuns)
	if a.Size() > large {
		each = 1
	}
	need := int64(engines)*plan(a, arithmetic, false).bytes() + plan(a, nvidia.Float32, true).bytes() + headroom
	for _, c := range all {
		free, err := c.Free()
		if err != nil {
			return 0, err
		}
		if free < need {
			return 0, c.tooSmall(a, need, free)
		}
		if err := cmp.Or(c.checked[arithmetic](), c.checked[nvidia.Float32]()); err != nil {
			return 0, err
		}
		each = min(each, free/need)
	}
	return int(each) * len(all), nil
}

func (v variant) newEngine(a network.Architecture, o network.Options) (network.Engine, error) {
	if err := a.SupportedBy("cuda", activations...); err != nil {
		return nil, err
	}
	all, arithmetic, err := v.choose(o.Precision, o.Scoring)
	if err != nil {
		return nil, err
	}
	c, release := place(all, o.Scoring)
	var e *engine
	if err = c.checked[arithmetic](); err == nil {
		e, err = c.open(a, arithmetic, o.Scoring)
	}
	if err != nil {
		release()
		return nil, err
	}
	e.release = release
	return e, nil
}

// place takes the card with the fewest engines of the same kind. Those that score
// are counted apart: they are soon gone, and must not push two long runs together.
func place(all []*card, scoring bool) (chosen *card, release func()) {
	count := func(c *card) *int {
		if scoring {
			return &c.scoring
		}
		return &c.training
	}
	placing.Lock()
	defer placing.Unlock()
	chosen = slices.MinFunc(all, func(x, y *card) int {
		return cmp.Or(*count(x)-*count(y), x.training+x.scoring-y.training-y.scoring)
	})
	*count(chosen)++
	return chosen, func() {
		placing.Lock()
		defer placing.Unlock()
		*count(chosen)--
	}
}
