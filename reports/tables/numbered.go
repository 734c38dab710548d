package tables

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
)

// Last is the highest number among the paper's tables.
const Last = 11

// A recipe makes one of the paper's tables from a sweep.
type recipe struct {
	subject    string                              // ends each panel's title
	experiment string                              // the shipped one that is meant for it
	keep       func(summary.Cell, store.Data) bool // the part of a sweep that it shows
	fits       func(part *summary.Summary) bool    // what else it asks of that part, if not nil
	panels     func(part *summary.Summary) []panel // nil for the tables of settings
}

var recipes = [Last + 1]recipe{
	1: {"on the sphere", "sphere", onSphere, nil, showing("mmd", "mmd_fine")},
	2: {"on tori", "torus", on("torus"), nil, showing("mmd", "mmd_marginal", "mmd_fine")},
	3: {"on SO(3)", "so3", onRotations, nil, showing("mmd", "mmd_fine")},
	4: {"", "guidance", labelled, nil, guidancePanels},
	5: {"on hyperspheres", "hypersphere", onBand, nil, showing("mmd", "mmd_fine", "epochs_to_converge", "in_band")},
	6: {"of the MeanFlow variants on the sphere", "sphere", variantOnSphere, hasVariant, showing("mmd", "mmd_fine")},
	7: {"", "throughput", hasNetwork, nil, speedPanels},
	8: {"on the sphere", "sphere", onSphere, hasNLL, showing("nll")},
	9: {"on tori", "torus", on("torus"), hasNLL, showing("nll")},
	10: {"on the sphere and tori", "sphere", func(c summary.Cell, d store.Data) bool {
		return builtIn(c) && (onSphere(c, d) || d.Manifold == "torus")
	}, nil, nil},
	11: {"on SO(3)", "so3", func(c summary.Cell, d store.Data) bool { return builtIn(c) && d.Manifold == "so3" }, nil, nil},
}

func on(manifold string) func(summary.Cell, store.Data) bool {
	return func(_ summary.Cell, d store.Data) bool { return d.Manifold == manifold }
}

func onBand(_ summary.Cell, d store.Data) bool {
	var ambient int
	_, err := fmt.Sscanf(d.Name, "band-%d", &ambient)
	return err == nil && d.Manifold == "sphere" && ambient == d.Ambient
}

func onSphere(c summary.Cell, d store.Data) bool { return d.Manifold == "sphere" && !onBand(c, d) }
func labelled(_ summary.Cell, d store.Data) bool { return len(d.Classes) > 0 }
func onRotations(_ summary.Cell, d store.Data) bool {
	return d.Manifold == "so3" && d.Name != "so3-mixture"
}

func variantOnSphere(c summary.Cell, d store.Data) bool {
	return onSphere(c, d) && !c.Outside && slices.Contains([]string{"rmf", "rmf-mt", "alpha-rmf", "irmf"}, c.Method)
}

func hasVariant(s *summary.Summary) bool {
	return slices.ContainsFunc(s.Cells, func(c summary.Cell) bool { return c.Method == "alpha-rmf" || c.Method == "irmf" })
}

// hasNLL also passes a sweep that is meant for an NLL table and may yet get there.
func hasNLL(s *summary.Summary) bool {
	return s.Has("nll") || s.Missing > 0 && (slices.Contains(s.Sweep.Tables, 8) || slices.Contains(s.Sweep.Tables, 9))
}

// showing makes a panel of the first metric, and of each other that some run has.
func showing(metrics ...string) func(*summary.Summary) []panel {
	return func(s *summary.Summary) []panel {
		return append([]panel{newPanel(s, metrics[0])}, present(s, metrics[1:]...)...)
	}
}

// Part returns the part of a sweep that Table n shows, or nil if the sweep does not fit it.
func Part(n int, s *summary.Summary) *summary.Summary {
	r := recipes[n]
	if part := s.Only(r.keep); len(part.Cells) > 0 && (r.fits == nil || r.fits(part)) {
		return part
	}
	return nil
}

// Choose returns the part that Table n shows of the latest sweep that offers it, or nil.
func Choose(c *summary.Catalog, n int) (*summary.Summary, error) {
	s, err := c.Latest(c.ForTable(n), func(s *summary.Summary) bool { return Part(n, s) != nil })
	if s == nil {
		return nil, err
	}
	return Part(n, s), nil
}

// Shipped names the shipped experiment that is meant for Table n.
func Shipped(n int) string { return recipes[n].experiment }

// Numbered makes the panels of the paper's Table n from the latest sweep that
// offers it. If none does, the error wraps summary.ErrNone.
func Numbered(c *summary.Catalog, n int, o Options) ([]Table, error) {
	if n < 1 || n > Last {
		return nil, fault.Input("there is no table %d; choose from 1 to %d", n, Last)
	}
	part, err := Choose(c, n)
	if err != nil {
		return nil, err
	}
	r := recipes[n]
	if part == nil {
		if c.Named {
			return nil, fault.Input("%w of %q has the runs for table %d; they come from: bench run %s", summary.ErrNone, c.Sweeps[0].Experiment, n, r.experiment)
		}
		return nil, fault.Input("%w has the runs for table %d; they come from: bench run %s", summary.ErrNone, n, r.experiment)
	}
	if r.panels == nil {
		return numberedSettings(c, n, o)
	}
	var all []Table
	panels := r.panels(part)
	for i, p := range panels {
		letter := ""
		if len(panels) > 1 {
			letter = mark(i)
		}
		p.id, p.number = fmt.Sprintf("%d-%s", n, p.id), n
		p.title = strings.TrimSpace(fmt.Sprintf("Table %d%s. %s %s", n, letter, p.title, r.subject))
		if n == 2 && i == 0 && o.Paper {
			p.notes = append(p.notes, "This is the geodesic kernel. The published Table 2 used the marginal one, and stands beside that.")
		}
		all = append(all, p.table(o))
	}
	return all, nil
}
