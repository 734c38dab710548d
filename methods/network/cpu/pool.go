package cpu

import (
	"runtime"
	"sync/atomic"
)

// spins is how often a thread looks for news before it sleeps, about 0.2 ms:
// waking takes as long as a whole phase of a middling network.
const spins = 2000

// A pool shares an engine's tasks between its caller and some helper goroutines.
type pool struct {
	own     *scratch
	helpers []chan struct{} // each wakes one
	done    chan struct{}
	do      job

	wanted atomic.Int64 // helpers that may take tasks
	// unclaimed counts down as tasks are taken. Storing it publishes do and the tasks.
	unclaimed, unfinished atomic.Int64
}

// run does the engine's tasks, in any order, and returns when all are done.
func (e *engine) run(threads int, do job) {
	p := &e.pool
	if p.own == nil {
		p.own, p.done = e.newScratch(), make(chan struct{}, 1)
	}
	helpers := min(threads, len(e.tasks)) - 1
	if helpers <= 0 {
		for _, t := range e.tasks {
			do(e, p.own, t)
		}
		return
	}
	for len(p.helpers) < helpers {
		wake := make(chan struct{}, 1)
		go e.help(len(p.helpers), wake, e.newScratch())
		p.helpers = append(p.helpers, wake)
	}

	p.do = do
	p.wanted.Store(int64(threads - 1))
	p.unfinished.Store(int64(len(e.tasks)))
	p.unclaimed.Store(int64(len(e.tasks)))
	for _, wake := range p.helpers[:helpers] {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
	for e.work(p.own) {
	}
	for i := 0; i < spins && len(p.done) == 0; i++ {
		runtime.Gosched()
	}
	<-p.done
}

// work does one task, and reports whether there was any.
func (e *engine) work(w *scratch) bool {
	p := &e.pool
	if p.unclaimed.Load() <= 0 {
		return false
	}
	left := int(p.unclaimed.Add(-1))
	if left < 0 {
		return false
	}
	p.do(e, w, e.tasks[len(e.tasks)-1-left])
	if p.unfinished.Add(-1) == 0 {
		p.done <- struct{}{}
	}
	return true
}

func (e *engine) help(rank int, wake <-chan struct{}, w *scratch) {
	for range wake {
		for idle := 0; idle < spins && int64(rank) < e.pool.wanted.Load(); idle++ {
			if e.work(w) {
				idle = 0
			} else {
				runtime.Gosched()
			}
		}
	}
}

func (p *pool) close() {
	p.wanted.Store(0)
	for _, wake := range p.helpers {
		close(wake)
	}
	p.helpers = nil
}
