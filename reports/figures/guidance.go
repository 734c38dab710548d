package figures

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
)

// Guidance sets each class's test points above the samples guided to it, and the
// whole test set beside the samples that were not guided.
func Guidance(st *store.Store, datasets []Dataset) (*Figure, error) {
	f := &Figure{Caption: "Each class's test points, and one-step samples drawn with its label; then the whole test set, and samples drawn with no label."}
	for _, d := range datasets {
		guided := d.best(only(d.cells, summary.Cell.Guided))
		if err := f.addClasses(st, d.Data, guided); err != nil {
			return nil, err
		}
		test, err := testSet(st, d.Data, guided.First())
		if err != nil {
			return nil, err
		}
		test.title = "All classes"
		unguided, err := sampleSet(st, d.Data, guided.First(), "Conditional model, no label")
		if err != nil {
			return nil, err
		}
		sets, drawn := []set{test, unguided}, credit(guided)
		if others := only(d.cells, func(c summary.Cell) bool { return !c.Guided() && !c.Outside }); len(others) > 0 {
			// The same method without labels is the fair comparison.
			if same := only(others, func(c summary.Cell) bool { return c.Method == guided.Method }); len(same) > 0 {
				others = same
			}
			plain := d.best(others)
			samples, err := sampleSet(st, d.Data, plain.First(), "Unconditional model")
			if err != nil {
				return nil, err
			}
			sets, drawn = append(sets, samples), drawn+"; and "+credit(plain)
		}
		f.addRow(d.Data, sets)
		f.say(fmt.Sprintf("Drawn for %s, by best mean validation score and first finished seed: %s.", tables.DataTitle(d.Data), drawn))
		f.say(d.Notes...)
	}
	return f, nil
}

func (f *Figure) addClasses(st *store.Store, d store.Data, guided summary.Cell) error {
	const most, perRow = 12, 4
	test, testErr := st.TestPoints(guided.First().Data)
	samples, err := st.Samples(guided.First().Key)
	if err := cmp.Or(testErr, err); err != nil {
		return err
	}
	var above, below []set
	for label, class := range d.Classes[:min(len(d.Classes), most)] {
		of := func(p store.Points) [][]float64 { return pick(p, func(l int) bool { return l == label }) }
		known, made := of(test), of(samples)
		above = append(above, set{class, words.Count(len(known), "test point"), cloud{known, testKey.pen.color}})
		below = append(below, set{"Guided to " + class, words.Count(len(made), "sample"), cloud{made, sampleKey.pen.color}})
	}
	for i := 0; i < len(above); i += perRow {
		end := min(i+perRow, len(above))
		f.addRow(d, above[i:end])
		f.addRow(d, below[i:end])
	}
	if len(d.Classes) > most {
		f.say(fmt.Sprintf("The first %d of %d classes are drawn.", most, len(d.Classes)))
	}
	return nil
}

// addRow draws sets side by side, each in the first panel of its view.
func (f *Figure) addRow(d store.Data, sets []set) {
	v, panels := f.show(d, sets...)
	g := grid{columns: max(len(sets), v.columns-1), aspect: v.aspect}
	for each := range slices.Chunk(panels, len(panels)/len(sets)) {
		g.panels = append(g.panels, each[0])
	}
	if len(panels) > len(sets) {
		f.say("Only the first pair is drawn here.")
	}
	f.grids = append(f.grids, g)
}

func only(cells []summary.Cell, keep func(summary.Cell) bool) []summary.Cell {
	return slices.DeleteFunc(slices.Clone(cells), func(c summary.Cell) bool { return !keep(c) })
}
