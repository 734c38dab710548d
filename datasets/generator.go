package datasets

import (
	"context"
	"math/rand/v2"

	"github.com/rmfbench/rmfbench/internal/stream"
)

// A Draw writes a random point in ambient coordinates.
type Draw = func(dst []float64, rng *rand.Rand)

// A Generator is a synthetic dataset. Its entry's name seeds it, so it is the same everywhere.
type Generator struct {
	Count int // of draws, from each class if there are any
	Draw  Draw

	// The rest is optional.
	Classes    []Class                   // in place of Draw, for labelled points
	Coords     string                    // to write the points in; the manifold's own if empty
	Inside     func(x []float64) bool    // the support; draws outside it are dropped
	LogDensity func(x []float64) float64 // the true one, against the manifold's volume
	Note       string                    // a caveat, which follows the title
}

// A Class is one label's distribution.
type Class struct {
	Name string
	Draw Draw
}

// Load draws the points.
func (g Generator) Load(ctx context.Context, e Entry, _ Options) (*Dataset, error) {
	d := &Dataset{Coords: g.Coords, Inside: g.Inside, LogDensity: g.LogDensity}
	classes := g.Classes
	if classes == nil {
		classes = []Class{{Draw: g.Draw}}
	}
	ambient, rng := e.Manifold.Ambient(), stream.New(0, "dataset "+e.Name).Rand
	if err := checkRoom(e.Name, len(classes)*g.Count, ambient); err != nil {
		return nil, err
	}
	d.Points = make([]float64, 0, len(classes)*g.Count*ambient)
	for label, c := range classes {
		for range g.Count {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			n := len(d.Points)
			x := d.Points[n : n+ambient]
			if c.Draw(x, rng); g.Inside != nil && !g.Inside(x) {
				continue
			}
			if d.Points = d.Points[:n+ambient]; g.Classes != nil {
				d.Labels = append(d.Labels, label)
			}
		}
	}
	for _, c := range g.Classes {
		d.Classes = append(d.Classes, c.Name)
	}
	if g.Note != "" {
		d.Notes = []string{e.Title + " " + g.Note}
	}
	return d, nil
}
