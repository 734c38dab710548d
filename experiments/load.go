package experiments

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/internal/fault"
)

const maxOverrides = 1000

// header holds the keys of a file that are no settings of a run.
type header struct {
	Name      string   `toml:"name" help:"The experiment's name in the store. Without it, the file's."`
	Methods   []string `toml:"methods" default:"[rmf, rmf-mt, alpha-rmf, irmf, emf, rfm]" help:"The methods. A file with [method.NAME] tables defaults to those, and one with [dataset.NAME] tables gets kde and rmf-ot too."`
	Datasets  []string `toml:"datasets" default:"[volcano, earthquake, flood, fire]" help:"The datasets. A file with [dataset.NAME] tables defaults to those."`
	Seeds     []int64  `toml:"seeds" default:"[0, 1, 2, 3, 4]" min:"0" max:"1e15" help:"One run for each."`
	SplitSeed uint32   `toml:"split_seed" default:"42" min:"0" max:"4294967295" help:"Decides the split into training, validation and test points."`
	Resplit   bool     `toml:"resplit" default:"false" help:"Give each seed its own training and test points, so that intervals cover the choice of test set. The validation points stay."`
	Report    Report   `toml:"report"`
	Gate      Gate     `toml:"gate"`
	Slurm     Slurm    `toml:"slurm"`
}

// A scope says which runs an [[override]] is for.
type scope struct {
	Datasets []string `toml:"datasets" help:"The datasets that it is for. Without it, all."`
	Methods  []string `toml:"methods" help:"The methods that it is for. Without it, all."`
	Skip     bool     `toml:"skip" default:"false" help:"Leave these runs out, as for a method that cannot serve a dataset."`
}

// A layer is the file's own settings, or an override of them.
type layer struct {
	scope
	choices
}

// Load reads an experiment file, or the embedded one of that name, applies each
// KEY=VALUE of sets, and expands the result. It opens no data. Every error is a
// fault.Input.
func (registry Registry) Load(fileOrName string, sets []string) (*Plan, error) {
	f, dir, err := open(fileOrName)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	document, err := parse(fileOrName, f)
	if err != nil {
		return nil, err
	}
	if len(document) == 0 {
		return nil, fault.Input(`%s is empty; name at least its data, as in datasets = ["volcano"]`, fileOrName)
	}
	p := &Plan{Sets: sets, Registry: registry, document: document}
	if file, onDisk := f.(*os.File); onDisk {
		if p.File, err = filepath.Abs(file.Name()); err != nil {
			return nil, err
		}
	}
	r := &reader{file: fileOrName, dir: dir, typed: map[string]bool{}, settings: registry.settingKeys()}
	for _, assignment := range sets {
		if err := r.set(document, assignment); err != nil {
			return nil, err
		}
	}
	return r.plan(p)
}

func (r *reader) plan(p *Plan) (_ *Plan, err error) {
	document := p.document
	if p.Datasets, err = r.sources(document); err != nil {
		return nil, err
	}
	if p.Programs, err = r.programs(document); err != nil {
		return nil, err
	}
	rest := maps.Clone(document)
	for _, name := range []string{"dataset", "method", "override", "tune"} {
		delete(rest, name)
	}
	found, err := r.read(rest, append(keysOf(reflect.TypeFor[header]()), r.settings...), "")
	if err != nil {
		return nil, err
	}
	h, err := r.header(p, found)
	if err != nil {
		return nil, err
	}
	p.Name, p.Seeds, p.SplitSeed, p.Resplit = h.Name, h.Seeds, h.SplitSeed, h.Resplit
	p.Report, p.Gate, p.Slurm = h.Report, h.Gate, h.Slurm
	document["name"] = p.Name
	overrides, err := r.overrides(p, document["override"])
	if err != nil {
		return nil, err
	}
	layers := append([]layer{{choices: found}}, overrides...)
	if slices.ContainsFunc(layers, func(l layer) bool { return l.choices["train.steps"] != nil && l.choices["train.budget"] != nil }) {
		return nil, r.refuse("train.budget", errors.New("it decides the steps, so leave out train.steps beside it"))
	}
	search, err := r.tuning(document["tune"], h)
	if err != nil {
		return nil, err
	}
	if err := p.expand(h, layers, search); err != nil {
		return nil, fault.Input("%s: %w", r.file, err)
	}
	return p, nil
}

func (r *reader) header(p *Plan, found choices) (header, error) {
	h, err := fill[header](r, found, "")
	if err != nil {
		return h, err
	}
	if found["name"] == nil {
		h.Name = strings.TrimSuffix(filepath.Base(r.file), ".toml")
	}
	if err := checkName(h.Name); err != nil {
		return h, r.refuse("name", err)
	}
	if found["datasets"] == nil && len(p.Datasets) > 0 {
		h.Datasets = slices.Sorted(maps.Keys(p.Datasets))
	}
	if found["methods"] == nil && len(p.Programs) > 0 {
		h.Methods = slices.Sorted(maps.Keys(p.Programs))
	}
	if found["methods"] == nil && len(p.Programs) == 0 && len(p.Datasets) > 0 {
		h.Methods = append([]string{"kde", "rmf-ot"}, h.Methods...) // the paper's methods miss fine structure
	}
	h.Datasets, h.Methods, h.Seeds = unique(h.Datasets), unique(h.Methods), unique(h.Seeds)
	for _, name := range h.Report.Rows {
		if valid := names(slices.Concat(r.settings, r.paramKeys)); !slices.Contains(valid, name) {
			return h, r.refuse("report.rows", fault.Unknown("setting", name, valid))
		}
	}
	return h, r.checkScope(p, scope{Datasets: h.Datasets, Methods: h.Methods}, "")
}

// checkScope refuses a name that is neither built in nor defined in the file.
func (r *reader) checkScope(p *Plan, s scope, prefix string) error {
	for _, name := range s.Datasets {
		if _, own := p.Datasets[name]; own {
			continue
		}
		if err := p.Registry.Datasets.Known(name); err != nil {
			if len(p.Datasets) > 0 {
				err = fault.Unknown("dataset", name, append(slices.Sorted(maps.Keys(p.Datasets)), p.Registry.Datasets.Names()...))
			}
			return r.refuse(prefix+"datasets", err)
		}
	}
	for _, name := range s.Methods {
		if _, own := p.Programs[name]; !own && !slices.Contains(p.Registry.Methods.Keys(), name) {
			return r.refuse(prefix+"methods", fault.Unknown("method", name, append(slices.Sorted(maps.Keys(p.Programs)), p.Registry.Methods.Keys()...)))
		}
	}
	return nil
}

func (r *reader) overrides(p *Plan, value any) ([]layer, error) {
	list, ok := tables(value)
	if !ok {
		return nil, r.refuse("override", errors.New("expected tables, each headed [[override]]"))
	}
	if len(list) > maxOverrides {
		return nil, r.refuse("override", fmt.Errorf("there are %d, and the limit is %d", len(list), maxOverrides))
	}
	keys := slices.Concat(keysOf(reflect.TypeFor[scope]()), r.settings, r.paramKeys)
	layers := make([]layer, len(list))
	for i, t := range list {
		prefix := fmt.Sprintf("override %d: ", i+1)
		found, err := r.read(t, keys, prefix)
		if err != nil {
			return nil, err
		}
		s, err := fill[scope](r, found, prefix)
		if err == nil {
			err = r.checkScope(p, s, prefix)
		}
		if err != nil {
			return nil, err
		}
		layers[i] = layer{s, found}
	}
	return layers, nil
}
