package sweep

import (
	"cmp"
	"fmt"
	"runtime"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/machine"
	"github.com/rmfbench/rmfbench/methods/train"
)

// room is how much may go on at once.
type room struct{ cores, jobs int }

// provision refuses runs that this machine cannot hold, and shares it among the others.
// A run takes a core for each GFLOP of its step, so small networks run side by side and
// large ones alone; cores that the plan would leave idle are added. On a GPU a run needs
// one core, and the cards set the limit.
func (s *Sweep) provision(todo []*task) (r room, err error) {
	r.cores = runtime.GOMAXPROCS(0)
	r.jobs = max(1, min(cmp.Or(s.options.Jobs, r.cores), len(todo)))
	var largest *task
	var most int64
	for _, t := range todo {
		if t.program != nil || t.job.Engines() == 0 {
			continue
		}
		fit, precision := r.jobs, t.job.Settings.Precision
		if t.hardware, err = s.backend.Hardware(precision); err == nil && s.backend.RunsAtOnce != nil {
			fit, err = s.backend.RunsAtOnce(t.job.Architecture(), precision, t.job.Engines())
		}
		if err != nil {
			return r, err
		}
		if r.jobs = min(r.jobs, fit); t.job.Memory() > most {
			largest, most = t, t.job.Memory()
		}
	}
	if largest != nil {
		fit, err := JobsInMemory(largest.job)
		if err != nil {
			return r, fmt.Errorf("%s: %w", largest.name, err)
		}
		r.jobs = int(min(int64(r.jobs), fit))
	}
	for _, t := range todo {
		t.threads = max(1, r.cores/r.jobs)
		if s.options.Jobs == 0 && s.backend.RunsAtOnce == nil {
			t.threads = max(t.threads, min(r.cores, int(t.stepFLOPs/1e9)))
		}
	}
	r.cores = max(r.cores, r.jobs)
	return r, nil
}

// JobsInMemory says how many such jobs this process has the memory for, and refuses if that is none.
func JobsInMemory(job train.Job) (int64, error) {
	free, limit := machine.Memory()
	need := job.Memory() * 3 / 2 // garbage waits for the collector
	if need > free {
		return 0, fault.Input("a network of %d layers of width %d needs about %.1f GB, and only %.1f GB are left under %s; make it smaller",
			job.Network.Layers, job.Network.Width, float64(need)/1e9, float64(free)/1e9, limit)
	}
	return free / max(need, 1), nil
}
