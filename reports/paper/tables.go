package paper

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
)

// LastTable is the highest number among the paper's tables.
const LastTable = 11

// A table says how to make one of the paper's from a sweep.
type table struct {
	subject    string                                     // ends each panel's title
	experiment string                                     // the shipped one that is meant for it
	keep       func(summary.Cell) bool                    // the part of a sweep that it shows
	fits       func(part *summary.Summary) bool           // what else it asks of that part, if not nil
	panels     func(part *summary.Summary) []tables.Panel // nil for the tables of settings
}

var numbered = [LastTable + 1]table{
	1:  {"on the sphere", "sphere", onSphere, nil, samplePanels(metric.MMD, metric.MMDFine)},
	2:  {"on tori", "torus", onTorus, nil, samplePanels(metric.MMD, metric.MMDMarginal, metric.MMDFine)},
	3:  {"on SO(3)", "so3", func(c summary.Cell) bool { return onSO3(c) && c.Dataset != "so3-mixture" }, nil, samplePanels(metric.MMD, metric.MMDFine)},
	4:  {"", "guidance", labelled, nil, tables.ClassPanels},
	5:  {"on hyperspheres", "hypersphere", onBand, nil, samplePanels(metric.MMD, metric.MMDFine, metric.EpochsToConverge, metric.InBand)},
	6:  {"of the MeanFlow variants on the sphere", "sphere", variantOnSphere, hasVariant, samplePanels(metric.MMD, metric.MMDFine)},
	7:  {"", "throughput", hasNetwork, nil, speedPanels},
	8:  {"on the sphere", "sphere", onSphere, hasNLL, nllPanels},
	9:  {"on tori", "torus", onTorus, hasNLL, nllPanels},
	10: {"on the sphere and tori", "sphere", func(c summary.Cell) bool { return !c.Outside && (onSphere(c) || onTorus(c)) }, nil, nil},
	11: {"on SO(3)", "so3", func(c summary.Cell) bool { return !c.Outside && onSO3(c) }, nil, nil},
}

func onBand(c summary.Cell) bool {
	return c.Data.Manifold == "sphere" && c.Dataset == fmt.Sprint("band-", c.Data.Ambient)
}

func onSphere(c summary.Cell) bool { return c.Data.Manifold == "sphere" && !onBand(c) }
func onTorus(c summary.Cell) bool  { return c.Data.Manifold == "torus" }
func onSO3(c summary.Cell) bool    { return c.Data.Manifold == "so3" }
func labelled(c summary.Cell) bool { return len(c.Data.Classes) > 0 }

// hasNetwork also passes a cell that has no result yet to tell by.
func hasNetwork(c summary.Cell) bool { return !c.Outside && (c.Trained() || len(c.Done) == 0) }

func variantOnSphere(c summary.Cell) bool {
	return onSphere(c) && !c.Outside && slices.Contains([]string{"rmf", "rmf-mt", "alpha-rmf", "irmf"}, c.Method)
}

func hasVariant(s *summary.Summary) bool {
	return slices.ContainsFunc(s.Cells, func(c summary.Cell) bool { return c.Method == "alpha-rmf" || c.Method == "irmf" })
}

// hasNLL also passes a sweep that is meant for an NLL table and may yet get there.
func hasNLL(s *summary.Summary) bool {
	return s.Has(metric.NLL) || s.Missing > 0 && (slices.Contains(s.Sweep.Tables, 8) || slices.Contains(s.Sweep.Tables, 9))
}

// samplePanels shows the paper's metrics, and after them those without a fixed scale if they lead on some dataset.
func samplePanels(metrics ...metric.Metric) func(*summary.Summary) []tables.Panel {
	return func(s *summary.Summary) []tables.Panel {
		if s.Distances()[0] == metric.MMD {
			return tables.Panels(s, metrics...)
		}
		return append(tables.Panels(s, metrics...), tables.Present(s, metric.MMDScaled, metric.NNAccuracy)...)
	}
}

func nllPanels(s *summary.Summary) []tables.Panel {
	return tables.Panels(s, metric.NLL, metric.NLLNovel)
}

func speedPanels(s *summary.Summary) []tables.Panel {
	p := tables.NewPanel(s, metric.StepsPerSecond)
	var machines []string
	for _, c := range s.Cells {
		for _, run := range c.Done {
			set := func(key string) string { return store.SettingText(run.Settings[key]) }
			text := fmt.Sprintf("a %s %s×%s network at batch %s, on the %s engine (%s, %s, up to %s)", set("network.kind"), set("network.layers"),
				set("network.width"), set("train.batch"), run.Engine, run.ISA, run.CPU, words.Count(run.Threads, "thread"))
			if !slices.Contains(machines, text) {
				machines = append(machines, text)
			}
		}
	}
	if machines != nil {
		p.Notes = []string{"Timed with " + strings.Join(machines, "; and ") + ". Runs that train side by side share the cores."}
	}
	return []tables.Panel{p}
}

// tableParts returns the parts of sweeps that Table n may show, the one to show first.
func (r Report) tableParts(n int) ([]*summary.Summary, error) {
	t := numbered[n]
	return r.parts(n, func(s store.Sweep) []int { return s.Tables }, func(s *summary.Summary) *summary.Summary {
		if part := s.Only(t.keep); len(part.Cells) > 0 && (t.fits == nil || t.fits(part)) {
			return inOrder(part)
		}
		return nil
	})
}

// CommandFor gives the runs of Table n.
func CommandFor(n int) string { return "bench run " + numbered[n].experiment }

// ShowsResults reports whether Table n shows what a sweep was run for. Its settings
// alone do not, nor its speed unless it is meant for that.
func ShowsResults(n int, s store.Sweep) bool {
	return numbered[n].panels != nil && (n != 7 || slices.Contains(s.Tables, n))
}

// Table makes the panels of Table n. If no sweep offers it, the error wraps summary.ErrNone.
func (r Report) Table(n int) (all []tables.Table, err error) {
	if n < 1 || n > LastTable {
		return nil, fault.Input("there is no table %d; choose from 1 to %d", n, LastTable)
	}
	parts, err := r.tableParts(n)
	switch {
	case err != nil:
		return nil, err
	case parts == nil && r.Named:
		return nil, fault.Input("%w of %q has the runs for table %d; they come from: %s", summary.ErrNone, r.Sweeps[0].Experiment, n, CommandFor(n))
	case parts == nil:
		return nil, fault.Input("%w has the runs for table %d; they come from: %s", summary.ErrNone, n, CommandFor(n))
	case numbered[n].panels == nil:
		all = []tables.Table{r.settings(parts)}
	default:
		for _, p := range numbered[n].panels(parts[0]) {
			p.ByMean = true
			all = append(all, r.fill(p, n))
		}
	}
	for i := range all {
		t := &all[i]
		t.ID, t.Number, t.Title = fmt.Sprintf("%d-%s", n, t.ID), fmt.Sprint("Table ", n), strings.TrimSpace(t.Title+" "+numbered[n].subject)
		if len(all) > 1 && i < 26 {
			t.Number += string(rune('a' + i))
		}
	}
	if n == 2 && r.Published {
		all[0].Notes = append(all[0].Notes, "This is the geodesic kernel. The published Table 2 used the marginal one, and stands beside that.")
	}
	return all, nil
}

// Results makes tables of whatever a sweep holds.
func (r Report) Results(s *summary.Summary) ([]tables.Table, error) {
	return tables.Results(s, func(p tables.Panel) tables.Table { return r.fill(p, 0) })
}

// settings makes Table 10 or 11. These span experiments, so each dataset's column comes
// from the first part that has it, among the first of each experiment.
func (r Report) settings(parts []*summary.Summary) tables.Table {
	var columns []*summary.Summary
	experiments, datasets := map[string]bool{}, map[string]bool{}
	for _, part := range parts {
		for _, d := range part.Data {
			if !experiments[part.Sweep.Experiment] && !datasets[d.Name] {
				columns, datasets[d.Name] = append(columns, part.On(d)), true
			}
		}
		experiments[part.Sweep.Experiment] = true
	}
	place := func(s *summary.Summary) uint { return uint(publishedSettings.column(s.Data[0].Name)) } // others last
	slices.SortStableFunc(columns, func(a, b *summary.Summary) int { return cmp.Compare(place(a), place(b)) })
	if !r.Published || publishedSettings.column(columns[0].Data[0].Name) < 0 {
		return tables.Settings(nil, columns...)
	}
	t := tables.Settings(publishedSettings.at, columns...)
	t.Notes = append(t.Notes, `The “paper” columns are the settings of Zhong et al. (arXiv 2603.10718).`, publishedSettings.caveat)
	return t
}
