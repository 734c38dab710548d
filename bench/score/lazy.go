package score

import (
	"context"
	"sync"
)

// A lazy value is computed when first asked for. Unlike sync.OnceValue it forgets
// a computation that was cancelled, and those who wait for it can be cancelled too.
type lazy[T any] struct {
	start sync.Once
	turn  chan struct{}
	known bool
	value T
}

// get returns the value. Once ctx has ended, compute must be quick, and the value
// need only have the right shape.
func (l *lazy[T]) get(ctx context.Context, compute func() T) T {
	l.start.Do(func() { l.turn = make(chan struct{}, 1) })
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return compute()
	}
	if !l.known {
		l.value = compute()
		l.known = ctx.Err() == nil
	}
	return l.value
}
