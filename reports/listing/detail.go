package listing

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
)

// A Detail is all that a store knows of one run.
type Detail struct {
	run    store.Run
	data   store.Data // the zero value if the store lacks it
	curves store.Curves
	files  []string
}

// Describe gathers a run's Detail.
func Describe(st *store.Store, r store.Run) (d Detail, err error) {
	d.run = r
	if d.data, err = st.Data(r.Data); err != nil && !errors.Is(err, store.ErrNotFound) {
		return d, err
	}
	entries, _ := os.ReadDir(st.RunFolder(r.Key)) // a run need not have any
	d.files = []string{}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			d.files = append(d.files, filepath.Join(st.RunFolder(r.Key), entry.Name()))
		}
	}
	d.curves, err = st.Curves(r.ID)
	return d, err
}

// WriteJSON writes the run's Record with its data's hash, its files and its whole curves.
func (d Detail) WriteJSON(w io.Writer) error {
	type series struct {
		Steps  []int         `json:"steps"`
		Values []store.Float `json:"values"`
	}
	curves := map[string]series{}
	for name, points := range d.curves {
		var s series
		for _, p := range points {
			s.Steps, s.Values = append(s.Steps, p.Step), append(s.Values, store.Float(p.Value))
		}
		curves[name] = s
	}
	return json.NewEncoder(w).Encode(struct {
		Record
		DataHash  string            `json:"data_hash"`
		SplitSeed uint32            `json:"split_seed"`
		Files     []string          `json:"files"`
		Curves    map[string]series `json:"curves"`
	}{record(&d.run), d.data.Hash, d.data.SplitSeed, d.files, curves})
}

// WriteText writes the run for people.
func (d Detail) WriteText(w io.Writer) error {
	all := []tables.Table{d.overview(), d.metrics(), d.settings(), d.curveEnds()}
	return tables.Write(w, "text", slices.DeleteFunc(all, func(t tables.Table) bool { return len(t.Rows) == 0 })...)
}

func (d Detail) overview() tables.Table {
	r := d.run
	t := tables.Table{Title: fmt.Sprint("Run ", r.ID), Header: tables.Texts("field", "value")}
	for _, c := range fields[1:] {
		if text := rounded(c.value(&r)); text != "" && c.Name != "error" {
			t.AddText(c.Name, text)
		}
	}
	if len(r.Experiments) > 1 {
		t.AddText("also planned by", strings.Join(r.Experiments[1:], ", "))
	}
	if data := d.data; data.Key != "" {
		t.AddText("data hash", data.Hash)
		t.AddText("split", fmt.Sprintf("%s, seed %d: %d train, %d validation, %d test", cmp.Or(data.Split, "random"), data.SplitSeed, data.Train, data.Val, data.Test))
	}
	if r.Error != "" {
		t.Notes = strings.Split("Error: "+strings.TrimSpace(r.Error), "\n")
	}
	for _, file := range d.files {
		t.Notes = append(t.Notes, "File: "+file)
	}
	return t
}

func (d Detail) metrics() tables.Table {
	t := tables.Table{Title: "Metrics", Header: tables.Texts("metric", "value", "floor", "noise", "centre")}
	for _, name := range slices.Sorted(maps.Keys(d.run.Metrics)) {
		m := metric.Parse(name)
		model := m
		model.Reference = metric.Model
		if _, beside := model.In(d.run.Metrics); !beside || m == model {
			columns := []Column{measured(name)}
			for _, reference := range []metric.Reference{metric.Floor, metric.Noise, metric.Centre} {
				columns = append(columns, measured(m.Of(reference).String()))
			}
			t.AddText(append([]string{name}, texts(&d.run, columns, rounded)...)...)
		}
	}
	return t
}

func (d Detail) settings() tables.Table {
	t := tables.Table{Title: "Settings", Header: tables.Texts("key", "value")}
	for _, c := range settings([]store.Run{d.run}) {
		t.AddText(c.Name, exact(c.value(&d.run)))
	}
	return t
}

func (d Detail) curveEnds() tables.Table {
	t := tables.Table{Title: "Curves", Header: tables.Texts("curve", "points", "last step", "first value", "last value")}
	for _, name := range slices.Sorted(maps.Keys(d.curves)) {
		points := d.curves[name]
		first, last := points[0], points[len(points)-1]
		t.AddText(name, strconv.Itoa(len(points)), strconv.Itoa(last.Step), rounded(store.Float(first.Value)), rounded(store.Float(last.Value)))
	}
	return t
}
