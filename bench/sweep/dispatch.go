package sweep

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/rmfbench/rmfbench/store"
)

// A dispatcher starts runs in the plan's order as cores fall free.
type dispatcher struct {
	*Sweep
	store     *store.Store
	shown     *progress
	waiting   []*task
	unsettled map[*task]bool // waiting or running here
	room                     // that is free
	ended     chan ending
}

type ending struct {
	*task
	err error // of the store; a run's own failure is its outcome
}

// dispatch returns once every run has an outcome, here or in another process. If
// ctx ends or the store fails, it stops the runs in hand, which save themselves.
func (s *Sweep) dispatch(ctx context.Context, st *store.Store, todo []*task, free room, shown *progress) error {
	const pollOthers = 200 * time.Millisecond
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	d := dispatcher{Sweep: s, store: st, shown: shown, waiting: todo, room: free, unsettled: map[*task]bool{}, ended: make(chan ending)}
	for _, t := range todo {
		d.unsettled[t] = true
	}
	for idle := d.jobs; ; {
		if ctx.Err() == nil {
			if err := d.startSome(ctx); err != nil {
				stop(err)
			}
		}
		if d.jobs == idle && (len(d.waiting) == 0 || ctx.Err() != nil) {
			return context.Cause(ctx)
		}
		select {
		case end := <-d.ended:
			d.cores, d.jobs = d.cores+end.threads, d.jobs+1
			delete(d.unsettled, end.task)
			if end.err != nil {
				stop(end.err)
			}
		case <-time.After(pollOthers):
			shown.refresh()
		}
	}
}

// startSome passes over runs that wait for their teacher or belong to another
// process, and stops at the first for which there is no room.
func (d *dispatcher) startSome(ctx context.Context) error {
	var passed []*task
	rest := d.waiting
	defer func() { d.waiting = append(passed, rest...) }()
	for ; len(rest) > 0 && d.jobs > 0 && rest[0].threads <= d.cores && ctx.Err() == nil; rest = rest[1:] {
		t := rest[0]
		if d.unsettled[t.teacher] {
			passed = append(passed, t)
			continue
		}
		claim, err := d.claim(t)
		switch {
		case errors.Is(err, store.ErrBusy), errors.Is(err, store.ErrNotFound): // or removed just now
			passed = append(passed, t)
			d.shown.waitsFor(err)
		case errors.Is(err, store.ErrFinished):
			delete(d.unsettled, t)
			d.shown.doneElsewhere(t)
		case err != nil:
			return err
		default:
			d.cores, d.jobs = d.cores-t.threads, d.jobs-1
			go func() { d.ended <- ending{t, execute(ctx, d.store, claim, t, d.shown)} }()
		}
	}
	return nil
}

// claim takes a run that lacks its model, or a finished one that lacks an evaluation.
func (d *dispatcher) claim(t *task) (*store.Claim, error) {
	claim, err := d.store.Claim(t.Identity, d.provenance(t), d.Record.Experiment)
	if !errors.Is(err, store.ErrFinished) {
		return claim, err
	}
	runs, err := d.store.LookupAt([]string{t.Key}, t.Scorer)
	if err != nil || t.complete(runs[t.Key]) {
		return nil, cmp.Or(err, store.ErrFinished)
	}
	return d.store.Reopen(t.Key)
}
