package prior

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/distances"
	"github.com/rmfbench/rmfbench/internal/kernel/pairs"
	"github.com/rmfbench/rmfbench/internal/parallel"
)

const (
	// An estimate has at most this many centres, and this many coordinates in all.
	mostCentres, mostCoordinates = 1 << 17, 1 << 22
	// A centre's own width follows from the distance to its neighbour-th nearest among so many.
	neighbour, amongCentres = 4, 8192
	// Widths lie on a ladder. A centre's own is taken from rungsBelow to rungsAbove.
	rungsBelow, rungsAbove = 4, 2
	fixedWidths            = 16
	// twinWidth serves points that repeat a centre, whose density could be as high as one likes.
	twinWidth = 1e-4

	weighingPoints, weighingSteps = 4096, 300
	leastWeight                   = 1e-4
)

// FitKDE puts a centre at each training point, or at the first ones if they are too
// many, and weighs the widths so that the validation points are most likely.
func FitKDE(w parallel.Workers, m geometry.Manifold, train, val []float64, kernels *pairs.Set) (KDEParameters, error) {
	ambient := m.Ambient()
	centres := distances.New(m, distances.Double, kernels).Pack(train[:min(len(train), min(mostCentres, mostCoordinates/ambient)*ambient)])
	p, err := candidateWidths(w, m, centres)
	if err != nil {
		return p, err
	}
	k, err := NewKDE(m, p, kernels)
	if err != nil {
		return p, err
	}
	weights := weigh(k.logEstimates(w, val[:min(len(val), weighingPoints*ambient)]))

	var kept []int
	for e := range p.Weights {
		if weights[e] >= leastWeight {
			kept = append(kept, e)
		}
	}
	p.Weights = distances.Gather(weights, kept, 1)
	floats.Scale((1-max(weights[len(weights)-1], strayShare))/floats.Sum(p.Weights), p.Weights)
	for b := range p.Bands {
		p.Bands[b].Widths = distances.Gather(p.Bands[b].Widths, kept, 1)
	}
	return p, w.Err()
}

// candidateWidths returns an estimate for each fixed width and for each multiple of the
// centres' own widths, none with any weight yet. A normal of width σ reaches σ·√d in d
// dimensions, and one rung, a factor of exp(1/√d), changes its log density by about a nat.
func candidateWidths(w parallel.Workers, m geometry.Manifold, centres distances.Points) (p KDEParameters, err error) {
	root := math.Sqrt(float64(m.Dim()))
	rung := func(distance float64) int { return int(math.Round(root * math.Log(cmp.Or(distance, twinWidth)/root))) }
	width := func(rung int) float64 { return math.Exp(float64(rung) / root) }

	byRung := map[int][]int{}
	for i, distance := range centres.KthNearest(w, centres.First(amongCentres), neighbour) {
		byRung[rung(distance)] = append(byRung[rung(distance)], i)
	}
	rungs := slices.Sorted(maps.Keys(byRung))
	apart := make([]float64, min(centres.N, amongCentres))
	for i := range apart {
		apart[i] = m.Distance(centres.At(i), centres.At((i+1)%centres.N))
	}
	slices.Sort(apart)
	low := rungs[0] - rungsBelow/2
	high := max(rung(apart[len(apart)*9/10]), rungs[0])

	fixed := []float64{min(twinWidth, width(low-1))}
	for r := high; r >= low; r -= (high-low)/fixedWidths + 1 {
		fixed = append(fixed, width(r))
	}
	for _, own := range rungs {
		band := Band{Count: len(byRung[own]), Widths: slices.Clone(fixed)}
		for r := own - rungsBelow; r <= own+rungsAbove; r++ {
			band.Widths = append(band.Widths, width(min(r, high)))
		}
		p.Bands, p.Weights = append(p.Bands, band), make([]float64, len(band.Widths))
		if p.Centres, err = binary.Append(p.Centres, binary.LittleEndian, centres.Pick(byRung[own]).Ambient); err != nil {
			return p, err
		}
	}
	return p, w.Err()
}

// weigh finds the weights of a mixture by expectation-maximisation, from the log density
// of each component at each point, which it overwrites. One imagined point, shared
// evenly, keeps a few points from ruling a component out.
func weigh(logs [][]float64) []float64 {
	for _, of := range logs {
		most := floats.Max(of)
		for e := range of {
			of[e] = math.Exp(max(of[e]-most, -300)) // subnormal numbers are slow
		}
	}
	count := len(logs[0])
	weights, gains := slices.Repeat([]float64{1 / float64(count)}, count), make([]float64, count)
	for range weighingSteps {
		clear(gains)
		for _, of := range logs {
			floats.AddScaled(gains, 1/floats.Dot(weights, of), of)
		}
		for e := range weights {
			weights[e] = (weights[e]*gains[e] + 1/float64(count)) / float64(len(logs)+1)
		}
	}
	return weights
}
