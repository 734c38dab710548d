package tables

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
)

// Brief is a sweep's MMD at 1 NFE, in one table unless it has many datasets.
func Brief(s *summary.Summary) []Table { return byGroup(s, Options{}, showing("mmd")) }

// Results makes tables of whatever a sweep holds.
func Results(s *summary.Summary) []Table { return Options{}.Results(s) }

// Results makes tables of whatever a sweep holds.
func (o Options) Results(s *summary.Summary) []Table {
	return byGroup(s, o, func(s *summary.Summary) []panel {
		return slices.Concat(
			showing("mmd", "mmd_fine", "mmd_marginal")(s), guidancePanels(s.Only(labelled)), nfePanels(s),
			present(s, "memorisation", "nll", "in_band", "epochs_to_converge"), present(s.Only(logsCosine), "cosine_mean", "conflict_share"))
	})
}

// byGroup makes panels of all the datasets at once, or by manifold if they are many.
func byGroup(s *summary.Summary, o Options, panels func(*summary.Summary) []panel) (all []Table) {
	const widest = 5
	var manifolds []string
	for _, d := range s.Data {
		if !slices.Contains(manifolds, d.Manifold) {
			manifolds = append(manifolds, d.Manifold)
		}
	}
	if len(s.Data) <= widest || len(manifolds) == 1 {
		manifolds = []string{""}
	}
	for _, manifold := range manifolds {
		part := s.Only(func(_ summary.Cell, d store.Data) bool { return manifold == "" || d.Manifold == manifold })
		if len(part.Cells) == 0 {
			continue
		}
		for _, p := range panels(part) {
			if manifold != "" {
				p.id, p.title = manifold+"-"+p.id, p.title+" ("+manifold+")"
			}
			all = append(all, p.table(o))
		}
	}
	return all
}

// present makes a panel of each metric that some run has, on the datasets where one does.
func present(s *summary.Summary, metrics ...string) (panels []panel) {
	for _, metric := range metrics {
		part := s.Only(func(_ summary.Cell, d store.Data) bool {
			_, has := s.Reference(d.Name, metric)
			_, begun := s.Reference(d.Name, "mmd")
			return has || !begun
		})
		if part.Has(metric) {
			panels = append(panels, newPanel(part, metric))
		}
	}
	return panels
}

// Evaluations lists the numbers of network evaluations that these metrics score, ascending.
func Evaluations(metrics []string) (counts []int) {
	for _, name := range metrics {
		if name == "mmd" {
			counts = append(counts, 1)
		} else if digits, ok := strings.CutPrefix(name, "mmd_nfe"); ok {
			if n, err := strconv.Atoi(digits); err == nil && n > 1 {
				counts = append(counts, n)
			}
		}
	}
	slices.Sort(counts)
	return counts
}

// nfePanels have a row for each method and number of network evaluations.
func nfePanels(s *summary.Summary) (panels []panel) {
	counts := Evaluations(s.Metrics())
	if len(counts) <= 1 {
		return nil
	}
	for _, p := range present(s.Only(hasNetwork), "mmd", "mmd_fine") {
		rows := p.rows
		p.id, p.title = p.id+"-by-nfe", strings.Replace(p.title, "at 1 NFE", "by number of network evaluations", 1)
		p.rows, p.direction, p.notes = nil, 0, nil
		for _, r := range rows {
			for _, n := range counts {
				row := panelRow{Cell: r.Cell, rule: n == 1}
				row.Label = fmt.Sprintf("%s, %d NFE", r.Label, n)
				if n > 1 {
					row.metric = func(metric string) string { return fmt.Sprintf("%s_nfe%d", metric, n) }
				}
				p.rows = append(p.rows, row)
			}
		}
		panels = append(panels, p)
	}
	return panels
}

// guidancePanels has a panel for each labelled dataset, with a column for each class.
func guidancePanels(s *summary.Summary) (panels []panel) {
	for _, d := range s.Data {
		p := newPanel(s.Only(func(_ summary.Cell, other store.Data) bool { return other.Key == d.Key }), "mmd")
		p.id, p.title = "classes-"+distinctSlug(d), p.title+" by class on "+DataTitle(d)
		p.notes = append(p.notes, "Guided samples are drawn with the column's label, and for the mixture with labels as often as the training set has them. "+
			`“No label” rows sample the same network without one. The last column has the fine-scale kernel.`)
		bare := d
		bare.Notes = nil
		p.notes = append(p.notes, d.Notes...)
		p.columns = nil
		for _, class := range d.Classes {
			p.columns = append(p.columns, column{bare, class, "mmd_class_" + class})
		}
		p.columns = append(p.columns, column{bare, "Mixture", "mmd"}, column{bare, "Mixture, fine", "mmd_fine"})
		rows := p.rows
		p.rows = nil
		for _, r := range rows {
			p.rows = append(p.rows, guidanceRows(r)...)
		}
		panels = append(panels, p)
	}
	return panels
}

// distinctSlug keeps apart the datasets whose names Slug would reduce to the same.
func distinctSlug(d store.Data) string {
	if Slug(d.Name) == d.Name && len(d.Name) <= 24 {
		return d.Name
	}
	return Slug(fmt.Sprintf("%.8s-%s", d.Key, d.Name))
}

func guidanceRows(r panelRow) []panelRow {
	if !builtIn(r.Cell) {
		return []panelRow{r}
	}
	kind := "unconditional"
	if Guided(r.Cell) {
		kind = "guided"
	}
	name := GuidedName(r.Cell)
	r.Label, r.published = name+", "+kind, ""
	if r.Method == "rmf" || r.Method == "rmf-mt" {
		r.published = kind
	}
	if kind != "guided" {
		return []panelRow{r}
	}
	bare := panelRow{Cell: r.Cell, metric: func(metric string) string { return strings.Replace(metric, "mmd", "mmd_unguided", 1) }}
	bare.Label = name + ", no label"
	return []panelRow{bare, r}
}

// GuidedName is a cell's label without a row that says no more than Guided does.
func GuidedName(c summary.Cell) string {
	return strings.TrimSuffix(c.Label, fmt.Sprintf(" (conditional=%t)", Guided(c)))
}

// Guided reports whether a cell on a labelled dataset is of conditional networks.
func Guided(c summary.Cell) bool {
	if len(c.Done) > 0 {
		return len(c.Values("mmd_unguided")) > 0
	}
	return !strings.Contains(c.Row, "guidance.conditional=false") && c.Settings()["guidance.conditional"] != false
}

func speedPanels(s *summary.Summary) []panel {
	p := newPanel(s, summary.Speed)
	var machines []string
	for _, c := range s.Cells {
		for _, run := range c.Done {
			set := func(key string) string { return setting(run.Settings[key]) }
			text := fmt.Sprintf("a %s %s×%s network at batch %s, on the %s engine (%s, %s, up to %s)", set("network.kind"), set("network.layers"),
				set("network.width"), set("train.batch"), run.Engine, run.ISA, run.CPU, words.Count(run.Threads, "thread"))
			if !slices.Contains(machines, text) {
				machines = append(machines, text)
			}
		}
	}
	if machines != nil {
		p.notes = []string{"Timed with " + strings.Join(machines, "; and ") + ". Runs that train side by side share the cores."}
	}
	return []panel{p}
}

// builtIn reports whether a cell's method is one that this program trains.
func builtIn(c summary.Cell) bool { return !c.Outside && c.Settings()["command"] == nil }

// hasNetwork reports whether a cell's method takes optimiser steps and network evaluations.
func hasNetwork(c summary.Cell, _ store.Data) bool {
	return !c.Outside && (c.Settings() == nil || c.Settings()["train.batch"] != nil)
}

// logsCosine reports whether a cell's runs logged the gradient cosine.
func logsCosine(c summary.Cell, _ store.Data) bool { return len(c.Values("cosine_mean")) > 0 }
