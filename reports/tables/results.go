package tables

import (
	"fmt"
	"slices"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
)

// Brief is a sweep's leading metrics at 1 NFE. Those of a lone dataset share one table.
func Brief(s *summary.Summary) []Table {
	return byManifold(s, Panel.Table, func(part *summary.Summary) []Panel {
		panels := slices.DeleteFunc(mainPanels(part), func(p Panel) bool { return p.Metric == metric.MMDFine })
		if len(s.Data) != 1 || len(panels) < 2 {
			return panels
		}
		both, d := panels[0], s.Data[0]
		both.Title, both.Notes, both.Columns = DataTitle(d)+" at 1 NFE", []string{floorNote}, nil
		for _, p := range panels {
			both.Columns = append(both.Columns, Column{d, heading(p.Metric), p.Metric})
		}
		return []Panel{both}
	})
}

// Results makes tables of whatever a sweep holds. fill is Panel.Table, or adds to it.
func Results(s *summary.Summary, fill func(Panel) Table) ([]Table, error) {
	all := byManifold(s, fill, func(s *summary.Summary) []Panel {
		logsCosine := s.Only(func(c summary.Cell) bool { return c.Has(metric.CosineMean) })
		return slices.Concat(
			Panels(s, s.Distances()...), ClassPanels(s), nfePanels(s),
			Present(s, metric.Memorisation, metric.NLL, metric.NLLNovel, metric.InBand, metric.EpochsToConverge),
			Present(logsCosine, metric.CosineMean, metric.ConflictShare))
	})
	overview, err := Overview(s)
	return append(all, overview...), err
}

// byManifold makes panels of all the datasets at once, or by manifold if they are many.
func byManifold(s *summary.Summary, fill func(Panel) Table, panels func(*summary.Summary) []Panel) (all []Table) {
	const widest = 5
	var manifolds []string
	for _, d := range s.Data {
		if !slices.Contains(manifolds, d.Manifold) {
			manifolds = append(manifolds, d.Manifold)
		}
	}
	if len(s.Data) > 0 && (len(s.Data) <= widest || len(manifolds) == 1) {
		manifolds = []string{""}
	}
	for _, manifold := range manifolds {
		for _, p := range panels(s.Only(func(c summary.Cell) bool { return manifold == "" || c.Data.Manifold == manifold })) {
			if manifold != "" {
				p.ID, p.Title = manifold+"-"+p.ID, p.Title+" ("+manifold+")"
			}
			all = append(all, fill(p))
		}
	}
	return all
}

// Panels makes a panel of the first metric, and of each other that is Present.
func Panels(s *summary.Summary, metrics ...metric.Metric) []Panel {
	return append([]Panel{NewPanel(s, metrics[0])}, Present(s, metrics[1:]...)...)
}

// Present makes a panel of each metric that some run has, without the datasets whose finished runs all lack it.
func Present(s *summary.Summary, metrics ...metric.Metric) (panels []Panel) {
	for _, m := range metrics {
		wanted := map[string]bool{}
		for _, d := range s.Data {
			on := s.On(d)
			wanted[d.Name] = on.Has(m) || !slices.ContainsFunc(on.Cells, func(c summary.Cell) bool { return len(c.Done) > 0 })
		}
		if s.Has(m) {
			panels = append(panels, NewPanel(s.Only(func(c summary.Cell) bool { return wanted[c.Dataset] }), m))
		}
	}
	return panels
}

// mainPanels has each leading metric on the datasets where it leads.
func mainPanels(s *summary.Summary) (panels []Panel) {
	main := map[string][]metric.Metric{}
	for _, d := range s.Data {
		main[d.Name] = s.Main(d)
	}
	for _, m := range s.Distances() {
		part := s.Only(func(c summary.Cell) bool { return slices.Contains(main[c.Dataset], m) })
		if len(part.Data) > 0 && (m == main[part.Data[0].Name][0] || part.Has(m)) {
			panels = append(panels, NewPanel(part, m))
		}
	}
	return panels
}

// nfePanels have a group of rows for each number of network evaluations.
func nfePanels(s *summary.Summary) []Panel {
	panels := mainPanels(s.Only(s.ByNFE))
	for i, p := range panels {
		rows := p.Groups[0]
		p.ID, p.Title, p.Groups, p.Notes = p.ID+"-by-nfe", heading(p.Metric)+" by number of network evaluations", nil, nil
		for _, n := range p.Summary.NFEs() {
			var group []PanelRow
			for _, r := range rows {
				if p.Summary.Only(r.Cell.SameRow).Has(p.Metric.At(n)) {
					group = append(group, PanelRow{Cell: r.Cell, Label: fmt.Sprintf("%s, %d NFE", r.Label, n), NFE: n})
				}
			}
			p.Groups = append(p.Groups, group)
		}
		panels[i] = p
	}
	return panels
}

// ClassPanels has a panel for each labelled dataset, with a column for each class.
func ClassPanels(s *summary.Summary) (panels []Panel) {
	for _, d := range s.Data {
		if len(d.Classes) == 0 {
			continue
		}
		p := NewPanel(s.On(d), metric.MMD)
		p.ID, p.Title = "classes-"+distinctSlug(d), p.Title+" by class on "+DataTitle(d)
		p.Notes = append(p.Notes, "Guided samples are drawn with the column's label, and for the whole set with labels as often as the training set has them. "+
			`“No label” rows sample the same network without one. The last column has the fine-scale kernel.`)
		p.Notes, p.Columns, d.Notes = append(p.Notes, d.Notes...), nil, nil
		for _, class := range d.Classes {
			p.Columns = append(p.Columns, Column{d, class, metric.MMD.For(class)})
		}
		whole := "All classes"
		if d.Paper {
			whole = "Mixture"
		}
		p.Columns = append(p.Columns, Column{d, whole, metric.MMD}, Column{d, whole + ", fine", metric.MMDFine})
		var rows []PanelRow
		for _, r := range p.Groups[0] {
			rows = append(rows, guidanceRows(r)...)
		}
		p.Groups[0] = rows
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

// guidanceRows says whether a finished network was conditional, and if so adds its samples without a label.
func guidanceRows(r PanelRow) []PanelRow {
	c := r.Cell
	if len(c.Done) == 0 || !c.Trained() {
		return []PanelRow{r}
	}
	if c.Row == fmt.Sprint("guidance.conditional=", c.Guided()) {
		r.Label = c.Name
	}
	if !c.Guided() {
		return []PanelRow{{Cell: c, Label: r.Label + ", unconditional"}}
	}
	return []PanelRow{{Cell: c, Label: r.Label + ", no label", Unguided: true}, {Cell: c, Label: r.Label + ", guided"}}
}
