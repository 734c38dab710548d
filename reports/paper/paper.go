// Package paper holds all that the reports know of Zhong et al., "Riemannian MeanFlow for
// One-Step Generation on Manifolds" (arXiv 2603.10718): its numbered tables and figures, its
// methods and datasets, its published figures and its questions.
package paper

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
)

// A Report draws the paper's tables and figures from a catalog's sweeps.
type Report struct {
	*summary.Catalog
	Published bool // put the published figures beside ours
	// AnySweep lets a sweep that is meant for other tables or figures stand in where none offers one.
	AnySweep bool
}

// parts returns what part takes of the sweeps that offer table or figure n, the one to show first.
// listed gives the numbers that a sweep is meant for.
func (r Report) parts(n int, listed func(store.Sweep) []int, part func(*summary.Summary) *summary.Summary) ([]*summary.Summary, error) {
	// A sweep that lists nothing offers whatever it fits. An ablation, which gives settings
	// rows of their own, stands for none but the paper's own ablation of guidance.
	const guidance = 4
	found, err := r.Fullest(func(s store.Sweep) bool {
		ablation := slices.ContainsFunc(s.Entries, func(e store.Entry) bool { return e.Row != "" })
		return r.Named || slices.Contains(listed(s), n) || !meant(s) && (!ablation || n == guidance)
	}, part)
	if found == nil && err == nil && r.AnySweep {
		return r.Fullest(func(store.Sweep) bool { return true }, part)
	}
	return found, err
}

func meant(s store.Sweep) bool { return len(s.Tables)+len(s.Figures) > 0 }

// MeantFirst puts the sweeps that list their tables or figures before all others, so that
// no later experiment displaces them.
func (r Report) MeantFirst() Report {
	if !r.Named {
		sorted := *r.Catalog
		sorted.Sweeps = slices.Concat(
			slices.DeleteFunc(slices.Clone(r.Sweeps), func(s store.Sweep) bool { return !meant(s) }),
			slices.DeleteFunc(slices.Clone(r.Sweeps), meant))
		r.Catalog = &sorted
	}
	return r
}

// A method is one of those in the paper's tables.
type method struct{ key, label string }

// methods are in the paper's order.
var methods = []method{
	{"rdm", "RDM"}, {"rfm", "RFM"}, {"rct", "RCT"}, {"g-psd", "G-PSD"}, {"g-esd", "G-ESD"}, {"g-lsd", "G-LSD"}, {"emf", "EMF"},
	{"rmf", "RMF"}, {"rmf-mt", "RMF-MT"}, {"alpha-rmf", "αRMF"}, {"irmf", "iRMF"},
}

// inOrder puts a part's cells in the paper's order of methods, with other methods after those,
// unless the user has chosen an order.
func inOrder(part *summary.Summary) *summary.Summary {
	place := func(c summary.Cell) uint { // −1 becomes the largest
		return uint(slices.IndexFunc(methods, func(m method) bool { return m.key == c.Method && !c.Outside }))
	}
	if !part.Chosen {
		slices.SortStableFunc(part.Cells, func(a, b summary.Cell) int { return cmp.Compare(place(a), place(b)) })
	}
	return part
}

// CheckNumbers refuses an experiment's tables or figures that the paper does not have.
func CheckNumbers(tables, figures []int) error {
	if len(tables) > 0 && slices.Max(tables) > LastTable {
		return fault.Input("report.tables: the paper has Tables 1 to %d, and no Table %d", LastTable, slices.Max(tables))
	}
	for _, n := range figures {
		if _, err := FindFigure(strconv.Itoa(n)); err != nil {
			return fmt.Errorf("report.figures: %w", err)
		}
	}
	return nil
}
