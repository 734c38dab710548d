package figures

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rmfbench/rmfbench/reports/summary"
)

// Guidance sets each class's test points above the samples guided to it, and the
// whole test set beside the samples that were not guided.
func Guidance(src Source, datasets []Dataset) (*Figure, error) {
	f := &Figure{Caption: "Each class's test points, and one-step samples drawn with its label; then the whole test set, and samples drawn with no label."}
	for _, d := range datasets {
		for _, guided := range d.shown(only(d.cells, summary.Cell.Guided), d.best) {
			if err := f.addGuided(src, d, guided); err != nil {
				return nil, err
			}
		}
		f.say(d.Notes...)
	}
	return f, nil
}

func (f *Figure) addGuided(src Source, d Dataset, guided summary.Cell) error {
	const most, perRow = 12, 4
	test, testErr := src.testSet(guided.First(), "All classes")
	samples, err := src.sampleSet(guided.First(), "Conditional model, no label")
	if err := cmp.Or(testErr, err); err != nil {
		return err
	}
	views := test.views()
	if len(views) > 1 {
		f.say("Only the first view of the manifold is drawn here.")
	}
	var above, below []set
	for label, class := range d.Classes[:min(len(d.Classes), most)] {
		above, below = append(above, test.class(label, class)), append(below, samples.class(label, "Guided to "+class))
	}
	for i := 0; i < len(above); i += perRow {
		end := min(i+perRow, len(above))
		f.show(views[:1], above[i:end]...)
		f.show(views[:1], below[i:end]...)
	}
	if len(d.Classes) > most {
		f.say(fmt.Sprintf("The first %d of %d classes are drawn.", most, len(d.Classes)))
	}

	sets, drawn := []set{test, samples}, credit(guided)
	if others := only(d.cells, func(c summary.Cell) bool { return !c.Guided() && !c.Outside }); len(others) > 0 {
		// The same method without labels is the fair comparison.
		if same := only(others, func(c summary.Cell) bool { return c.Method == guided.Method }); len(same) > 0 {
			others = same
		}
		plain := d.best(others)
		if samples, err = src.sampleSet(plain.First(), "Unconditional model"); err != nil {
			return err
		}
		sets, drawn = append(sets, samples), drawn+"; and "+credit(plain)
	}
	f.show(views[:1], sets...)
	f.say(fmt.Sprintf("Drawn for %s, by best mean validation score and first finished seed: %s.", d.title(), drawn))
	return nil
}

func only(cells []summary.Cell, keep func(summary.Cell) bool) []summary.Cell {
	return slices.DeleteFunc(slices.Clone(cells), func(c summary.Cell) bool { return !keep(c) })
}
