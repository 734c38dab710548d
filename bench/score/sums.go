package score

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/rmfbench/rmfbench/internal/kernel/pairs"
)

// A crew is the cores that a computation may use, until its context ends. After
// that its methods return at once with meaningless numbers, so whoever hands a
// result on checks Err first.
type crew struct {
	context.Context
	threads func() int // nil means one
}

// alone is the crew for work inside a job.
func (c crew) alone() crew { return crew{Context: c.Context} }

// each runs the jobs 0 to n−1. It asks before each of its own how many cores it may use.
func (c crew) each(n int, job func(i int)) {
	var next, allowed, helpers atomic.Int64
	var group sync.WaitGroup
	take := func() bool {
		i := int(next.Add(1) - 1)
		if i >= n || c.Err() != nil {
			return false
		}
		job(i)
		return true
	}
	for working := true; working; working = take() {
		if c.threads != nil {
			allowed.Store(min(int64(c.threads()), int64(n)-next.Load()) - 1)
		}
		for helpers.Load() < allowed.Load() {
			helpers.Add(1)
			group.Go(func() {
				defer helpers.Add(-1)
				for helpers.Load() <= allowed.Load() && take() {
					continue
				}
			})
		}
	}
	group.Wait()
}

// sum adds the results of jobs in their order, whichever core ran them.
func (c crew) sum(n int, job func(i int) values) values {
	parts := make([]values, n)
	c.each(n, func(i int) { parts[i] = job(i) })
	return total(parts)
}

func total(parts []values) (sum values) {
	for _, part := range parts {
		sum = sum.plus(1, part)
	}
	return sum
}

func average(parts []values) values { return total(parts).times(1 / float64(len(parts))) }

// A workspace is what one core needs to sum a block of rows.
type workspace struct {
	tile [pairs.Rows * pairs.Columns]float32
	sums [len(values{})][pairs.Rows]float64
	rows []float32
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// blockSums writes, for each of at most pairs.Rows rows, the sum of the kernels over the columns.
func (s space) blockSums(ctx context.Context, dst []values, rows, columns cloud) {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	clear(w.sums[:])
	w.rows = pairs.Pack(w.rows, rows.packed, s.width)
	for from := 0; from < columns.n && ctx.Err() == nil; from += pairs.Columns {
		count := min(pairs.Columns, columns.n-from)
		tile, packed := w.tile[:count*pairs.Rows], columns.packed[from*s.width:]
		if s.width > 0 {
			s.squares(tile, w.rows, packed)
		} else {
			s.distances(tile, rows, columns.slice(from, from+count))
		}
		for k := range min(s.kernels, marginal) {
			pairs.Gauss(&w.sums[k], tile, s.scale(k)*s.unit*s.unit)
		}
		for angle := 0; s.kernels > marginal && angle < s.width; angle++ {
			pairs.Turns(tile, row(w.rows, angle, pairs.Rows), packed[angle:], s.width)
			pairs.Gauss(&w.sums[marginal], tile, s.unit*s.unit)
		}
	}
	for i := range dst {
		dst[i] = values{w.sums[coarse][i], w.sums[fine][i], w.sums[marginal][i] / float64(s.Ambient())}
	}
}

// distances fills a tile with squared distances on any manifold.
func (s space) distances(tile []float32, rows, columns cloud) {
	clear(tile)
	ambient := s.Ambient()
	for j := range columns.n {
		for i := range rows.n {
			d := s.Distance(row(rows.points, i, ambient), row(columns.points, j, ambient))
			tile[j*pairs.Rows+i] = float32(d * d)
		}
	}
}

func blocks(x cloud) int { return (x.n + pairs.Rows - 1) / pairs.Rows }

func block(x cloud, b int) (from, to int) { return b * pairs.Rows, min(x.n, (b+1)*pairs.Rows) }

// means returns, for each point of x, the mean of the kernels over y.
func (s space) means(c crew, x, y cloud) []values {
	means := make([]values, x.n)
	c.each(blocks(x), func(b int) {
		from, to := block(x, b)
		s.blockSums(c, means[from:to], x.slice(from, to), y)
		for i := from; i < to; i++ {
			means[i] = means[i].times(1 / float64(y.n))
		}
	})
	return means
}

// between is the mean of the kernels over all pairs from x and y.
func (s space) between(c crew, x, y cloud) values {
	return average(s.means(c, x, y))
}

// within is between(x, x), from half of the pairs.
func (s space) within(c crew, x cloud) values {
	return c.sum(blocks(x), func(b int) values {
		var own, later [pairs.Rows]values
		from, to := block(x, b)
		rows := x.slice(from, to)
		s.blockSums(c, own[:rows.n], rows, rows)
		s.blockSums(c, later[:rows.n], rows, x.slice(to, x.n))
		return total(own[:]).plus(2, total(later[:]))
	}).times(1 / (float64(x.n) * float64(x.n)))
}
