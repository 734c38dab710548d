package listing

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/store"
)

// A place holds the runs that only their settings tell apart.
type place struct {
	experiment, method, dataset string
	seed                        int64
}

// telling returns up to three settings that vary among the runs of some place, but no checksum or other long text.
func telling(runs []store.Run, placeOf func(*store.Run) place) (columns []Column) {
	const most, longest = 3, 30
	first, varies := map[place]*store.Run{}, map[string]bool{}
	for i := range runs {
		r, at := &runs[i], placeOf(&runs[i])
		if first[at] == nil {
			first[at] = r
			continue
		}
		for name, value := range r.Settings {
			if !reflect.DeepEqual(value, first[at].Settings[name]) && len(exact(value)) <= longest {
				varies[name] = true
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(varies))[:min(len(varies), most)] {
		columns = append(columns, setting(name))
	}
	return columns
}

// Apart spells, for each run, the settings in which it differs from another of
// the same method and dataset, such as "train.lr=0.005". It names three at most.
func Apart(runs []store.Run) []string {
	placeOf := func(r *store.Run) place { return place{method: r.Method, dataset: r.Dataset} }
	groups, columns := map[place][]store.Run{}, map[place][]Column{}
	for _, r := range runs {
		groups[placeOf(&r)] = append(groups[placeOf(&r)], r)
	}
	for at, group := range groups {
		columns[at] = telling(group, placeOf)
	}
	texts := make([]string, len(runs))
	for i, r := range runs {
		var parts []string
		for _, c := range columns[placeOf(&r)] {
			if value := c.value(&r); value != nil {
				parts = append(parts, c.Name+"="+exact(value))
			}
		}
		texts[i] = strings.Join(parts, ", ")
	}
	return texts
}
