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
	All  []store.Sweep
	Tab  string
	runs map[string]store.Run // every planned one, by key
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
	s := selection{All: all}
	err = s.load(st, all[i])
	return s, err
}

// load is summary.Load that keeps the runs, since reading them is most of a page's time.
func (s *selection) load(st *store.Store, sweep store.Sweep) (err error) {
	keys := make([]string, len(sweep.Entries))
	var data []store.Data
	for i, e := range sweep.Entries {
		if keys[i] = e.Run; column(data, e) < 0 {
			d, err := st.Data(e.Data)
			if err != nil {
				return err
			}
			data = append(data, d)
		}
	}
	if s.runs, err = st.Lookup(keys); err != nil {
		return err
	}
	outside, err := st.Runs(store.Filter{Outside: true})
	s.Summary = summary.New(sweep, data, s.runs, outside)
	for _, key := range keys {
		if _, begun := s.runs[key]; !begun {
			s.runs[key] = store.Run{Status: waiting}
		}
	}
	return err
}

func column(data []store.Data, e store.Entry) int {
	return slices.IndexFunc(data, func(d store.Data) bool { return d.Key == e.Data })
}
