package figures

import (
	"slices"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/store"
)

// mostDots is the most points drawn from one set; more would only blacken a panel.
const mostDots = 2000

var testKey = key{"Test points", pen{color: ink, shape: dot}}

// A set is the points of one panel, and what to call them.
type set struct {
	title, noun string
	total       int // of which the cloud is a part, if it is
	cloud

	points  store.Points // all that are stored
	data    store.Data
	format  datasets.Format
	factors []factor
}

// views are those of the set's manifold, framed to fit the set.
func (s set) views() []view { return viewsOf(s.factors, s.rows) }

// count says how many points a view shows.
func (s set) count(v view) string {
	text := words.Count(len(s.rows), s.noun)
	if s.total > len(s.rows) {
		text = words.Thousands(len(s.rows)) + " of " + words.Count(s.total, s.noun)
	}
	if hidden := len(s.rows) - len(v.visible(s.rows)); hidden > 0 {
		text += ", " + words.Thousands(hidden) + " outside"
	}
	return text
}

// pick returns the drawable rows whose label passes (all, if keep is nil or
// there are no labels), and no more than mostDots.
func pick(p store.Points, keep func(label int) bool) [][]float64 {
	var rows [][]float64
	for i := 0; p.Ambient > 0 && (i+1)*p.Ambient <= len(p.Values); i++ {
		row := p.Values[i*p.Ambient : (i+1)*p.Ambient]
		wanted := keep == nil || i >= len(p.Labels) || keep(p.Labels[i])
		if wanted && !slices.ContainsFunc(row, func(v float64) bool { return !drawable(v) }) {
			rows = append(rows, row)
		}
	}
	return spread(rows, mostDots)
}

// spread returns at most n of the rows, evenly spaced.
func spread(rows [][]float64, n int) [][]float64 {
	some := make([][]float64, min(n, len(rows)))
	for i := range some {
		some[i] = rows[i*len(rows)/len(some)]
	}
	return some
}

// gather reads some points of a run's split, and gives them the user's units.
func (src Source) gather(run store.Run, read func(store.Data) (store.Points, error)) (s set, err error) {
	if s.data, err = src.Data(run.Data); err != nil {
		return s, err
	}
	if s.format, s.factors, err = formatOf(src.Manifolds, s.data); err != nil {
		return s, err
	}
	s.points, err = read(s.data)
	s.points.Values = s.format.Restored(s.points.Values)
	s.rows = pick(s.points, nil)
	return s, err
}

// testSet is the test points of a run's split.
func (src Source) testSet(run store.Run, title string) (set, error) {
	s, err := src.gather(run, func(d store.Data) (store.Points, error) { return src.TestPoints(d.Key) })
	s.title, s.noun, s.color = title, "test point", testKey.pen.color
	if len(s.rows) == mostDots {
		s.total = s.data.Test
	}
	return s, err
}

// sampleSet is a run's samples of the whole dataset: for a conditional model,
// those drawn without a label, since the classes need not be equally common.
func (src Source) sampleSet(run store.Run, title string) (set, error) {
	s, err := src.gather(run, func(store.Data) (store.Points, error) { return src.Samples(run.Key) })
	s.title, s.noun, s.color = title, "sample", methodPen(run.Method).color
	if unlabelled := s.class(len(s.data.Classes), title); len(unlabelled.rows) > 0 {
		s = unlabelled
	}
	return s, err
}

// class is the part of a set that has a label.
func (s set) class(label int, title string) set {
	s.title, s.total, s.rows = title, 0, pick(s.points, func(l int) bool { return l == label })
	return s
}
