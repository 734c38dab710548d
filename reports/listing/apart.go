package listing

import (
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/store"
)

// Apart spells, for each run, the settings in which it differs from another of
// the same method and dataset, such as "train.lr=0.005". It names three at most.
func Apart(runs []store.Run) []string {
	groups := map[[2]string][]store.Run{}
	for _, r := range runs {
		r.Experiment, r.Seed = "", 0 // or Brief would take these to tell runs apart
		place := [2]string{r.Method, r.Dataset}
		groups[place] = append(groups[place], r)
	}
	texts := make([]string, len(runs))
	for place, group := range groups {
		columns := slices.DeleteFunc(Brief(group), func(c Column) bool { return group[0].Settings[c.Name] == nil })
		for i := range runs {
			if place != [2]string{runs[i].Method, runs[i].Dataset} {
				continue
			}
			var parts []string
			for _, c := range columns {
				parts = append(parts, c.Name+"="+exact(c.value(&runs[i])))
			}
			texts[i] = strings.Join(parts, ", ")
		}
	}
	return texts
}
