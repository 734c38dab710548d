package figures

import "cmp"

// show draws sets side by side in each view, and puts the views in the caption and legend.
func (f *Figure) show(views []view, sets ...set) {
	for _, v := range views {
		f.say(v.caption...)
		f.explain(v.legend...)
		var panels []panel
		tallest := v.y // histograms differ in height
		for _, s := range sets {
			p := v.draw(nil, s.cloud)
			p.title, p.subtitle = s.title, s.count(v)
			if len(s.rows) == 0 {
				p.marks = append(p.marks, notice("No points are stored"))
			}
			if panels = append(panels, p); p.y.length() > tallest.length() {
				tallest = p.y
			}
		}
		for i := range panels {
			panels[i].y = tallest
		}
		f.addViews(v, panels)
	}
}

// addViews appends panels that belong side by side to the last grid if that has their shape, and else starts a new one.
func (f *Figure) addViews(v view, panels []panel) {
	g := grid{columns: v.columns, aspect: v.aspect, together: len(panels)}
	if last := len(f.grids) - 1; last >= 0 && f.grids[last].aspect == g.aspect && f.grids[last].together == g.together {
		g, f.grids = f.grids[last], f.grids[:last]
	}
	g.panels = append(g.panels, panels...)
	f.grids = append(f.grids, g)
}

// BesideTest sets each dataset's samples beside its test points.
func BesideTest(src Source, datasets []Dataset) (*Figure, error) {
	f := &Figure{Caption: "Test points, and samples from the first finished seed."}
	for _, d := range datasets {
		cells := d.shown(d.cells, d.best)
		test, err := src.testSet(cells[0].First(), d.title())
		if err != nil {
			return nil, err
		}
		sets := []set{test}
		for _, c := range cells {
			samples, err := src.sampleSet(c.First(), c.Label())
			if err != nil {
				return nil, err
			}
			sets = append(sets, samples)
		}
		f.show(test.views(), sets...)
	}
	f.account(datasets)
	return f, nil
}

// Overlaid draws each dataset's test points over its samples, in its first view.
func Overlaid(src Source, datasets []Dataset) (*Figure, error) {
	f := &Figure{Caption: "Test points over samples from the first finished seed.", legend: []key{testKey}}
	for _, d := range datasets {
		var v view
		var panels []panel
		for i, c := range d.shown(d.cells, d.best) {
			test, testErr := src.testSet(c.First(), d.title())
			samples, err := src.sampleSet(c.First(), c.Label())
			if err := cmp.Or(testErr, err); err != nil {
				return nil, err
			}
			if i == 0 {
				v = test.views()[0]
			}
			p := v.draw(nil, samples.cloud, test.cloud)
			p.title, p.subtitle = test.title+": "+samples.title, samples.count(v)+"; "+test.count(v)
			panels = append(panels, p)
			f.explain(key{c.Name, pen{color: samples.color, shape: dot}})
		}
		f.addViews(v, panels)
		f.say(v.caption...)
	}
	f.account(datasets)
	return f, nil
}
