package prior

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

const (
	// candidates is how many components each point is shared between.
	candidates = 6
	// strayShare of all points is paired with the manifold's own prior, wherever they
	// lie, so that the flow is trained everywhere.
	strayShare = 1e-3
)

// A Pairing draws noise for a point from the components that the point is likely
// to have come from, which makes the paths between them short.
type Pairing struct {
	*Mixture
	points []float64
	owners [][candidates]owner
}

type owner struct {
	component int
	share     float64
}

// Pair finds each point's components.
func (m *Mixture) Pair(ctx context.Context, points []float64) *Pairing {
	p := &Pairing{Mixture: m, points: points, owners: make([][candidates]owner, len(points)/len(m.v))}
	for i := 0; i < len(p.owners) && ctx.Err() == nil; i++ {
		x := p.point(i)
		for k := range m.logs {
			m.logs[k] = m.logTerm(k, x)
		}
		for slot := range p.owners[i] {
			k := floats.MaxIdx(m.logs)
			p.owners[i][slot], m.logs[k] = owner{k, m.logs[k]}, math.Inf(-1)
		}
		normalise(p.owners[i][:])
	}
	return p
}

func (p *Pairing) point(i int) []float64 { return p.points[i*len(p.v) : (i+1)*len(p.v)] }

// normalise turns log terms into shares that sum to one.
func normalise(owners []owner) {
	most, total := math.Inf(-1), 0.0
	for _, o := range owners {
		most = max(most, o.share)
	}
	for i := range owners {
		owners[i].share = math.Exp(owners[i].share - most)
		total += owners[i].share
	}
	for i := range owners {
		owners[i].share /= total
	}
}

// Partner draws noise for point i.
func (p *Pairing) Partner(dst []float64, i int, rng *rand.Rand) {
	k, left := len(p.Parameters), (rng.Float64()-strayShare)/(1-strayShare)
	for _, o := range &p.owners[i] {
		if left >= 0 {
			k, left = o.component, left-o.share
		}
	}
	p.sampleFrom(dst, k, rng)
}

// balance gives each component the share with which Partner picks it. The noise
// that training sees then has exactly the distribution that sampling starts from.
func (p *Pairing) balance() {
	for k := range p.Parameters {
		p.Parameters[k].Share = 0
	}
	for _, owners := range p.owners {
		for _, o := range owners {
			if o.component < len(p.Parameters) {
				p.Parameters[o.component].Share += (1 - strayShare) * o.share / float64(len(p.owners))
			}
		}
	}
	p.Mixture = New(p.space, p.Parameters)
}
