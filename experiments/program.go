package experiments

import (
	"errors"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/bench/outside"
)

// A Program is a [method.NAME] table: an outside program that takes part in a
// sweep. In a Plan its paths are absolute. It replaces a built-in method of its name.
type Program struct {
	outside.Program
	defaults map[string]any // a value for each of its params
	grid     choices        // their lists, without [tune]
	space    []dimension    // their lists and ranges, with it
}

func (r *reader) programs(document table) (map[string]Program, error) {
	params := map[string]any{}
	all, _ := document["method"].(table)
	for name, value := range all { // they have no fixed keys, so they are read apart
		if t, ok := value.(table); ok && t["params"] != nil {
			params[name] = t["params"]
			delete(t, "params")
		}
	}
	return readOwn(r, document, "method", func(name string, p *Program, t table) error {
		prefix := "method." + name + "."
		if len(p.Command) == 0 || p.Command[0] == "" {
			return r.refuse(prefix+"command", errors.New(`missing; write it as ["python", "mine.py"]`))
		}
		if line, ok := t["command"].(string); ok && strings.Contains(line, " ") {
			return r.refuse(prefix+"command", errors.New(`give each word its own item, as in ["python", "mine.py"]`))
		}
		for i := range p.Files {
			if err := r.locate(prefix+"files", &p.Files[i]); err != nil {
				return err
			}
		}
		err := r.locate(prefix+"dir", &p.Dir)
		if t["dir"] = p.Dir; len(p.Files) > 0 {
			t["files"] = p.Files
		}
		if err != nil || params[name] == nil {
			return err
		}
		t["params"] = params[name]
		return r.params(p, t["params"], prefix+"params", document["tune"] != nil)
	})
}

// params reads a program's parameters. The default of a list is its first value, and
// that of a range its middle.
func (r *reader) params(p *Program, given any, prefix string, tuned bool) error {
	t, ok := given.(table)
	if !ok {
		return r.refuse(prefix, wrongType("a table, such as { width = [64, 128] }", given))
	}
	p.defaults, p.grid = map[string]any{}, choices{}
	for _, name := range slices.Sorted(maps.Keys(t)) {
		k := paramKey(name)
		_, isRange := t[name].(table)
		_, isList := t[name].([]any)
		d, err := readDimension(k, t[name])
		switch {
		case err != nil:
		case !paramName.MatchString(name):
			err = errors.New("a parameter's name is 1 to 100 letters, digits, - and _")
		case isRange && !tuned:
			err = errors.New("a range needs a [tune] table; without one, list the values")
		}
		if err != nil {
			return r.refuse(prefix+"."+name, err)
		}
		if p.defaults[name] = d.at(0); isRange {
			p.defaults[name] = d.at(0.5)
		}
		if !tuned {
			p.grid[k.name], _ = k.read(t[name])
		} else if isRange || isList {
			p.space = append(p.space, d)
		}
		r.paramKeys = append(r.paramKeys, k)
	}
	return nil
}

var paramName = regexp.MustCompile(`^[\w-]{1,100}$`)

// checkParams accepts what JSON can carry as one value.
func checkParams(items []any) error {
	for _, item := range items {
		switch v := item.(type) {
		case string, bool, int64:
		case float64:
			if math.IsNaN(v) || math.IsInf(v, 0) {
				return wrongType("a finite number", v)
			}
		default:
			return wrongType("a number, text, true or false", item)
		}
	}
	return nil
}
