package store

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
)

// A Filter selects the runs that match every field that is not empty, and any
// item of a list.
type Filter struct {
	IDs  []int64
	Keys []string
	// Experiments match every sweep that plans a run, not only the last.
	Experiments       []string
	Methods, Datasets []string
	Seeds             []int64
	Statuses          []Status
	Data              []string // keys of splits
	// Settings maps keys, such as "train.lr", to values as a user types them.
	Settings map[string]string
	// Latest keeps the runs that an experiment's latest sweep plans: one of Experiments, if any are given.
	Latest  bool
	Outside bool // only samples that were made elsewhere
}

// isLatest holds for the sweep s if its experiment has none later.
const isLatest = `(s.experiment, s.updated) IN (SELECT experiment, max(updated) FROM sweeps GROUP BY experiment)`

// where is the filter's SQL condition, without Statuses, which depend on locks, and Settings.
func (f Filter) where() (condition string, args []any) {
	terms := []string{"true"}
	add := func(term string, n int, values any) {
		if n > 0 {
			terms = append(terms, term)
			args = append(args, slices.Repeat([]any{jsonText{values}}, strings.Count(term, "?"))...)
		}
	}
	add(`id`+among, len(f.IDs), f.IDs)
	add(`key`+among, len(f.Keys), f.Keys)
	add(`method`+among, len(f.Methods), f.Methods)
	add(`dataset`+among, len(f.Datasets), f.Datasets)
	add(`seed`+among, len(f.Seeds), f.Seeds)
	add(`data`+among, len(f.Data), f.Data)
	add(`(experiment`+among+` OR key IN (SELECT run_key FROM sweeps s JOIN entries ON sweep = s.id WHERE s.experiment`+among+`))`,
		len(f.Experiments), f.Experiments)
	if planned := `key IN (SELECT run_key FROM sweeps s JOIN entries ON sweep = s.id WHERE ` + isLatest; f.Latest {
		terms = append(terms, planned+`)`)
		add(planned+` AND s.experiment`+among+`)`, len(f.Experiments), f.Experiments)
	}
	if f.Outside {
		terms = append(terms, `outside`)
	}
	return strings.Join(terms, " AND "), args
}

// IsEmpty reports whether the filter selects everything.
func (f Filter) IsEmpty() bool {
	_, args := f.where()
	return len(args) == 0 && len(f.Statuses) == 0 && len(f.Settings) == 0 && !f.Latest && !f.Outside
}

// admits compares settings as text or as JSON, so that 5e-3 matches 0.005.
func (f Filter) admits(settings map[string]any) bool {
	for key, text := range f.Settings {
		var typed any
		value, ok := settings[key]
		if !ok || value != text && (json.Unmarshal([]byte(text), &typed) != nil || !reflect.DeepEqual(value, typed)) {
			return false
		}
	}
	return true
}
