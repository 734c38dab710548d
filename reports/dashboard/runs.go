package dashboard

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/reports/listing"
	"github.com/rmfbench/rmfbench/store"
)

const runsPerPage = 50

// A runList is one page of the runs that the query selects, in the store or in one sweep.
type runList struct {
	query       url.Values
	Path        string
	Sweep       *selection
	Order       store.Order
	Filters     []filter
	Seed        string
	Metrics     []string
	Runs        []store.Run
	Apart       []string // for each run, the settings that tell it from its like on this page
	Total       int
	Page, Pages int
}

type filter struct {
	Name, Label, Chosen string
	Options             []string
}

func runsPage(st *store.Store, r *http.Request) (page, error) {
	query := r.URL.Query()
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	list := runList{query: query, Path: r.URL.Path, Seed: query.Get("seed")}
	list.Order = store.Order{By: cmp.Or(query.Get("sort"), "id"), Descending: query.Has("descending") || !query.Has("sort")}
	f, err := filterOf(query)
	if err != nil {
		return page{}, err
	}
	p := page{"runs", "Runs", "runs", &list}
	if r.PathValue("sweep") != "" {
		chosen, err := selectSweep(st, r, "/runs")
		if err != nil {
			return page{}, err
		}
		list.Sweep, p.Title, p.Section = &chosen, chosen.Sweep.Experiment+": runs", "sweep"
		for _, e := range chosen.Entries {
			f.Keys = append(f.Keys, e.Run)
		}
	}
	// Asking for no rows counts them, so that a page past the end becomes the last.
	_, total, err := st.Page(f, list.Order, 0, 0)
	if err != nil {
		return page{}, err
	}
	asked, _ := strconv.Atoi(query.Get("page"))
	list.Pages = max((total+runsPerPage-1)/runsPerPage, 1)
	list.Page = min(max(asked, 1), list.Pages)
	if list.Runs, list.Total, err = st.Page(f, list.Order, (list.Page-1)*runsPerPage, runsPerPage); err != nil {
		return page{}, err
	}
	list.Apart = listing.Apart(list.Runs)
	return p, cmp.Or(list.addMetrics(st), list.addFilters(st))
}

func filterOf(query url.Values) (store.Filter, error) {
	f := store.Filter{Experiments: query["experiment"], Methods: query["method"], Datasets: query["dataset"]}
	if query.Has("status") {
		f.Statuses = []store.Status{store.Status(query.Get("status"))}
	}
	if query.Has("seed") {
		seed, err := strconv.ParseInt(query.Get("seed"), 10, 64)
		if err != nil {
			return f, fault.Input("a seed is a whole number, not %.40q", query.Get("seed"))
		}
		f.Seeds = []int64{seed}
	}
	return f, nil
}

// addMetrics chooses the columns of scores: the usual ones that some listed run has, validation
// first, and the one that the list is sorted by.
func (l *runList) addMetrics(st *store.Store) error {
	known := []string{"id", "experiment", "method", "dataset", "status", "seed", "steps", "seconds"}
	if !slices.Contains(known, l.Order.By) {
		l.Metrics = []string{l.Order.By}
	}
	var usual []string
	for _, m := range []metric.Metric{metric.MMDScaled.On(metric.Val), metric.MMD.On(metric.Val), metric.MMDScaled, metric.MMD, metric.MMDFine, metric.NLL} {
		known = append(known, m.String())
		if m.String() == l.Order.By {
			usual, l.Metrics = append(usual, m.String()), nil
		} else if slices.ContainsFunc(l.Runs, func(r store.Run) bool { _, has := m.In(r.Metrics); return has }) {
			usual = append(usual, m.String())
		}
	}
	if l.Metrics = append(l.Metrics, usual...); slices.Contains(known, l.Order.By) {
		return nil
	}
	// Runs that have the metric are sorted first, whatever the filters hide.
	first, _, err := st.Page(store.Filter{}, l.Order, 0, runsPerPage)
	if known = append(known, metricNames(first)...); err == nil && !slices.Contains(known, l.Order.By) {
		err = fault.Unknown("column to sort by", l.Order.By, known)
	}
	return err
}

func (l *runList) addFilters(st *store.Store) error {
	var methods, datasets, stored []string
	if l.Sweep != nil {
		for _, e := range l.Sweep.Entries {
			methods, datasets = append(methods, e.Method), append(datasets, e.Dataset)
		}
	} else {
		experiments, err := st.Experiments()
		if err == nil {
			methods, datasets, err = st.MethodsAndDatasets()
		}
		if err != nil {
			return err
		}
		l.addFilter("experiment", "Experiment", experiments)
	}
	for _, status := range store.Statuses() {
		stored = append(stored, string(status))
	}
	l.addFilter("method", "Method", methods)
	l.addFilter("dataset", "Dataset", datasets)
	l.addFilter("status", "Status", stored)
	return nil
}

func (l *runList) addFilter(name, label string, options []string) {
	if l.query.Has(name) {
		options = append(options, l.query.Get(name))
	}
	slices.Sort(options)
	l.Filters = append(l.Filters, filter{name, label, l.query.Get(name), slices.Compact(options)})
}

// Ticked reports whether a run is ticked. The address holds the ticks, so they outlast a filter.
func (l runList) Ticked(id int64) bool {
	return slices.Contains(l.query["run"], strconv.FormatInt(id, 10))
}

// TickedElsewhere lists the ticked runs that this page does not show.
func (l runList) TickedElsewhere() []string {
	return slices.DeleteFunc(slices.Clone(l.query["run"]), func(id string) bool {
		return slices.ContainsFunc(l.Runs, func(r store.Run) bool { return strconv.FormatInt(r.ID, 10) == id })
	})
}

// A heading is a column's title, which links to the list sorted by it.
type heading struct {
	Name, Address string
	Sorted        string // "ascending", "descending" or "none"
}

// Heading sorts by a column upwards, or downwards if it is sorted upwards already.
func (l runList) Heading(name string) heading {
	h, query := heading{Name: name, Sorted: "none"}, maps.Clone(l.query)
	query.Del("page")
	query.Del("descending")
	query.Set("sort", name)
	if l.Order.By == name && l.Order.Descending {
		h.Sorted = "descending"
	} else if l.Order.By == name {
		h.Sorted = "ascending"
		query.Set("descending", "1")
	}
	h.Address = l.Path + "?" + query.Encode()
	return h
}

// Turn is the address of the page that many further on, or empty if there is none.
func (l runList) Turn(pages int) string {
	to := l.Page + pages
	if to < 1 || to > l.Pages {
		return ""
	}
	query := maps.Clone(l.query)
	query.Set("page", strconv.Itoa(to))
	return l.Path + "?" + query.Encode()
}
