package summary

import (
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/internal/selection"
	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/store"
)

// A Summary is what a sweep has measured so far.
type Summary struct {
	Sweep store.Sweep
	Data  []store.Data // of each dataset, in the plan's order; with resplit, the first seed's
	Cells []Cell       // in the plan's order, then those of samples made elsewhere
	// Entries are those that the sweep needs: of a tuned method's reported seeds, only the winners'.
	Entries []store.Entry
	// Runs are by key. One that is trained but lacks an evaluation has no Status, like one not begun.
	Runs map[string]store.Run
	// Planned counts the runs of Entries, Missing those without a result, and Results are the rest.
	Planned, Missing int
	Results          []store.Run
	// Stale names the outside samples of its data that only another scorer has scored.
	Stale []string
	// PassedOver is a later sweep that Catalog.Fullest left out for this one, or 0.
	PassedOver int64
	// Chosen says that the user chose the methods of Cells, and their order.
	Chosen bool

	store *store.Store
}

// Name says which sweep this is, in a sentence.
func (s *Summary) Name() string { return "sweep " + s.ID() }

// ID is the sweep's number, with its experiment and what --set changed in it.
func (s *Summary) ID() string {
	name := s.Sweep.Experiment
	if len(s.Sweep.Overrides) > 0 {
		name += ", with " + words.WithoutPaths(strings.Join(s.Sweep.Overrides, ", "))
	}
	return fmt.Sprintf("%d (%s)", s.Sweep.ID, name)
}

// Command would run what the sweep lacks, in this store.
func (s *Summary) Command() string {
	if s.Sweep.Command == "" {
		return ""
	}
	return s.Sweep.Command + " --db " + shellescape.Quote(s.store.Path())
}

// Dataset finds one of the sweep's by name.
func (s *Summary) Dataset(name string) (store.Data, bool) {
	if i := slices.IndexFunc(s.Data, func(d store.Data) bool { return d.Name == name }); i >= 0 {
		return s.Data[i], true
	}
	return store.Data{}, false
}

// Rows returns the first cell of each row, in order.
func (s *Summary) Rows() []Cell {
	var rows []Cell
	for _, c := range s.Cells {
		if !slices.ContainsFunc(rows, c.SameRow) {
			rows = append(rows, c)
		}
	}
	return rows
}

// At returns the cell that shares a row with another, on a dataset.
func (s *Summary) At(row Cell, dataset string) (Cell, bool) {
	for _, c := range s.Cells {
		if c.Dataset == dataset && c.SameRow(row) {
			return c, true
		}
	}
	return Cell{}, false
}

// Has reports whether any finished run has a metric.
func (s *Summary) Has(m metric.Metric) bool {
	return slices.ContainsFunc(s.Cells, func(c Cell) bool { return c.Has(m) })
}

// Metrics lists the names of the finished runs' metrics, sorted.
func (s *Summary) Metrics() (names []string) {
	for _, c := range s.Cells {
		for _, m := range c.metrics() {
			names = append(names, m.String())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Reference returns a floor or noise level on a dataset, with one value for each split.
func (s *Summary) Reference(d store.Data, m metric.Metric) Stat {
	var values []float64
	seen := map[string]bool{}
	for _, c := range s.On(d).Cells {
		for _, run := range c.For(m).Done {
			if value, ok := m.In(run.Metrics); ok && !seen[run.Data] {
				values, seen[run.Data] = append(values, value), true
			}
		}
	}
	// Where the prior is uniform, its NLL is the log volume whatever the test points.
	if values == nil && m == metric.NLL.Of(metric.Noise) && UniformPrior(d) {
		if manifold, err := geometry.BuiltIn().New(d.Manifold, d.Ambient); err == nil {
			values = []float64{-manifold.LogPrior(make([]float64, d.Ambient))}
		}
	}
	return Describe(values)
}

// UniformPrior reports whether noise on a dataset's manifold is known to be uniform.
func UniformPrior(d store.Data) bool {
	return slices.Contains([]string{"sphere", "torus", "so3"}, d.Manifold)
}

// Main returns the two metrics that lead the reports on a dataset: the paper's on its own
// datasets, unless they are blind there or the sweep selects by another kind, and otherwise
// those that have no fixed scale.
func (s *Summary) Main(d store.Data) []metric.Metric {
	var held map[string]float64
	for _, c := range s.On(d).Cells {
		if held == nil && len(c.Done) > 0 {
			held = c.Done[0].Metrics
		}
	}
	scaled := []metric.Metric{metric.MMDScaled, metric.NNAccuracy}
	paper := d.Paper && !slices.Contains(scaled, metric.Metric{Name: s.Sweep.Select})
	if metric.Lead(metric.Leading(paper), metric.Test, held) == metric.MMD {
		return []metric.Metric{metric.MMD, metric.MMDFine}
	}
	return scaled
}

// Distances lists the metrics of sample quality, the leading ones first.
func (s *Summary) Distances() []metric.Metric {
	fixed, scaled := []metric.Metric{metric.MMD, metric.MMDFine, metric.MMDMarginal}, []metric.Metric{metric.MMDScaled, metric.NNAccuracy}
	if slices.ContainsFunc(s.Data, func(d store.Data) bool { return s.Main(d)[0] != metric.MMD }) {
		return append(scaled, fixed...)
	}
	return append(fixed, scaled...)
}

// NFEs lists the numbers of network evaluations at which some cell was scored, ascending.
func (s *Summary) NFEs() (counts []int) {
	for _, c := range s.Cells {
		counts = append(counts, c.NFEs()...)
	}
	slices.Sort(counts)
	return slices.Compact(counts)
}

// ByNFE reports whether a cell belongs in a comparison by number of network evaluations: it is of
// a network or from outside, and some such cell on its dataset was scored at more than one step.
func (s *Summary) ByNFE(c Cell) bool {
	network := func(c Cell) bool {
		return len(c.Done) > 0 && (c.Trained() || c.Outside || c.First().Settings["command"] != nil)
	}
	return network(c) && slices.ContainsFunc(s.Cells, func(other Cell) bool {
		return other.Dataset == c.Dataset && network(other) && slices.Max(append(other.NFEs(), 1)) > 1
	})
}

// Best returns the one of some cells on a dataset whose one-step samples are best on validation.
func (s *Summary) Best(cells []Cell) Cell {
	candidates := make([][]store.Run, len(cells))
	for i, c := range cells {
		candidates[i] = slices.Concat(c.Done, c.Diverged)
	}
	best, _ := selection.Rule{Select: s.Sweep.Select, Paper: cells[0].Data.Paper}.Best(metric.Evaluation{NFE: 1}, candidates)
	return cells[best]
}

// On narrows a summary to one dataset.
func (s *Summary) On(d store.Data) *Summary {
	return s.Only(func(c Cell) bool { return c.Dataset == d.Name })
}

// Only narrows a summary to some of its cells, and the datasets that keep one.
func (s *Summary) Only(keep func(Cell) bool) *Summary {
	part := *s
	part.Data, part.Cells = nil, nil
	for _, c := range s.Cells {
		if keep(c) {
			part.Cells = append(part.Cells, c)
		}
	}
	for _, d := range s.Data {
		if slices.ContainsFunc(part.Cells, func(c Cell) bool { return c.Dataset == d.Name }) {
			part.Data = append(part.Data, d)
		}
	}
	return &part
}
