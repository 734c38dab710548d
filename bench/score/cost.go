package score

import "github.com/rmfbench/rmfbench/internal/metric"

const (
	kernelSeconds = 0.35e-9 // of one core, for one Gaussian of one pair
	typicalStages = 100     // evaluations of a trained flow along one path
)

// Cost estimates an evaluation's rows of network evaluation, a derivative's counted
// as one, and its core-seconds of other work. It leaves out the references.
func (j *Judge) Cost(e metric.Evaluation) (rows int, seconds float64) {
	h := j.held[e.Split]()
	if e.Likelihood {
		directions := j.data.Manifold.Dim()
		if j.probed(h) {
			directions = 1
		}
		return h.held.N * typicalStages * (1 + directions), 0
	}
	rows, seconds = h.needed()*max(e.NFE, 1), h.seconds()+h.scaled.seconds()+j.searchSeconds()
	for i := 0; e.NFE <= 1 && i < len(h.classes); i++ {
		seconds += h.classes[i].seconds()
	}
	return rows, seconds
}

// ReferenceSeconds estimates the core-seconds of ReferencesOn, which a split needs once.
func (j *Judge) ReferenceSeconds(split metric.Split) float64 {
	h, train := j.held[split](), float64(min(j.data.Count(j.split.Train), j.floorPoints()))
	pairs := train * (train/4 + float64(h.held.N+j.sizes.pool)) // the two splits share the training set's own
	return pairs*h.pairSeconds() + (floorSets+1)*h.scaled.seconds() + j.searchSeconds()
}

func (t *target) pairSeconds() float64 { return t.PairSeconds() + 2*kernelSeconds }

func (t *target) seconds() float64 {
	return 1.5 * float64(t.needed()) * float64(t.held.N) * t.pairSeconds()
}

func (t *scaledTarget) seconds() float64 {
	return float64(t.sets()*t.size()*t.size()) * (5*t.PairSeconds() + 1.5*float64(len(quantiles))*kernelSeconds)
}

func (j *Judge) searchSeconds() float64 {
	return float64(j.searches()) * float64(j.data.Count(j.split.Train)) * j.precise.PairSeconds()
}
