package train

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/stream"
	"github.com/rmfbench/rmfbench/methods"
	"github.com/rmfbench/rmfbench/methods/prior"
)

// A timeDraw draws one row's times, with 0 ≤ r ≤ t < 1.
type timeDraw func(*rand.Rand) (r, t float64)

// timeDraws are the values of train.times.
var timeDraws = map[string]timeDraw{
	"pair": func(rng *rand.Rand) (float64, float64) { return sorted(rng.Float64(), rng.Float64()) },
	"paper": func(rng *rand.Rand) (float64, float64) {
		t := rng.Float64()
		return t * rng.Float64(), t
	},
	"logit-normal": func(rng *rand.Rand) (float64, float64) { return sorted(logitNormal(rng), logitNormal(rng)) },
}

func sorted(a, b float64) (float64, float64) { return min(a, b), max(a, b) }

func logitNormal(rng *rand.Rand) float64 { return 1 / (1 + math.Exp(0.4-rng.NormFloat64())) }

func equalTimes(rng *rand.Rand) (float64, float64) {
	t := rng.Float64()
	return t, t
}

func toData(rng *rand.Rand) (float64, float64) {
	const earliest = 0.005
	return 0, earliest + (1-earliest)*rng.Float64()
}

// batches draws training rows, with replacement. Each row takes all its random
// numbers before the next, so a batch is the same however it is cut into blocks.
type batches struct {
	rng     *stream.Stream
	points  []float64
	classes []int // of the points; nil for an unconditional network
	noLabel int
	drop    float64
	power   float64        // of the times
	labels  []int          // of the block in hand
	mixture *prior.Pairing // nil for the manifold's own prior
	paired  bool           // with the components of that mixture
	pool    *pool          // nil without transport
}

func newBatches(ctx context.Context, job Job, classes int) batches {
	b := batches{rng: stream.New(job.Seed, "batches"), points: job.Points, noLabel: classes, drop: job.Options.Guidance.Drop, power: job.Settings.TimePower}
	if classes > 0 {
		b.classes, b.labels = job.Labels, make([]int, job.Settings.Batch)
	}
	if job.Method.Flat {
		b.points = make([]float64, len(job.Points))
		for i, n := 0, job.Manifold.Ambient(); i < len(b.points); i += n {
			job.Manifold.Flatten(b.points[i:i+n], job.Points[i:i+n])
		}
	}
	if job.Options.Prior.Kind == "mixture" {
		b.mixture = prior.Fit(ctx, job.Method.Space(job.Manifold), b.points, job.Options.Prior.Components, stream.New(job.Seed, "prior").Rand)
		// Pairing would tie the noise to the label, but sampling draws the two apart.
		b.paired = job.Options.Prior.Pairing == "component" && classes == 0
	}
	if job.Options.Prior.Pairing == "transport" && ctx.Err() == nil {
		var source geometry.Prior = job.Method.Space(job.Manifold)
		if b.mixture != nil {
			source = b.mixture
		}
		b.pool = newPool(ctx, job, &b, source)
	}
	return b
}

// draw returns n rows, and gives the field their labels.
func (b *batches) draw(net *methods.Field, objective methods.Objective, n int, times timeDraw) methods.Batch {
	points, rng := net.Points(b.points), b.rng.Rand
	data, noise, r, t := net.Rows(n, points.Width), net.Rows(n, points.Width), net.Rows(n, 1), net.Rows(n, 1)
	count := points.Len()
	if b.pool != nil {
		count = len(b.pool.partner)
	}
	for i := range n {
		pick := rng.IntN(count)
		switch {
		case b.pool != nil:
			copy(noise.Row(i), b.pool.noise[pick*noise.Width:])
			pick = b.pool.partner[pick]
		case b.paired:
			b.mixture.Partner(noise.Row(i), pick, rng)
		case b.mixture != nil:
			b.mixture.Sample(noise.Row(i), rng)
		default:
			net.Manifold.Sample(noise.Row(i), rng)
		}
		copy(data.Row(i), points.Row(pick))
		r.Data[i], t.Data[i] = times(rng)
		if b.power > 1 {
			r.Data[i], t.Data[i] = math.Pow(r.Data[i], b.power), math.Pow(t.Data[i], b.power)
		}
		if b.classes != nil {
			b.labels[i] = b.classes[pick]
			if rng.Float64() < b.drop {
				b.labels[i] = b.noLabel
			}
		}
	}
	net.Labels = b.labels
	return objective.NewBatch(net.Space, data, noise, r, t)
}
