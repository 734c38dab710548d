package main

import (
	"runtime"
	"sync"
	"time"
)

// A probe is a loop of independent multiply-adds on registers.
type probe struct {
	loop func(turns int)
	flop float64 // in one turn
}

// arithmetic names the instructions whose peak bounds an engine.
func arithmetic(engine, precision string) string {
	if engine == "cpu-avx2" {
		return "avx2"
	}
	return precision
}

// peak is the best GFLOP/s that all allowed CPUs reach at once, or zero if this
// machine has no probe of that name.
func peak(name string) (gflops float64) {
	const turns, repeats = 1 << 21, 30
	p, ok := probes()[name]
	if !ok {
		return 0
	}
	cpus := runtime.GOMAXPROCS(0)
	for range repeats {
		var group sync.WaitGroup
		start := time.Now()
		for range cpus {
			group.Go(func() { p.loop(turns) })
		}
		group.Wait()
		gflops = max(gflops, float64(cpus)*turns*p.flop/float64(time.Since(start).Nanoseconds()))
	}
	return gflops
}
