package cpu

import "github.com/rmfbench/rmfbench/internal/kernel"

// A task is a range of strips of a stage or a map, or a range of parameters.
type task struct {
	stage    *stage
	dense    *dense
	from, to int
	shift    int // from a range's place in a part to its place in Muon's matrices
}

// A job does one task. It captures nothing, so that naming one allocates nothing.
type job func(*engine, *scratch, task)

// scratch is a thread's own memory. Each buffer holds a panel and one strip
// more, or a strip of any weights.
type scratch struct {
	in    [orders]kernel.Terms
	out   [orders][]float32
	spare []float32
}

func (e *engine) scratchSize() int {
	return max((kernel.PanelStrips+1)*e.block, max(e.arch.Width, e.arch.Outputs)+2*e.Lanes) * e.Lanes
}

func (e *engine) newScratch() *scratch {
	w, size := new(scratch), e.scratchSize()
	for order := range orders {
		for i := range e.phases[1][0].terms {
			grow(&w.in[order][i], size)
		}
		grow(&w.out[order], size)
	}
	grow(&w.spare, size)
	return w
}

// threadsFor is how many threads a pass over so many rows is worth, of those on offer.
func (e *engine) threadsFor(rows int) int {
	const least = 1 << 21 // multiplications a layer and thread, about 20 µs
	worth := rows * (e.size / e.arch.Layers) / least
	if worth < 2 || e.threads == nil {
		return 1
	}
	return max(1, min(worth, e.threads(), mostThreads))
}

// runPhase does a job on every panel of some stages.
func (e *engine) runPhase(phase []*stage, threads int, do job) {
	e.tasks = e.tasks[:0]
	for _, s := range phase {
		e.addPanels(s, s.width, threads)
	}
	e.run(threads, do)
}

// addPanels cuts so many columns into nearly equal panels, as many as keeps the threads level.
func (e *engine) addPanels(s *stage, columns, threads int) {
	strips := e.strips(columns)
	panels := min(strips, roundUp(roundUp(strips, kernel.PanelStrips)/kernel.PanelStrips, threads))
	for from := 0; from < strips; panels-- {
		to := from + roundUp(strips-from, panels)/panels
		e.tasks = append(e.tasks, task{stage: s, from: from, to: to})
		from = to
	}
}
