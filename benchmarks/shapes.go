package main

import (
	"fmt"
	"slices"
	"strings"
)

// A shape is one training step to time.
type shape struct {
	name, method, kind        string
	dim, layers, width, batch int
	equal                     float64
	cores                     int
}

// shapes are the default recipe, and the paper's networks for tori, SO(3) and the Earth.
// E is a mid-sized network, and V the paper's network and batch for Volcano, which is work for a GPU.
var shapes = []shape{
	{"A", "rmf", "plain", 3, 6, 96, 512, 0.5, 1},
	{"B", "rmf-mt", "paper", 2, 4, 512, 2048, 0.75, 2},
	{"C", "rmf", "paper", 9, 4, 512, 1024, 0.1, 2},
	{"D", "rmf", "paper", 3, 7, 2048, 2048, 0.75, 2},
	{"E", "rmf-mt", "plain", 3, 7, 160, 768, 0.25, 2},
	{"V", "rmf", "paper", 3, 12, 2048, 8192, 0.75, 2},
}

func chooseShapes(names string) (chosen []shape, err error) {
	for _, name := range strings.Split(strings.ToUpper(strings.NewReplacer(",", "", " ", "").Replace(names)), "") {
		i := slices.IndexFunc(shapes, func(s shape) bool { return s.name == name })
		if i < 0 {
			return nil, fmt.Errorf("unknown shape %q; choose from A, B, C, D, E and V", name)
		}
		chosen = append(chosen, shapes[i])
	}
	return chosen, nil
}

func (s shape) flags() []string {
	return strings.Fields(fmt.Sprintf("--method %s --kind %s --dim %d --layers %d --width %d --batch %d --equal %v",
		s.method, s.kind, s.dim, s.layers, s.width, s.batch, s.equal))
}

func (s shape) String() string {
	return fmt.Sprintf("%s: %s, %s %d×%d, dim %d, batch %d, equal %v, on %d of the CPUs",
		s.name, s.method, s.kind, s.layers, s.width, s.dim, s.batch, s.equal, s.cores)
}

// flop counts the least work in the layers' matrices, and none in the time gates.
// Each row takes one product forward and two backward. A row with r < t adds one
// for its derivative, and in rmf-mt two for the second gradient.
func (s shape) flop() float64 {
	extra := 1.0
	if s.method == "rmf-mt" {
		extra = 3
	}
	weights := (s.layers-2)*s.width*s.width + 2*s.dim*s.width
	return 2 * float64(weights) * float64(s.batch) * (3 + extra*(1-s.equal))
}
