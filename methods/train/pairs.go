package train

import (
	"context"
	"slices"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/distances"
	"github.com/rmfbench/rmfbench/internal/parallel"
	"github.com/rmfbench/rmfbench/internal/stream"
	"github.com/rmfbench/rmfbench/methods/transport"
)

// A pool is noise that is paired with the training set by optimal transport.
type pool struct {
	noise   []float64
	partner []int // the training point of each
}

// poolSize grows with the rows that the job will draw, so that pairing stays a small
// part of its time. Where it can, it repeats the training set a whole number of times.
func poolSize(job Job, points int) int {
	const rowsPerPair, least, most = 32, 4096, 1 << 17
	size := min(max(job.Steps()*job.Settings.Batch/rowsPerPair, least), most)
	if job.miniature {
		size = 4 * points // enough for several blocks
	}
	if size < points {
		return size
	}
	return (size + points - 1) / points * points
}

// newPool pairs within each class, so that the noise says nothing of the label.
func newPool(ctx context.Context, job Job, b *batches, source geometry.Prior) *pool {
	m, rng := job.Method.Space(job.Manifold), stream.New(job.Seed, "pairing").Rand
	width := m.Ambient()
	order := rng.Perm(len(b.points) / width)
	classes := make([][]int, max(1, b.noLabel))
	for i := range poolSize(job, len(order)) {
		point, class := order[i%len(order)], 0
		if b.classes != nil {
			class = b.classes[point]
		}
		classes[class] = append(classes[class], point)
	}
	p, space := new(pool), distances.New(m, distances.Single, job.kernels())
	for _, points := range classes {
		noise := make([]float64, len(points)*width)
		for x := range slices.Chunk(noise, width) {
			source.Sample(x, rng)
		}
		for _, j := range transport.Pair(parallel.New(ctx, job.Threads), space, noise, distances.Gather(b.points, points, width), rng) {
			p.partner = append(p.partner, points[j])
		}
		p.noise = append(p.noise, noise...)
	}
	return p
}
