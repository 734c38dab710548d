package cpu

import (
	"math"

	"github.com/rmfbench/rmfbench/internal/kernel"
	"github.com/rmfbench/rmfbench/methods/network"
)

// EmulatedHalf does bfloat16 in software, so that the engine's handling of it is tested on every processor.
func EmulatedHalf() network.Backend {
	set := kernel.Sets()[0]
	lanes, multiply := set.Lanes, set.Multiply
	// pair finds the two numbers that a word holds.
	pair := func(word int, paired bool) (low, high int) {
		if paired {
			return 2*word - word%lanes, 2*word - word%lanes + lanes
		}
		return 2 * word, 2*word + 1
	}
	set.Round = func(plain, paired, src []float32) {
		half := func(i int) uint32 {
			bits := math.Float32bits(src[i])
			return (bits + 0x7fff + bits>>16&1) >> 16
		}
		for form, dst := range [][]float32{plain, paired} {
			for word := range plain {
				low, high := pair(word, form == 1)
				dst[word] = math.Float32frombits(half(low) | half(high)<<16)
			}
		}
	}
	widen := func(m *kernel.Matrix, paired bool) {
		wide := make([]float32, 2*len(m.Data))
		for word, x := range m.Data {
			low, high := pair(word, paired)
			wide[low], wide[high] = math.Float32frombits(math.Float32bits(x)<<16), math.Float32frombits(math.Float32bits(x)&^0xffff)
		}
		m.Data = wide
	}
	set.Multiply = func(p kernel.Product) {
		if p.Half {
			widen(&p.A, p.Transposed)
			widen(&p.B, true)
			p.Half, p.Depth = false, p.Depth+p.Depth%2
		}
		multiply(p)
	}
	return network.Backend{Name: "emulated", New: func(a network.Architecture, o network.Options) (network.Engine, error) {
		return newEngine(a, set, true, o.Threads), nil
	}}
}
