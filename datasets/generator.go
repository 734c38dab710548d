package datasets

import (
	"context"
	"math/rand/v2"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/stream"
)

// A generator is a synthetic dataset. Its name seeds it, so it is the same everywhere.
type generator struct {
	manifold geometry.Manifold
	coords   string
	draws    int // from each class
	classes  []class
	inside   func(x []float64) bool // if set, draws outside it are dropped
	note     string                 // follows the title
}

// A class is a distribution to draw from. A dataset of one class has no labels.
type class struct {
	name string
	draw draw
}

type draw func(dst []float64, rng *rand.Rand)

func (g generator) load(_ context.Context, e entry, _ Options) (*Dataset, error) {
	d := &Dataset{Name: e.name, Title: e.title, Manifold: g.manifold, Coords: g.coords, Inside: g.inside}
	ambient, rng := g.manifold.Ambient(), stream.New(0, "dataset "+e.name).Rand
	d.Points = make([]float64, 0, len(g.classes)*g.draws*ambient)
	for label, c := range g.classes {
		for range g.draws {
			n := len(d.Points)
			x := d.Points[n : n+ambient]
			if c.draw(x, rng); g.inside != nil && !g.inside(x) {
				continue
			}
			if d.Points = d.Points[:n+ambient]; len(g.classes) > 1 {
				d.Labels = append(d.Labels, label)
			}
		}
		if len(g.classes) > 1 {
			d.Classes = append(d.Classes, c.name)
		}
	}
	if g.note != "" {
		d.Notes = []string{e.title + " " + g.note}
	}
	d.Hash = d.hash()
	return d, nil
}
