package tables

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
)

// A settingsColumn is a dataset, and the sweep that its settings come from.
type settingsColumn struct {
	sweep *summary.Summary
	data  store.Data
}

// numberedSettings makes Table 10 or 11. These span experiments, so each dataset's
// column comes from the latest sweep that offers the table and has that dataset.
func numberedSettings(c *summary.Catalog, n int, o Options) ([]Table, error) {
	var columns []settingsColumn
	seen := map[string]bool{}
	for _, sweep := range c.Sweeps {
		if seen[sweep.Experiment] || !c.ForTable(n)(sweep) {
			continue
		}
		s, err := c.Load(sweep)
		if err != nil {
			return nil, err
		}
		part := Part(n, s)
		if part == nil {
			continue
		}
		seen[sweep.Experiment] = true
		for _, d := range part.Data {
			if !slices.ContainsFunc(columns, func(c settingsColumn) bool { return c.data.Name == d.Name }) {
				columns = append(columns, settingsColumn{part, d})
			}
		}
	}
	order := strings.Fields(publishedSettings.columns)
	place := func(c settingsColumn) uint { return uint(slices.Index(order, c.data.Name)) } // others last
	slices.SortStableFunc(columns, func(a, b settingsColumn) int { return cmp.Compare(place(a), place(b)) })
	t := settingsTable(columns, o)
	t.ID, t.Title = fmt.Sprintf("%d-settings", n), fmt.Sprintf("Table %d. Settings of the runs %s", n, recipes[n].subject)
	return []Table{t}, nil
}

// Settings tabulates the settings that a sweep's reported runs had, by dataset.
func Settings(s *summary.Summary) Table {
	part := s.Only(func(c summary.Cell, _ store.Data) bool { return builtIn(c) })
	var columns []settingsColumn
	for _, d := range part.Data {
		columns = append(columns, settingsColumn{part, d})
	}
	t := settingsTable(columns, Options{})
	t.ID, t.Title = "settings", "Settings of the runs"
	return t
}

// leadingSettings come first, under names for readers. Others go by their keys.
var leadingSettings = []struct{ key, label string }{
	{"coordinates", "Coordinates"}, {"network.kind", "Network"}, {"network.layers", "Layers"}, {"network.width", "Width"},
	{"train.lr", "Learning rate"}, {"train.weight_decay", "Weight decay"}, {"train.batch", "Batch size"},
	{"train.equal", "Share with r = t"}, {"train.steps", "Steps"}, {"epochs", "Epochs"},
}

func settingsTable(columns []settingsColumn, o Options) Table {
	t := Table{
		Source: "Read from the stored runs of the sweep named in each column.", Header: Texts("Setting"),
		Notes: []string{"All runs use AdamW with a cosine schedule. Epochs are steps × batch / training points. A setting is left out for the methods that do not read it."},
	}
	sweeps, sizes := Texts("Sweep"), Texts("Dataset size")
	var parts []*summary.Summary
	values := make([]map[string]*tally, len(columns))
	keys := map[string]bool{}
	for i, c := range columns {
		t.Header = append(t.Header, Cell{Text: DataTitle(c.data), Notes: c.data.Notes})
		sweeps = append(sweeps, Cell{Text: fmt.Sprintf("%d (%s)", c.sweep.Sweep.ID, c.sweep.Sweep.Experiment)})
		sizes = append(sizes, sizeCell(c.data, o))
		parts, t.Sweeps = append(parts, c.sweep), append(t.Sweeps, c.sweep.Sweep)
		values[i] = c.tallies()
		for key := range values[i] {
			keys[key] = true
		}
	}
	t.Commands = commands(parts...)
	t.Add(sweeps...)
	t.Add(sizes...)
	add := func(key, label string, rule bool) {
		row := Texts(label)
		for i, c := range columns {
			cell := values[i][key].cell()
			if o.Paper {
				cell.Paper = publishedSettings.at(key, c.data.Name)
			}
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
	if slices.ContainsFunc(sizes, func(c Cell) bool { return c.Paper != "" }) {
		t.Notes = append(t.Notes, `The “paper” columns are the settings of Zhong et al. (arXiv 2603.10718).`, publishedSettings.caveat)
	}
	return t
}

// tallies collects each setting's values over the column's methods.
func (c settingsColumn) tallies() map[string]*tally {
	all := map[string]*tally{}
	for _, cell := range c.sweep.Cells {
		if cell.Dataset != c.data.Name || cell.Settings() == nil {
			continue
		}
		settings := maps.Clone(cell.Settings())
		settings["coordinates"] = c.data.Ambient
		if steps, trains := settings["train.steps"].(float64); trains {
			batch, _ := settings["train.batch"].(float64)
			settings["epochs"] = FormatNumber(steps*batch/float64(c.data.Train), 1)
		}
		for key, value := range settings {
			if strings.HasPrefix(key, "score.") || strings.HasPrefix(key, "guidance.") && len(c.data.Classes) == 0 {
				continue
			}
			if all[key] == nil {
				all[key] = &tally{users: map[string][]string{}}
			}
			all[key].add(setting(value), cell.Label)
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
		return Cell{Text: absent}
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
		return absent
	}
	return store.SettingText(value)
}
