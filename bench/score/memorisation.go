package score

import (
	"slices"

	"gonum.org/v1/gonum/spatial/vptree"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/stream"
)

const (
	// Above nearestDim dimensions a search for neighbours visits most of the training set.
	nearestDim = 8
	// nearestPoints samples, and as many test points, give a standard error of 0.013.
	nearestPoints = 1000
	// Points closer than samePoint are one, whatever rounding a file gave them.
	samePoint = 1e-6
)

// neighbours finds how far points lie from the training set.
type neighbours struct {
	geometry.Manifold
	tree *vptree.Tree
	test []float64 // the test points' distances, ascending
}

type site struct {
	on *neighbours
	x  []float64
}

func (s *site) Distance(other vptree.Comparable) float64 { return s.on.Distance(s.x, other.(*site).x) }

func newNeighbours(m geometry.Manifold, train, test []float64) *neighbours {
	n := &neighbours{Manifold: m}
	var sites []vptree.Comparable
	for x := range slices.Chunk(train, m.Ambient()) {
		sites = append(sites, &site{n, x})
	}
	tree, err := vptree.New(sites, 1, stream.New(0, "neighbours"))
	if err != nil {
		panic(err) // a dataset's points are finite
	}
	n.tree = tree
	n.test = n.distances(test)
	slices.Sort(n.test)
	return n
}

// distances are those from the first points to their nearest training point.
func (n *neighbours) distances(points []float64) (distances []float64) {
	for x := range slices.Chunk(points[:min(len(points), nearestPoints*n.Ambient())], n.Ambient()) {
		_, d := n.tree.Nearest(&site{n, x})
		distances = append(distances, max(d, samePoint))
	}
	return distances
}

// memorisation is the chance that a sample lies nearer to the training set than a
// test point does, with ties counted half. New data scores 0.5, and copies up to 1.
func (n *neighbours) memorisation(samples []float64) float64 {
	distances, sum := n.distances(samples), 0.0
	for _, d := range distances {
		nearer, _ := slices.BinarySearch(n.test, d)
		noFurther := nearer
		if d == samePoint {
			noFurther, _ = slices.BinarySearch(n.test, samePoint*(1+1e-9))
		}
		sum += 1 - float64(nearer+noFurther)/2/float64(len(n.test))
	}
	return sum / float64(len(distances))
}
