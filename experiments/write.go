package experiments

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// WriteTOML writes an experiment file that loads as this plan from any folder
// and needs no --set.
func (p *Plan) WriteTOML(w io.Writer) error { return toml.NewEncoder(w).Encode(p.document) }

// WriteChosen writes an experiment file that plans these runs' settings and no others,
// with no tuning. There must be one run for each method and dataset that had a choice.
func (p *Plan) WriteChosen(w io.Writer, chosen []Run) error {
	document := maps.Clone(p.document)
	delete(document, "tune")
	document["name"] = p.Name + "-winners"
	overrides, _ := tables(document["override"])
	if programs, ok := document["method"].(table); ok {
		fixed := table{}
		for name, program := range p.Programs {
			t := maps.Clone(programs[name].(table))
			t["params"], fixed[name] = program.defaults, t
		}
		document["method"] = fixed
	}
	alike := map[[2]string]table{} // by method and variant
	for _, run := range slices.SortedStableFunc(slices.Values(chosen), func(a, b Run) int { return strings.Compare(a.Method, b.Method) }) {
		id := [2]string{run.Method, run.Variant}
		if alike[id] == nil {
			alike[id] = table{"methods": run.Method, "datasets": []string{}}
			for _, k := range run.varied {
				section, leaf, _ := strings.Cut(k.name, ".")
				put(alike[id], []string{section, leaf}, run.Settings.get(k))
			}
			overrides = append(overrides, alike[id])
		}
		alike[id]["datasets"] = append(alike[id]["datasets"].([]string), run.Dataset)
	}
	document["override"] = overrides
	return toml.NewEncoder(w).Encode(document)
}

// MoveData makes the plan read the user's data from other files, given by their old paths.
func (p *Plan) MoveData(moved map[string]string) {
	for name, source := range p.Datasets {
		t := p.document["dataset"].(table)[name].(table)
		for key, path := range dataFiles(&source) {
			if to, ok := moved[*path]; ok {
				*path, t[key] = to, to
			}
		}
		p.Datasets[name] = source
	}
}
