package experiments

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/methods"
)

// maxRuns is the size of the largest plan.
const maxRuns = 100_000

var errTooMany = fmt.Errorf("datasets × methods × seeds × the grid come to more than %d runs, the limit; shorten a list or split the file", maxRuns)

// expand lists the runs. Later layers beat earlier ones.
func expand(h header, layers []layer) ([]Run, error) {
	if float64(len(h.Datasets))*float64(len(h.Methods))*float64(len(h.Seeds)) > maxRuns {
		return nil, errTooMany
	}
	var runs []Run
	for _, dataset := range h.Datasets {
		for _, method := range h.Methods {
			room := (maxRuns - len(runs)) / len(h.Seeds)
			variants := []Run{{Settings: Defaults()}} // an outside program reads no settings
			if m, err := methods.Find(method); err == nil {
				if variants, err = grid(m, axesFor(dataset, m, layers), h.Report.Rows, room); err != nil {
					return nil, fmt.Errorf("%s on %s: %w", method, dataset, err)
				}
			} else if room == 0 {
				return nil, errTooMany
			}
			for _, run := range variants {
				for _, seed := range h.Seeds {
					run.Method, run.Dataset, run.Seed = method, dataset, seed
					runs = append(runs, run)
				}
			}
		}
	}
	return runs, nil
}

// An axis is a setting and the values that a file gives it.
type axis struct {
	key
	values []reflect.Value
}

func axesFor(dataset string, m methods.Method, layers []layer) []axis {
	layers = slices.DeleteFunc(slices.Clone(layers), func(l layer) bool {
		return l.Datasets != nil && !slices.Contains(l.Datasets, dataset) || l.Methods != nil && !slices.Contains(l.Methods, m.Key)
	})
	var axes []axis
	for _, k := range settingKeys() {
		for _, l := range slices.Backward(layers) {
			if values := l.choices[k.name]; values != nil && k.moves(m) {
				axes = append(axes, axis{k, values})
				break
			}
		}
	}
	return axes
}

// grid returns a run, with Settings, Variant and Row alone, for each distinct
// combination of the axes' values. There may be at most room combinations.
func grid(m methods.Method, axes []axis, rows []string, room int) ([]Run, error) {
	size := 1
	for _, a := range axes {
		size = min(size*len(a.values), room+1)
	}
	if size > room {
		return nil, errTooMany
	}
	var runs []Run
	seen := map[string]bool{}
	for n := range size {
		s := defaults()
		for _, a := range slices.Backward(axes) {
			a.in(&s).Set(a.values[n%len(a.values)])
			n /= len(a.values)
		}
		s = s.resolved(m)
		if err := s.check(); err != nil {
			return nil, err
		}
		if spelling := fmt.Sprint(s); !seen[spelling] {
			seen[spelling] = true
			runs = append(runs, Run{Settings: s})
		}
	}

	var rowKeys, variantKeys []key
	for _, k := range settingKeys() {
		if k.moves(m) && slices.Contains(rows, k.name) {
			rowKeys = append(rowKeys, k)
		}
	}
	for _, a := range axes {
		varies := func(r Run) bool { return !a.in(&r.Settings).Equal(a.in(&runs[0].Settings)) }
		if len(a.values) > 1 && !slices.Contains(rows, a.name) && slices.ContainsFunc(runs, varies) {
			variantKeys = append(variantKeys, a.key)
		}
	}
	for i := range runs {
		r := &runs[i]
		r.Row, r.Variant = spell(rowKeys, &r.Settings), spell(variantKeys, &r.Settings)
	}
	return runs, nil
}

func spell(keys []key, s *Settings) string {
	parts := make([]string, len(keys))
	for i, k := range keys {
		parts[i] = fmt.Sprintf("%s=%v", k.name, k.in(s))
	}
	return strings.Join(parts, ", ")
}
