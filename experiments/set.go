package experiments

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// set applies one --set to a document. The key is taken out of every override and of [tune],
// so that the new value holds for all runs.
func (r *reader) set(document table, assignment string) error {
	name, text, ok := strings.Cut(assignment, "=")
	meta, err := toml.Decode(name+"=0", new(table))
	if !ok || err != nil || len(meta.Keys()) != 1 {
		return fault.Input("--set %.100q: expected KEY=VALUE, such as train.steps=200", assignment)
	}
	r.assign(document, meta.Keys()[0], parseValue(text))
	return nil
}

func (r *reader) assign(document table, path toml.Key, value any) {
	if inline, ok := value.(table); ok && len(inline) > 0 && inline["log"] == nil && inline["linear"] == nil {
		for name, item := range inline {
			r.assign(document, append(path[:len(path):len(path)], name), item)
		}
		return
	}
	r.typed[strings.Join(path, ".")] = true
	if len(path) == 2 {
		others, _ := tables(document["override"])
		search, _ := document["tune"].(table)
		for _, t := range slices.Concat(others, []table{search, document}) {
			section, _ := t[path[0]].(table)
			delete(section, path[1])
			if name := path.String(); name == "train.steps" || name == "train.budget" { // either replaces both
				delete(section, "steps")
				delete(section, "budget")
			}
		}
	}
	put(document, path, value)
}

// put sets a key of a document, and makes the tables on the way to it.
func put(document table, path []string, value any) {
	last := len(path) - 1
	for _, name := range path[:last] {
		inner, ok := document[name].(table)
		if !ok {
			inner = table{}
			document[name] = inner
		}
		document = inner
	}
	document[path[last]] = value
}

// parseValue reads a TOML value, or what a shell leaves of one: a bare word is
// text, also inside a list.
func parseValue(text string) any {
	text = strings.TrimSpace(text)
	var parsed table
	if _, err := toml.Decode("value="+text, &parsed); err == nil && len(parsed) == 1 {
		if _, isDate := parsed["value"].(interface{ Year() int }); !isDate {
			return parsed["value"]
		}
	}
	if x, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(x) && !math.IsInf(x, 0) {
		return x // such as .5
	}
	if len(text) > 2 && text[0] == '[' && text[len(text)-1] == ']' && strings.Count(text, "[") == 1 {
		var items []any
		for item := range strings.SplitSeq(strings.TrimRight(text[1:len(text)-1], ", "), ",") {
			items = append(items, parseValue(item))
		}
		return items
	}
	return text
}

// tables returns the items of an array of tables, in either of TOML's
// spellings, or a lone table.
func tables(value any) (list []table, ok bool) {
	switch v := value.(type) {
	case nil:
		return nil, true
	case table:
		return []table{v}, true
	case []table:
		return v, true
	case []any:
		for _, item := range v {
			t, ok := item.(table)
			if !ok {
				return nil, false
			}
			list = append(list, t)
		}
		return list, true
	}
	return nil, false
}
