package cpu

import (
	"sync/atomic"
	"time"

	"golang.org/x/sys/cpu"
)

// patience is how long a thread looks for news before it sleeps. Waking takes as long as a whole
// phase of a middling network, and yielding meanwhile could move it to another core.
const patience = 2 * time.Millisecond

const mostThreads = 128

// A pool shares an engine's tasks between its caller and some helper goroutines.
// They are dealt out in turn, so that a thread meets the same panels each time
// and finds them in its own cache. One that runs out takes from the others.
type pool struct {
	own     *scratch
	helpers []chan struct{} // each wakes one
	done    chan struct{}
	do      job

	credit time.Duration // roughly what the helpers have lately saved
	resume time.Time     // before which they are left alone

	threads, unfinished atomic.Int64
	// Queue i counts down as tasks i, i + threads, … are taken. Storing the count publishes them.
	queues [mostThreads]struct {
		unclaimed atomic.Int64
		_         cpu.CacheLinePad
	}
}

// run does the engine's tasks, in any order, and returns when all are done.
func (e *engine) run(threads int, do job) {
	p := &e.pool
	if p.own == nil {
		p.own, p.done = e.newScratch(), make(chan struct{}, 1)
	}
	if threads == 1 || len(e.tasks) <= 1 {
		for _, t := range e.tasks {
			do(e, p.own, t)
		}
		return
	}
	for len(p.helpers) < threads-1 {
		wake := make(chan struct{}, 1)
		go e.help(len(p.helpers)+1, wake, e.newScratch())
		p.helpers = append(p.helpers, wake)
	}

	p.do = do
	p.threads.Store(int64(threads))
	p.unfinished.Store(int64(len(e.tasks)))
	for i := range threads {
		p.queues[i].unclaimed.Store(int64(e.dealt(i, threads)))
	}
	for _, wake := range p.helpers[:min(threads, len(e.tasks))-1] {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
	began, own := time.Now(), 0
	for e.work(0, p.own) {
		own++
	}
	idle := time.Now()
	for len(p.done) == 0 && time.Since(idle) < patience {
	}
	<-p.done
	p.account(own < len(e.tasks), idle.Sub(began), time.Since(idle))
}

// account rests the helpers when they cost more than they save. On a busy machine they
// come too late, or lose their core within a task and keep the caller waiting for milliseconds.
func (p *pool) account(helped bool, worked, waited time.Duration) {
	const mostCredit, mostDebt, restFactor = 20 * time.Millisecond, 2 * time.Millisecond, 30
	saved := min(worked, time.Millisecond) // any longer may mean that the caller lost its core
	if !helped {
		saved = -150 * time.Microsecond // for waking them
	}
	if p.credit = min(p.credit+saved-max(0, waited-worked), mostCredit); p.credit < -mostDebt {
		p.resume, p.credit = time.Now().Add(min(-restFactor*p.credit, time.Second)), 0
	}
}

// dealt counts the tasks of a queue.
func (e *engine) dealt(queue, threads int) int { return (len(e.tasks) - queue + threads - 1) / threads }

// work does one task, and reports whether there was any.
func (e *engine) work(rank int, w *scratch) bool {
	p := &e.pool
	queues := int(p.threads.Load())
	for i := range queues {
		queue := (rank + i) % queues
		unclaimed := &p.queues[queue].unclaimed
		if unclaimed.Load() <= 0 {
			continue
		}
		left := int(unclaimed.Add(-1))
		if left < 0 {
			continue
		}
		threads := int(p.threads.Load()) // a new run may have begun before the claim
		p.do(e, w, e.tasks[queue+(e.dealt(queue, threads)-1-left)*threads])
		if p.unfinished.Add(-1) == 0 {
			p.done <- struct{}{}
		}
		return true
	}
	return false
}

func (e *engine) help(rank int, wake <-chan struct{}, w *scratch) {
	for range wake {
		for idle := time.Now(); time.Since(idle) < patience && int64(rank) < e.pool.threads.Load(); {
			if e.work(rank, w) {
				idle = time.Now()
			}
		}
	}
}

func (p *pool) close() {
	p.threads.Store(0)
	for _, wake := range p.helpers {
		close(wake)
	}
	p.helpers = nil
}
