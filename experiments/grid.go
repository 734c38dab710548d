package experiments

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// maxRuns is the size of the largest plan.
const maxRuns = 100_000

var errTooMany = fmt.Errorf("datasets × methods × seeds × the grid come to more than %d runs, the limit; shorten a list or split the file", maxRuns)

// expand lists the runs. Later layers beat earlier ones.
func (p *Plan) expand(h header, layers []layer, search *tuning) error {
	if float64(len(h.Datasets))*float64(len(h.Methods))*float64(len(h.Seeds)) > maxRuns {
		return errTooMany
	}
	for _, dataset := range h.Datasets {
		for _, method := range h.Methods {
			base, matching := p.base(method), []layer{{choices: p.Programs[method].grid}}
			for _, l := range layers {
				if (l.Datasets == nil || slices.Contains(l.Datasets, dataset)) && (l.Methods == nil || slices.Contains(l.Methods, method)) {
					matching = append(matching, l)
				}
			}
			if slices.ContainsFunc(matching, func(l layer) bool { return l.Skip }) {
				continue
			}
			variants, err := grid(base, axesOf(base, matching), h.Report.Rows, (maxRuns-len(p.Runs))/len(h.Seeds))
			if err == nil && search != nil {
				variants, err = search.trials(variants, p.Programs[method].space, (maxRuns-len(p.Runs))/(len(h.Seeds)+1))
			}
			if err != nil {
				return fmt.Errorf("%s on %s: %w", method, dataset, err)
			}
			p.add(variants, method, dataset)
		}
	}
	if p.Runs == nil {
		return errors.New("its overrides skip every run")
	}
	return nil
}

// base is a method's settings before the file changes any.
func (p *Plan) base(method string) Settings {
	if program, outside := p.Programs[method]; outside {
		return Settings{Score: sharedDefaults().Score, Params: program.defaults}
	}
	d, _ := p.Registry.Methods.Find(method) // the names have been checked
	return Defaults(d)
}

// add plans each variant on every seed, after the trials of those that are tuned.
func (p *Plan) add(variants []Run, method, dataset string) {
	for _, run := range variants {
		if run.Method, run.Dataset = method, dataset; run.Tuned {
			run.Seed, run.Trial, run.Tuned = trialSeed, true, false
			p.Runs = append(p.Runs, run)
		}
	}
	for _, run := range variants {
		for _, seed := range p.Seeds {
			run.Method, run.Dataset, run.Seed = method, dataset, seed
			p.Runs = append(p.Runs, run)
		}
	}
}

// An axis is a setting and the values that a file gives it.
type axis struct {
	key
	values []any
}

// axesOf takes each setting from the last layer that has it. Steps and a budget say
// the same thing, so a layer with steps also takes away any earlier budget.
func axesOf(base Settings, layers []layer) (axes []axis) {
	for _, k := range base.open() {
		for _, l := range slices.Backward(layers) {
			values := l.choices[k.name]
			if k.name == "train.budget" && values == nil && l.choices["train.steps"] != nil {
				values = []any{0.0}
			}
			if values != nil {
				axes = append(axes, axis{k, values})
				break
			}
		}
	}
	return axes
}

// grid returns a run, with Settings, Variant and Row alone, for each distinct
// combination of the axes' values. There may be at most room combinations.
func grid(base Settings, axes []axis, rows []string, room int) ([]Run, error) {
	size := 1
	for _, a := range axes {
		size = min(size*len(a.values), room+1)
	}
	if size > room {
		return nil, errTooMany
	}
	found := distinct{}
	for n := range size {
		s := base
		for _, a := range slices.Backward(axes) {
			s.set(a.key, a.values[n%len(a.values)])
			n /= len(a.values)
		}
		if err := found.add(Run{given: s}); err != nil {
			return nil, err
		}
	}
	runs := found.runs
	rowKeys := slices.DeleteFunc(base.open(), func(k key) bool { return !slices.Contains(rows, k.name) })
	var variantKeys []key
	for _, a := range axes {
		varies := func(r Run) bool { return !reflect.DeepEqual(r.Settings.get(a.key), runs[0].Settings.get(a.key)) }
		if len(a.values) > 1 && !slices.Contains(rows, a.name) && slices.ContainsFunc(runs, varies) {
			variantKeys = append(variantKeys, a.key)
		}
	}
	for i := range runs {
		runs[i].Row = spell(rowKeys, runs[i].Settings)
		runs[i].vary(variantKeys)
	}
	return runs, nil
}

// distinct gathers runs whose settings differ.
type distinct struct {
	runs []Run
	seen map[string]bool
}

func (d *distinct) add(run Run) error {
	run.Settings = run.given.resolved()
	if d.seen == nil {
		d.seen = map[string]bool{}
	}
	if spelling := fmt.Sprint(run.Settings.Flat(), run.Settings.Score); !d.seen[spelling] {
		d.seen[spelling], d.runs = true, append(d.runs, run)
	}
	return run.Settings.check()
}

// vary names the run by its values of the keys that set it apart.
func (r *Run) vary(keys []key) { r.Variant, r.varied = spell(keys, r.Settings), keys }

func spell(keys []key, s Settings) string {
	parts := make([]string, len(keys))
	for i, k := range keys {
		parts[i] = fmt.Sprintf("%s=%v", k.name, s.get(k))
	}
	return strings.Join(parts, ", ")
}
