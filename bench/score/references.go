package score

import (
	"context"
	"maps"
	"math"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/stream"
)

const (
	// A reference is simulated with this many sets, each of at most smallSet points
	// from a pool of at most poolSize.
	simulations = 1024
	smallSet    = 256
	poolSize    = 2048
	// standardError is where plain sampling stops, relative to the mean.
	standardError = 0.007
)

// References returns every *_floor and *_noise. They depend on the split alone.
func (j *Judge) References(ctx context.Context, threads func() int) (map[string]float64, error) {
	c := crew{ctx, threads}
	references := j.references.get(ctx, func() map[string]float64 {
		metrics := map[string]float64{}
		j.test().references(c, metrics, "", j.split.Train.Points)
		train := j.byClass(j.split.Train)
		for _, class := range j.classes() {
			class.references(c, metrics, "_class_"+class.name, train[class.label])
		}
		if j.data.Inside != nil {
			metrics["in_band_floor"] = j.shareInside(j.split.Train.Points)
			metrics["in_band_noise"] = j.priorInside(ctx)
		}
		return metrics
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return maps.Clone(references), nil
}

// references records the noise and, given training points, the floor.
func (t *target) references(c crew, metrics map[string]float64, name string, train []float64) {
	t.record(metrics, "", name+"_noise", t.noise(c), marginal)
	if len(train) > 0 {
		t.record(metrics, "", name+"_floor", t.floor(c, t.cloud(train)), marginal)
	}
}

// A source is a distribution P that sets are drawn from, as the kernels see it.
type source struct {
	self, cross values   // the mean kernel within P, and between P and the target
	pool        cloud    // points that are typical of P,
	near        []values // and the mean kernel between each of them and P
}

// floor is the expected MMD of points drawn with replacement from train.
func (t *target) floor(c crew, train cloud) values {
	pool := train.pick(stream.New(0, "score pool").Perm(train.n)[:min(train.n, poolSize)])
	return t.expected(c, source{t.within(c, train), t.between(c, train, t.held), pool, t.means(c, pool, train)})
}

// noise is the expected MMD of points from the prior.
func (t *target) noise(c crew) values {
	rng := stream.New(0, "score noise")
	if mean, known := t.uniformMean(); known {
		near := make([]values, poolSize)
		for i := range near {
			near[i] = mean
		}
		return t.expected(c, source{mean, mean, t.cloud(prior(t, poolSize, rng)), near})
	}
	var seen [fine + 1][]float64
	var mean values
	for sets, settled := 1, false; !settled && sets <= simulations && c.Err() == nil; sets++ {
		mmd := t.mmd(c, t.cloud(prior(t, t.held.n, rng)), 1, fine)
		settled = sets >= 8
		for k := range seen {
			seen[k] = append(seen[k], mmd[k])
			centre, sd := stat.MeanStdDev(seen[k], nil)
			mean[k], settled = centre, settled && stat.StdErr(sd, float64(sets)) <= standardError*centre
		}
	}
	return mean
}

// expected is the mean MMD of sets from a source. With μ for mean embeddings, a set
// X of n points has
//
//	MMD² = ‖δ‖² + 2⟨δ, g⟩ + ‖g‖²,  δ = μ_P − μ_target,  g = μ_X − μ_P,
//
// whose mean, ‖δ‖² + (1 − self)/n, is known exactly. Only the ratio of the mean root
// to the root of the mean is simulated, and it lies near 1 whatever the source. By the
// central limit theorem a smaller set of m points gives the same g, times √(n/m).
func (t *target) expected(c crew, p source) values {
	n, m := float64(t.held.n), min(t.held.n, smallSet)
	apart := p.self.plus(-2, p.cross).plus(1, t.own(c))
	exact := apart.plus(1/n, values{1, 1, 1}.plus(-1, p.self)).roots()

	// Each pool point's term of ⟨δ, g⟩ and of ‖g‖², with g measured from the pool's own mean.
	witness, inPool := t.means(c, p.pool, t.held), t.means(c, p.pool, p.pool)
	for i := range witness {
		witness[i] = p.near[i].plus(-1, witness[i])
	}
	meanWitness, poolSelf := average(witness), average(inPool)

	shrink := float64(m) / n
	squares, roots := make([]values, simulations), make([]values, simulations)
	c.each(simulations, func(set int) {
		rng, drawn := stream.New(int64(set), "score reference"), make([]int, m)
		for i := range drawn {
			drawn[i] = rng.IntN(p.pool.n)
		}
		along := average(gather(witness, drawn, 1)).plus(-1, meanWitness)
		spread := t.within(c.alone(), p.pool.pick(drawn)).plus(-2, average(gather(inPool, drawn, 1))).plus(1, poolSelf)
		squares[set] = apart.plus(2*math.Sqrt(shrink), along).plus(shrink, spread)
		roots[set] = squares[set].roots()
	})
	meanRoot, rootMean := average(roots), average(squares).roots()
	for k := range exact {
		if meanRoot[k] < rootMean[k] {
			exact[k] *= meanRoot[k] / rootMean[k]
		}
	}
	clear(exact[t.kernels:])
	return exact
}

// uniformMean is the mean kernel between any one point and uniform points, on the
// manifolds where that is an integral over one angle.
func (s space) uniformMean() (mean values, known bool) {
	integral := func(upTo float64, f func(float64) float64) float64 {
		return quad.Fixed(f, 0, upTo, 512, quad.Legendre{}, 0)
	}
	// around averages exp(−λθ²) over a cap of the unit sphere in this many coordinates.
	around := func(scale, reach float64, ambient int) float64 {
		ring := func(angle float64) float64 { return math.Pow(math.Sin(angle), float64(ambient-2)) }
		return integral(reach, func(angle float64) float64 { return ring(angle) * math.Exp(-scale*angle*angle) }) / integral(reach, ring)
	}
	switch m := s.Manifold.(type) {
	case geometry.Round:
		ambient, radius, antipodal := m.Cover()
		reach := math.Pi
		if antipodal {
			reach /= 2
		}
		for k := range s.kernels {
			mean[k] = around(s.scale(k)*radius*radius, reach, ambient)
		}
	case geometry.Periodic:
		for k := range s.kernels {
			if mean[k] = around(s.scale(k), math.Pi, 2); k != marginal {
				mean[k] = math.Pow(mean[k], float64(m.Dim()))
			}
		}
	default:
		return mean, false
	}
	return mean, true
}

// priorInside is the share of the prior's points that are inside the support.
func (j *Judge) priorInside(ctx context.Context) float64 {
	const batch, most = 4096, 1024
	rng, share := stream.New(0, "score inside"), 0.0
	for batches := 1.0; batches <= most && ctx.Err() == nil; batches++ {
		share += (j.shareInside(prior(j.space, batch, rng)) - share) / batches
		if 1-share <= standardError*standardError*share*batch*batches {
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
