package sweep

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/store"
)

// progress prints a line for each run that ends. On a terminal it also keeps a
// bar for the sweep and one for each run in hand; elsewhere, a long silence gets a line.
type progress struct {
	lock     sync.Mutex
	out      io.Writer
	bars     *mpb.Progress // nil off a terminal
	whole    *mpb.Bar
	caption  atomic.Value // the whole bar's text
	running  map[*task]*mpb.Bar
	tally    map[store.Status]int
	ended    int
	total    int
	began    time.Time
	lastLine time.Time
	busy     error // about the last run found in another process
	// Work is counted in operations: that of the runs yet to begin, and of those that have ended.
	waitingWork, endedWork float64
}

const (
	barLength   = 1000
	longSilence = 30 * time.Second
)

func newProgress(out io.Writer, todo []*task) *progress {
	p := &progress{out: out, running: map[*task]*mpb.Bar{}, tally: map[store.Status]int{}, began: time.Now()}
	p.lastLine = p.began
	p.replace(nil, todo)
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		p.bars = mpb.New(mpb.WithOutput(out), mpb.WithWidth(30))
		p.out = p.bars
		p.caption.Store("")
		p.whole = p.addBar(barLength, len(todo)+1, func(decor.Statistics) string { return p.caption.Load().(string) })
	}
	return p
}

// replace takes some tasks that have not begun out of the count, and puts others in.
func (p *progress) replace(out, in []*task) {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.total += len(in) - len(out)
	for _, t := range in {
		p.waitingWork += t.training + t.scoring
	}
	for _, t := range out {
		p.waitingWork -= t.training + t.scoring
	}
}

func (p *progress) addBar(length, place int, caption decor.DecorFunc) *mpb.Bar {
	bar := p.bars.AddBar(0, mpb.BarPriority(place), mpb.AppendDecorators(decor.Any(caption)))
	bar.SetTotal(int64(length), false)
	return bar
}

func (p *progress) start(t *task) {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.running[t] = nil
	p.waitingWork -= t.training + t.scoring
	if p.bars != nil {
		p.running[t] = p.addBar(t.steps, 0, func(decor.Statistics) string { return t.name + ": " + t.doing() })
	}
}

func (t *task) doing() string {
	taken := int(t.taken.Load())
	switch {
	case t.steps == 0:
		return "running"
	case taken == t.steps:
		return "scoring"
	}
	return fmt.Sprintf("step %d of %d", taken, t.steps)
}

func (p *progress) waitsFor(busy error) {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.busy = busy
}

// waiting says what holds the sweep up, when nothing runs here.
func (p *progress) waiting() string {
	if len(p.running) > 0 || p.busy == nil {
		return ""
	}
	return fmt.Sprintf("waiting: %v", p.busy)
}

func (p *progress) doneElsewhere(t *task) {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.ended++
	p.waitingWork -= t.training + t.scoring
}

func (p *progress) finish(t *task, outcome store.Outcome, metrics map[string]float64) {
	p.lock.Lock()
	defer p.lock.Unlock()
	if bar := p.running[t]; bar != nil {
		bar.Abort(true)
	}
	delete(p.running, t)
	p.tally[outcome.Status]++
	if outcome.Status == store.Interrupted {
		return
	}
	p.ended++
	work, _ := t.work()
	p.endedWork += work
	result := fmt.Sprintf("%s: %s", outcome.Status, outcome.Error)
	if outcome.Status == store.Done {
		result = fmt.Sprintf("%s in %.1f s", t.headline(metrics), outcome.Seconds)
	}
	p.line(t.name + ": " + result)
}

// headline gives the leading metric beside its floor. A setting that has rivals shows
// its validation score, so that nobody is led to choose by the test set.
func (t *task) headline(metrics map[string]float64) string {
	split := metric.Test
	if t.competes || !slices.Contains(t.evaluations, oneStepTest) {
		split = metric.Val
	}
	lead := metric.Lead(metric.Leading(t.data.Paper), split, metrics)
	value, _ := lead.In(metrics)
	floor, _ := lead.Of(metric.Floor).In(metrics)
	return fmt.Sprintf("%s %.4f (floor %.4f)", lead, value, floor)
}

func (p *progress) say(text string) {
	p.lock.Lock()
	defer p.lock.Unlock()
	fmt.Fprintln(p.out, text)
}

func (p *progress) line(text string) {
	if _, left := p.estimate(); p.bars == nil && p.ended < p.total {
		text += left
	}
	fmt.Fprintf(p.out, "[%*d/%d] %s\n", len(strconv.Itoa(p.total)), p.ended, p.total, text)
	p.lastLine = time.Now()
}

// estimate returns the share of the work that is done, and the time left as a phrase.
func (p *progress) estimate() (share float64, left string) {
	done, work := p.endedWork, p.endedWork+p.waitingWork
	for t := range p.running {
		all, part := t.work()
		done, work = done+part, work+all
	}
	if done <= 0 {
		return 0, ""
	}
	share = min(1, done/work)
	return share, ", " + spoken(time.Since(p.began).Seconds()*(1-share)/share) + " left"
}

func (p *progress) refresh() {
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.bars != nil {
		share, left := p.estimate()
		p.caption.Store(fmt.Sprintf("%d of %d runs%s %s", p.ended, p.total, left, p.waiting()))
		p.whole.SetCurrent(int64(share * barLength))
		for t, bar := range p.running {
			bar.SetCurrent(t.taken.Load())
		}
	} else if time.Since(p.lastLine) > longSilence {
		var states []string
		for t := range p.running {
			states = append(states, t.name+": "+t.doing())
		}
		if states == nil {
			states = []string{p.waiting()}
		}
		p.line(strings.Join(states, "; "))
	}
}

// close removes the bars, sums up and returns the count of each outcome.
func (p *progress) close(out io.Writer) map[store.Status]int {
	if p.bars != nil {
		p.whole.Abort(true)
		p.bars.Wait()
	}
	var counts []string
	for _, status := range []store.Status{store.Done, store.Diverged, store.Failed, store.Interrupted} {
		if n := p.tally[status]; n > 0 || status == store.Done {
			counts = append(counts, fmt.Sprintf("%d %s", n, status))
		}
	}
	fmt.Fprintf(out, "%s in %s\n", strings.Join(counts, ", "), spoken(time.Since(p.began).Seconds()))
	return p.tally
}

// spoken gives a time in the largest unit that it holds twice.
func spoken(seconds float64) string {
	for _, unit := range []struct {
		name    string
		seconds float64
	}{{"years", 365.25 * 86400}, {"days", 86400}, {"hours", 3600}, {"min", 60}} {
		if seconds >= 2*unit.seconds {
			return fmt.Sprintf("%.1f %s", seconds/unit.seconds, unit.name)
		}
	}
	return fmt.Sprintf("%.0f s", seconds)
}
