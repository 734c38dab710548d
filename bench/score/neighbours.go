package score

import (
	"math"
	"slices"

	"github.com/rmfbench/rmfbench/internal/distances"
	"github.com/rmfbench/rmfbench/internal/parallel"
)

const (
	// Coordinates that differ by less than this differ by rounding alone.
	sameCoordinate = 1e-12
	// A point copies another within this share of the median gap between training points.
	copyShare = 0.01
	// A training set with more coordinates than this is searched for a quarter as many points.
	largeTraining = 1 << 21
)

// neighbours finds how far points lie from the training set.
type neighbours struct {
	train    distances.Points
	same     float64 // the distance within which one point copies another
	searches int     // how many points of a set are looked up
}

func (j *Judge) searches() int {
	if len(j.split.Train.Points) > largeTraining {
		return j.sizes.searches / 4
	}
	return j.sizes.searches
}

func (j *Judge) nearTraining(w parallel.Workers) neighbours {
	return j.neighbours.get(w, func() neighbours {
		train := j.precise.Pack(j.split.Train.Points)
		gaps := train.First(j.searches()/4+1).KthNearest(w, train, 1)
		slices.Sort(gaps)
		return neighbours{train, max(copyShare*gaps[len(gaps)/2], sameCoordinate), j.searches()}
	})
}

// toTraining returns the distances from the first points to their nearest training point.
func (j *Judge) toTraining(w parallel.Workers, points []float64) []float64 {
	n := j.nearTraining(w)
	return j.precise.Pack(j.first(points, n.searches)).Nearest(w, n.train)
}

func (j *Judge) heldToTraining(w parallel.Workers, h *heldOut) []float64 {
	return h.toTraining.get(w, func() []float64 { return j.toTraining(w, h.drawn) })
}

// copies is the share of some distances that are those of copies.
func (n neighbours) copies(distances []float64) float64 {
	return float64(len(distances)-len(n.novel(distances))) / float64(len(distances))
}

// novel lists the distances that are not those of copies, by index.
func (n neighbours) novel(distances []float64) []int {
	return slices.DeleteFunc(upTo(len(distances)), func(i int) bool { return distances[i] <= n.same })
}

// memorisation is the chance that a sample lies nearer to the training set than a
// test point does, with two copies counted as a tie. New data scores 0.5, and copies up to 1.
func (n neighbours) memorisation(ofSamples, ofTest []float64) float64 {
	sum := 0.0
	for _, sample := range ofSamples {
		for _, test := range ofTest {
			if a, b := max(sample, n.same), max(test, n.same); a < b {
				sum++
			} else if a == b {
				sum += 0.5
			}
		}
	}
	return sum / float64(len(ofSamples)*len(ofTest))
}

// copiesHeld tells whether samples copy held-out points that have no twin in training.
// Many samples, or samples rounded as the data is, meet some by chance, but then they
// meet training points with no twin as often. So it compares the two rates.
func (j *Judge) copiesHeld(w parallel.Workers, h *heldOut, points []float64) bool {
	const leastExcess, standardErrors = 0.05, 3.5
	n, samples := j.nearTraining(w), j.precise.Pack(points)
	held := j.precise.Pack(j.first(h.drawn, n.searches)).Pick(n.novel(j.heldToTraining(w, h)))
	control := n.train.First(min(n.searches, n.train.N/2))
	control = control.Pick(n.novel(control.Nearest(w, n.train.Slice(control.N, n.train.N))))
	if held.N == 0 || control.N == 0 {
		return false
	}
	a, b := float64(held.N), float64(control.N)
	ofHeld, ofControl := n.copies(held.Nearest(w, samples)), n.copies(control.Nearest(w, samples))
	pooled := (a*ofHeld + b*ofControl) / (a + b)
	return ofHeld-ofControl > max(leastExcess, standardErrors*math.Sqrt(pooled*(1-pooled)*(1/a+1/b)))
}

// twins tells which held-out points are also training points. Both come from one
// source, so a hash of the coordinates finds them.
func (j *Judge) twins(held distances.Points) []bool {
	hash := func(x []float64) (sum uint64) {
		for _, v := range x {
			sum = (sum ^ math.Float64bits(math.Round(v/sameCoordinate)+0)) * 0x9e3779b97f4a7c15 // −0 + 0 is 0
			sum ^= sum >> 32
		}
		return sum
	}
	inTraining := make(map[uint64]bool, held.N)
	for i := range held.N {
		inTraining[hash(held.At(i))] = false
	}
	for x := range slices.Chunk(j.split.Train.Points, j.data.Manifold.Ambient()) {
		if _, wanted := inTraining[hash(x)]; wanted {
			inTraining[hash(x)] = true
		}
	}
	twins := make([]bool, held.N)
	for i := range twins {
		twins[i] = inTraining[hash(held.At(i))]
	}
	return twins
}
