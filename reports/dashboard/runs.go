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

// A runList is one page of the runs that the query selects.
type runList struct {
	query       url.Values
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
	list := runList{query: query, Seed: query.Get("seed")}
	for _, m := range []metric.Metric{metric.MMDScaled, metric.MMD, metric.MMD.Of(metric.Floor), metric.MMDFine, metric.MMD.On(metric.Val), metric.NLL} {
		list.Metrics = append(list.Metrics, m.String())
	}
	list.Order = store.Order{By: cmp.Or(query.Get("sort"), "id"), Descending: query.Has("descending") || !query.Has("sort")}
	f := store.Filter{Experiments: query["experiment"], Methods: query["method"], Datasets: query["dataset"]}
	if query.Has("status") {
		f.Statuses = []store.Status{store.Status(query.Get("status"))}
	}
	if query.Has("seed") {
		seed, err := strconv.ParseInt(list.Seed, 10, 64)
		if err != nil {
			return page{}, fault.Input("a seed is a whole number, not %.40q", list.Seed)
		}
		f.Seeds = []int64{seed}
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
	list.Filters, err = filters(st, query)
	return page{"runs", "Runs", "runs", list}, err
}

func filters(st *store.Store, query url.Values) ([]filter, error) {
	experiments, err := st.Experiments()
	if err != nil {
		return nil, err
	}
	methods, datasets, err := st.MethodsAndDatasets()
	var statuses []string
	for _, status := range store.Statuses() {
		statuses = append(statuses, string(status))
	}
	list := []filter{
		{Name: "experiment", Label: "Experiment", Options: experiments}, {Name: "method", Label: "Method", Options: methods},
		{Name: "dataset", Label: "Dataset", Options: datasets}, {Name: "status", Label: "Status", Options: statuses},
	}
	for i := range list {
		f := &list[i]
		if f.Chosen = query.Get(f.Name); f.Chosen != "" && !slices.Contains(f.Options, f.Chosen) {
			f.Options = append(f.Options, f.Chosen)
		}
	}
	return list, err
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
	h.Address = "/runs?" + query.Encode()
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
	return "/runs?" + query.Encode()
}
