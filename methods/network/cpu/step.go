package cpu

import (
	"slices"

	"github.com/rmfbench/rmfbench/internal/kernel"
	"github.com/rmfbench/rmfbench/methods/network"
)

// chunk is how many parameters one task takes. It fixes the order of Products' sums.
const chunk = 1 << 14

// eachChunk runs a task on every chunk of the parameters.
func (e *engine) eachChunk(do job) {
	e.tasks = e.tasks[:0]
	for from := 0; from < e.size; from += chunk {
		e.tasks = append(e.tasks, task{from: from, to: min(from+chunk, e.size)})
	}
	e.run(e.threadsFor(e.block), do)
}

func (e *engine) Products() (total network.Products) {
	chunks := roundUp(e.size, chunk) / chunk
	e.sums = slices.Grow(e.sums[:0], chunks)[:chunks]
	e.eachChunk(func(e *engine, _ *scratch, t task) {
		dot := func(a, b network.Slot) float64 {
			if !e.filled[a] || !e.filled[b] {
				return 0
			}
			return e.Dot(e.parts[gradient(a)][t.from:t.to], e.parts[gradient(b)][t.from:t.to])
		}
		const first, second = network.First, network.Second
		e.sums[t.from/chunk] = network.Products{First: dot(first, first), Cross: dot(first, second), Second: dot(second, second)}
	})
	for _, sum := range e.sums {
		total.First += sum.First
		total.Cross += sum.Cross
		total.Second += sum.Second
	}
	return total
}

func (e *engine) Step(u network.Update) {
	for part := range network.SecondGradient {
		e.part(part)
	}
	// A slot that is left out must not reach the kernel, where 0·NaN would be NaN.
	for slot, mix := range u.Mix {
		if mix == 0 && e.filled[slot] {
			clear(e.parts[gradient(network.Slot(slot))])
			e.filled[slot] = false
		}
	}
	if !e.filled[network.Second] {
		u.Mix[network.Second] = 0
	}
	rate, epsilon := u.Corrected()
	e.rates = kernel.Rates{
		Mix: u.Mix, Beta1: network.Beta1, Beta2: network.Beta2,
		Rate: rate, Epsilon: epsilon, Decay: u.Rate * u.Decay, Average: u.Average,
	}
	e.eachChunk(func(e *engine, _ *scratch, t task) {
		of := func(p network.Part) []float32 { return e.parts[p][t.from:t.to] }
		first := of(network.FirstGradient)
		second := first
		if e.filled[network.Second] {
			second = of(network.SecondGradient)
		}
		e.Adam(of(network.Weights), of(network.Averaged), of(network.Momentum), of(network.Variance), first, second, &e.rates)
	})
	e.filled, e.packed, e.transposed = [2]bool{}, false, false
}
