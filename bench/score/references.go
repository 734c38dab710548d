package score

import (
	"context"
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/internal/parallel"
	"github.com/rmfbench/rmfbench/internal/stream"
)

// floorSets times the protocol's sets of samples give the floors of the scale-free metrics.
const floorSets = 2

// ReferencesOn returns the floor, noise and centre of the metrics of samples. They
// depend on the training points and on that split's points alone.
func (j *Judge) ReferencesOn(ctx context.Context, split metric.Split, threads func() int) (map[string]float64, error) {
	w, h := parallel.New(ctx, threads), j.held[split]()
	references := h.references.get(ctx, func() map[string]float64 {
		references := map[string]float64{}
		put := func(m metric.Metric, of metric.Reference, value float64) {
			references[m.On(split).Of(of).String()] = value
		}
		for _, measure := range []func(parallel.Workers, *heldOut, recorder){j.fixedReferences, j.scaledReferences, j.shareReferences} {
			if ctx.Err() == nil {
				measure(w, h, put)
			}
		}
		return references
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return maps.Clone(references), nil
}

// UseReferences spares the judge from computing what ReferencesOn gave for the same
// split and Version.
func (j *Judge) UseReferences(split metric.Split, references map[string]float64) {
	j.held[split]().references.get(context.Background(), func() map[string]float64 { return maps.Clone(references) })
}

type recorder func(m metric.Metric, of metric.Reference, value float64)

// floorPoints is the most training points whose pairs the floor sums. It takes all of the
// paper's data, and of a file that is split as in the paper, up to a bound.
func (j *Judge) floorPoints() int {
	if j.split.Kind == "" && (j.data.Paper || j.data.Origin != "") && j.data.Count(j.split.Train) <= j.sizes.wholeTraining {
		return j.sizes.wholeTraining
	}
	return j.sizes.thinTraining
}

// fixedReferences are those of the kernels of fixed width.
func (j *Judge) fixedReferences(w parallel.Workers, h *heldOut, put recorder) {
	train := j.split.Train
	source := j.source.get(w, func() source { return h.sourceOf(w, train.Points, j.floorPoints()) })
	floor, noise, centre := h.drawnFrom(w, source), h.noise(w), h.repeated(w, j.trainingCentre())
	for k, m := range kernelMetrics[:h.count] {
		put(m, metric.Floor, floor[k])
		put(m, metric.Noise, noise[k])
		put(m, metric.Centre, centre[k])
	}
	rows := j.byClass(train.Labels)
	w.One().Each(len(h.classes), func(i int) {
		c := h.classes[i]
		put(c.metric, metric.Noise, c.noise(w)[coarse])
		if points := j.gather(train.Points, rows[c.label]); len(points) > 0 {
			put(c.metric, metric.Floor, c.drawnFrom(w, c.sourceOf(w, points, j.floorPoints()))[coarse])
			put(c.metric, metric.Centre, c.repeated(w, j.centreOf(points))[coarse])
		}
	})
}

// scaledReferences score sets of training points, each drawn without replacement, of
// noise and of the centre. The last two are far from the data, so a few sets serve.
func (j *Judge) scaledReferences(w parallel.Workers, h *heldOut, put recorder) {
	n, sets, rng := h.scaled.size(), h.scaled.sets(), stream.New(0, "score scaled references")
	var rows []int
	for len(rows) < floorSets*sets*n {
		drawn := rng.Perm(min(j.data.Count(j.split.Train), floorSets*sets*n))
		rows = append(rows, drawn[:max(len(drawn)/n*n, min(n, len(drawn)))]...)
	}
	for of, points := range map[metric.Reference][]float64{
		metric.Floor:  j.gather(j.split.Train.Points, rows[:floorSets*sets*n]),
		metric.Noise:  prior(j.data.Manifold, ceilDiv(sets, 2)*n, rng),
		metric.Centre: slices.Repeat(j.trainingCentre(), n),
	} {
		mmd, accuracy := h.scaled.measure(w, points)
		put(metric.MMDScaled, of, mmd.value)
		put(metric.NNAccuracy, of, accuracy.value)
	}
}

// shareReferences are those of copies and in_band. Real data copies training points
// as often as the held-out points do.
func (j *Judge) shareReferences(w parallel.Workers, h *heldOut, put recorder) {
	put(metric.Copies, metric.Floor, j.nearTraining(w).copies(j.heldToTraining(w, h)))
	if j.data.Inside != nil {
		put(metric.InBand, metric.Floor, j.shareInside(j.first(j.split.Train.Points, j.sizes.wholeTraining)))
		put(metric.InBand, metric.Noise, j.priorInside(w))
	}
}

func (j *Judge) trainingCentre() []float64 { return j.centreOf(j.split.Train.Points) }

// centreOf is the running mean of the first points along geodesics (Sturm's inductive
// mean). On data within a small region, that is its ordinary mean.
func (j *Judge) centreOf(points []float64) []float64 {
	m, n := j.data.Manifold, 0.0
	mean, next, v := slices.Clone(j.first(points, 1)), make([]float64, m.Ambient()), make([]float64, m.Ambient())
	for x := range slices.Chunk(j.first(points, j.sizes.thinTraining), m.Ambient()) {
		n++
		m.Log(v, mean, x)
		floats.Scale(1/n, v)
		m.Exp(next, mean, v)
		geometry.Retract(m, next, mean, v)
		mean, next = next, mean
	}
	return mean
}

func (j *Judge) shareInside(points []float64) float64 {
	inside, n := 0, 0
	for x := range slices.Chunk(j.split.Format.Restored(points), j.data.Manifold.Ambient()) {
		if n++; j.data.Inside(x) {
			inside++
		}
	}
	return float64(inside) / float64(n)
}

// priorInside is the share of the prior's points that are inside the support, to a
// standard error of 0.7% of itself, unless that takes over insideBatch/4 batches.
func (j *Judge) priorInside(ctx context.Context) float64 {
	const standardError = 0.007
	rng, batch, share := stream.New(0, "score inside"), j.sizes.insideBatch, 0.0
	for batches := 1; batches <= batch/4 && ctx.Err() == nil; batches++ {
		share += (j.shareInside(prior(j.data.Manifold, batch, rng)) - share) / float64(batches)
		if 1-share <= standardError*standardError*share*float64(batch*batches) {
			break
		}
	}
	return share
}

func prior(m geometry.Manifold, n int, rng *stream.Stream) []float64 {
	points := make([]float64, n*m.Ambient())
	for i := range n {
		m.Sample(row(points, i, m.Ambient()), rng.Rand)
	}
	return points
}
