package cpu

import (
	"time"

	"github.com/rmfbench/rmfbench/internal/kernel"
)

// A task is a range of strips of a node or a map, or a range of parameters.
type task struct {
	node        *node
	dense       *dense
	from, to    int
	top, bottom int // the rows of a node
	shift       int // from a range's place in a part to its place in Muon's matrices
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

// threadsFor is how many threads are worth waking for so many multiplications, of those on offer.
func (e *engine) threadsFor(multiplications int) int {
	const least = 1 << 17 // vectors for each thread, about 20 µs
	worth := multiplications / e.Lanes / least
	if worth < 2 || e.threads == nil || time.Now().Before(e.pool.resume) {
		return 1
	}
	return max(1, min(worth, e.threads(), mostThreads))
}

// schedule chooses how threads share the current pass. By rows they meet once, not after
// each phase, and read none of each other's results, but each reads all the weights.
func (e *engine) schedule() {
	const leastRows, widest = 16, 256
	p := &e.pass
	p.threads = e.threadsFor(p.rows * e.size / e.arch.Layers)
	byRows := min(e.threadsFor(p.rows*e.size), p.rows/leastRows)
	if p.byRows = e.arch.Width <= widest && byRows > 1 && byRows >= p.threads; p.byRows {
		p.threads = byRows
	}
}

// runRows does a job on a nearly equal share of the rows for each thread.
func (e *engine) runRows(do job) {
	e.tasks = e.tasks[:0]
	units, threads := e.pass.padded/kernel.RowUnit, e.pass.threads
	for i := range threads {
		e.tasks = append(e.tasks, task{top: i * units / threads * kernel.RowUnit, bottom: (i + 1) * units / threads * kernel.RowUnit})
	}
	e.run(threads, do)
}

// alone does a job on a task's rows of every panel of a phase.
func (e *engine) alone(phase []*node, w *scratch, t task, do job) {
	for _, t.node = range phase {
		for t.from = 0; t.from < e.strips(t.node.width); t.from = t.to {
			t.to = min(t.from+kernel.PanelStrips, e.strips(t.node.width))
			do(e, w, t)
		}
	}
}

// runPanels does a job on all the rows of every panel of a phase.
func (e *engine) runPanels(phase []*node, do job) {
	e.tasks = e.tasks[:0]
	for _, s := range phase {
		e.addPanels(s, s.width, e.pass.threads)
	}
	e.run(e.pass.threads, do)
}

// addPanels cuts so many columns into nearly equal panels, as many as keeps the threads level.
func (e *engine) addPanels(s *node, columns, threads int) {
	strips := e.strips(columns)
	panels := min(strips, roundUp(roundUp(strips, kernel.PanelStrips)/kernel.PanelStrips, threads))
	for from := 0; from < strips; panels-- {
		to := from + roundUp(strips-from, panels)/panels
		e.tasks = append(e.tasks, task{node: s, from: from, to: to, bottom: e.pass.padded})
		from = to
	}
}

// A piece is a stretch of a task's numbers that lie side by side, counted from
// the start of its panel: the whole panel, or its rows of one strip.
type piece struct{ from, to, stride, end int }

func (e *engine) pieces(t task) piece {
	strip := e.pass.padded * e.Lanes
	panel := (t.to - t.from) * strip
	if t.bottom-t.top == e.pass.padded {
		return piece{0, panel, panel, panel}
	}
	return piece{t.top * e.Lanes, t.bottom * e.Lanes, strip, panel}
}

func (p *piece) more() bool { return p.from < p.end }
func (p *piece) next()      { p.from, p.to = p.from+p.stride, p.to+p.stride }
