package score

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/kernel/pairs"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/internal/stream"
)

// declared goes up by hand with a change that moves scores and that tiny problems do not show.
const declared = 2

// Version identifies the scoring code, by what it gives on tiny problems. It is the
// same on every processor: the kernels are the portable ones, and the numbers are
// rounded far above what fused operations change in float64.
func Version() string { return ownVersion() }

var ownVersion = sync.OnceValue(version)

// tiny sizes put a few points past every bound.
var tiny = sizes{
	heldPoints: 4, groups: 3, setPoints: 4, minSets: 1, maxSets: 2, scaledSet: 3, scaledPoints: 3, quantilePairs: 16,
	simulations: 2, smallSet: 3, pool: 3, wholeTraining: 8, thinTraining: 8,
	searches: 4, probedPoints: 4, insideBatch: 8,
}

func version() string {
	hash := sha256.New()
	fmt.Fprintln(hash, protocol, tolerance, probedTolerance, exactDim, largeTraining, copyShare, tied)
	for i, m := range []geometry.Manifold{
		geometry.NewSphere(3), geometry.NewTorus(exactDim + 1),
		geometry.Product(geometry.SO3{}, geometry.NewHyperbolic(3), geometry.NewEuclidean(1)),
	} {
		j, model := tinyProblem(m, 8+i, i == 0)
		for _, e := range []metric.Evaluation{{NFE: 1}, {Split: metric.Val, NFE: 2}, {Likelihood: true}} {
			result, err := j.Evaluate(context.Background(), model, e, 0, nil)
			fmt.Fprintln(hash, err)
			for _, name := range slices.Sorted(maps.Keys(result.Metrics)) {
				if metric.Parse(name).Plain() == metric.SampleSeconds {
					continue
				}
				fmt.Fprint(hash, name)
				for _, v := range append(result.Jackknife[name], result.Metrics[name]) {
					fmt.Fprint(hash, " ", int64(math.Round(v*1e6/math.Pi))) // π keeps round numbers off the boundaries
				}
			}
		}
	}
	return fmt.Sprintf("%d-%x", declared, hash.Sum(nil)[:6])
}

// tinyProblem has points of two classes, if labelled, and one twin.
func tinyProblem(m geometry.Manifold, trainingPoints int, labelled bool) (*Judge, Model) {
	model := &drift{m, labelled}
	d := &datasets.Dataset{Manifold: m, Inside: func(x []float64) bool { return x[1] > 0.3 }, LogDensity: func(x []float64) float64 { return x[0] }}
	part := func(n int, seed int64) datasets.Part {
		p := datasets.Part{Points: make([]float64, n*m.Ambient())}
		_ = model.Sample(context.Background(), p.Points, nil, 1, seed) // it cannot fail
		for i := 0; labelled && i < n; i++ {
			d.Classes, p.Labels = []string{"a", "b"}, append(p.Labels, i/(n-1))
		}
		return p
	}
	split := datasets.Split{Train: part(trainingPoints, 1), Val: part(3, 2), Test: part(5, 3)}
	copy(split.Test.Points, split.Train.Points[:m.Ambient()])
	return newJudge(d, split, tiny, pairs.Portable), model
}

// drift is a model whose samples lie near one point, and whose flow is slow.
type drift struct {
	m        geometry.Manifold
	labelled bool
}

func (d *drift) Conditional() bool { return d.labelled }
func (*drift) HasLikelihood() bool { return true }
func (*drift) HasFlow() bool       { return true }

func (d *drift) Sample(_ context.Context, dst []float64, labels []int, nfe int, seed int64) error {
	ambient, rng := d.m.Ambient(), stream.New(seed, "version")
	centre, raw, v := prior(d.m, 1, stream.New(0, "version")), make([]float64, ambient), make([]float64, ambient)
	for i := range len(dst) / ambient {
		for k := range raw {
			raw[k] = (rng.Float64() - 0.5) / float64(nfe+1)
		}
		if labels != nil {
			raw[0] += float64(labels[i])
		}
		d.m.Lift(v, centre, raw)
		d.m.Exp(row(dst, i, ambient), centre, v)
	}
	return nil
}

func (d *drift) Flow(_ context.Context, velocity, divergence, x, t, probes []float64) error {
	ambient := d.m.Ambient()
	for i, time := range t {
		d.m.Lift(row(velocity, i, ambient), row(x, i, ambient), append(make([]float64, ambient-2), time, -time))
		if divergence[i] = math.Sin(x[(i+1)*ambient-1]); probes != nil {
			divergence[i] += probes[i*ambient]
		}
	}
	return nil
}

func (d *drift) LogPrior(_ context.Context, dst, points []float64) error {
	for i := range dst {
		dst[i] = d.m.LogPrior(row(points, i, d.m.Ambient()))
	}
	return nil
}
