package parallel

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func TestEveryJobRunsOnce(t *testing.T) {
	var calls atomic.Int64
	runs := make([]int, 1000)
	New(t.Context(), func() int { return int(calls.Add(1)%5) + 1 }).Each(len(runs), func(i int) { runs[i]++ })
	if slices.Min(runs) != 1 || slices.Max(runs) != 1 {
		t.Errorf("jobs ran from %d to %d times", slices.Min(runs), slices.Max(runs))
	}
}

func TestJobsEndWithTheContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	ran := 0
	New(ctx, nil).Each(10, func(int) { ran++; cancel() })
	if ran != 1 {
		t.Errorf("%d jobs ran", ran)
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.HasPrefix(cause, "broken") {
			t.Errorf("recovered %q", cause)
		}
	}()
	var both sync.WaitGroup // so that one job is on another goroutine
	both.Add(2)
	New(t.Context(), func() int { return 2 }).Each(2, func(int) { both.Done(); both.Wait(); panic("broken") })
}
