package tables

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
)

// leadingSettings come first, under names for readers. Others go by their keys.
var leadingSettings = []struct{ key, label string }{
	{"coordinates", "Coordinates"}, {"network.kind", "Network"}, {"network.layers", "Layers"}, {"network.width", "Width"},
	{"train.lr", "Learning rate"}, {"train.weight_decay", "Weight decay"}, {"train.batch", "Batch size"},
	{"train.equal", "Share with r = t"}, {"train.steps", "Steps"}, {"epochs", "Epochs"},
}

// Settings tabulates the settings that the reported runs had, with a column for each dataset
// of each part. published gives the figure to set beside a row's key on a dataset, if not nil.
func Settings(published func(key, dataset string) string, parts ...*summary.Summary) Table {
	t := Table{
		ID: "settings", Title: "Settings of the runs", Source: "Read from the stored runs of the sweep named in each column.", Header: Texts("Setting"),
		Notes: []string{"Epochs are steps × batch / training points. A setting is left out for the methods that do not read it."},
	}
	if t.drawOn(parts...); published == nil {
		published = func(string, string) string { return "" }
	}
	var names []string
	var values []map[string]*tally
	sweeps, sizes, keys := Texts("Sweep"), Texts(SizeRow), map[string]*tally{}
	for _, s := range parts {
		for _, d := range s.Data {
			t.Header = append(t.Header, Cell{Text: DataTitle(d), Notes: d.Notes})
			size := sizeCell(d)
			size.Paper = published("size", d.Name)
			sweeps, sizes = append(sweeps, Cell{Text: s.ID()}), append(sizes, size)
			names, values = append(names, d.Name), append(values, tallies(s.On(d).Cells))
			maps.Copy(keys, values[len(values)-1])
		}
	}
	t.Add(sweeps...)
	t.Add(sizes...)
	add := func(key, label string, rule bool) {
		row := Texts(label)
		for i, name := range names {
			cell := values[i][key].cell()
			cell.Paper = published(key, name)
			row = append(row, cell)
		}
		t.Rows = append(t.Rows, Row{Cells: row, Rule: rule})
		delete(keys, key)
	}
	for i, s := range leadingSettings {
		add(s.key, s.label, i == 0)
	}
	for i, key := range slices.Sorted(maps.Keys(keys)) {
		add(key, key, i == 0)
	}
	return t
}

// tallies collects each setting's values over the cells of one dataset.
func tallies(cells []summary.Cell) map[string]*tally {
	all := map[string]*tally{}
	for _, c := range cells {
		settings := map[string]any{"coordinates": c.Data.Ambient}
		if !c.Outside {
			maps.Copy(settings, c.First().Settings)
		}
		if steps, trains := settings["train.steps"].(float64); trains {
			batch, _ := settings["train.batch"].(float64)
			settings["epochs"] = FormatNumber(steps*batch/float64(c.Data.Train), 1)
		}
		for key, value := range settings {
			if key == "command" || strings.HasPrefix(key, "score.") || strings.HasPrefix(key, "guidance.") && len(c.Data.Classes) == 0 {
				continue
			}
			if all[key] == nil {
				all[key] = &tally{users: map[string][]string{}}
			}
			all[key].add(words.WithoutPaths(setting(value)), c.Label())
		}
	}
	return all
}

// A tally lists the values of one setting, and the rows that have each.
type tally struct {
	values []string
	users  map[string][]string
}

func (t *tally) add(value, label string) {
	if t.users[value] == nil {
		t.values = append(t.values, value)
	}
	t.users[value] = append(t.users[value], label)
}

// cell shows the commonest value, and footnotes the others.
func (t *tally) cell() Cell {
	if t == nil {
		return Cell{Text: Absent}
	}
	cell := Cell{Text: slices.MaxFunc(t.values, func(a, b string) int { return cmp.Compare(len(t.users[a]), len(t.users[b])) })}
	var others []string
	for _, value := range t.values {
		if value != cell.Text {
			others = append(others, value+" for "+words.List(t.users[value]))
		}
	}
	if others != nil {
		cell.Notes = []string{"But " + strings.Join(others, "; ") + "."}
	}
	return cell
}

// setting prints a setting's value, which may be absent.
func setting(value any) string {
	if value == nil {
		return Absent
	}
	return store.SettingText(value)
}
