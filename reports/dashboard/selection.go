package dashboard

import (
	"errors"
	"net/http"
	"slices"
	"strconv"

	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
)

var errNoSweep = errors.New("no sweep is stored")

// A selection is the sweep that a request names, or the latest, among all.
type selection struct {
	*summary.Summary
	All []store.Sweep
	Tab string
}

func selectSweep(st *store.Store, r *http.Request) (selection, error) {
	all, err := st.Sweeps()
	if err != nil {
		return selection{}, err
	}
	i := 0
	if id := r.PathValue("sweep"); id != "" {
		if i = slices.IndexFunc(all, func(s store.Sweep) bool { return strconv.FormatInt(s.ID, 10) == id }); i < 0 {
			return selection{}, errNoPage
		}
	} else if len(all) == 0 {
		return selection{}, errNoSweep
	}
	s, err := summary.Load(st, all[i])
	return selection{Summary: s, All: all}, err
}

func column(data []store.Data, e store.Entry) int {
	return slices.IndexFunc(data, func(d store.Data) bool { return d.Name == e.Dataset })
}
