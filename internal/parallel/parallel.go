// Package parallel spreads numbered jobs over a number of cores that may change as they run.
package parallel

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Workers are the cores that a computation may use until its context ends. After
// that jobs are skipped, so whoever hands a result on checks Err first.
type Workers struct {
	context.Context
	threads func() int
}

// New returns as many workers as threads allows at each moment; nil means one.
func New(ctx context.Context, threads func() int) Workers { return Workers{ctx, threads} }

// One is the single worker for work inside a job.
func (w Workers) One() Workers { return Workers{Context: w.Context} }

// Each runs the jobs 0 to n−1. If one panics, no more are started, and the panic
// goes on in the caller's goroutine once the others have ended.
func (w Workers) Each(n int, job func(i int)) {
	var next, allowed, extra atomic.Int64
	var panicked atomic.Value
	var group sync.WaitGroup
	take := func() bool {
		defer func() {
			if cause := recover(); cause != nil {
				panicked.CompareAndSwap(nil, fmt.Sprintf("%v\n%s", cause, debug.Stack()))
			}
		}()
		i := int(next.Add(1) - 1)
		if i >= n || w.Err() != nil || panicked.Load() != nil {
			return false
		}
		job(i)
		return true
	}
	for working := true; working; working = take() {
		if w.threads != nil {
			allowed.Store(min(int64(w.threads()), int64(n)-next.Load()) - 1)
		}
		for extra.Load() < allowed.Load() {
			extra.Add(1)
			group.Go(func() {
				defer extra.Add(-1)
				for extra.Load() <= allowed.Load() && take() {
					continue
				}
			})
		}
	}
	group.Wait()
	if cause := panicked.Load(); cause != nil {
		panic(cause)
	}
}
