package dashboard

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/store"
)

// mostCompared is how many runs can be overlaid and still be told apart.
const mostCompared = 12

// A sheet lists named facts about one run, or about several side by side.
type sheet struct {
	Title string
	Runs  []store.Run // the headings, if there are several
	Rows  []fact
}

type fact struct {
	Name    string
	Values  []string
	Differs bool
}

// newSheet has a row for each name that has a value in some run.
func newSheet(title string, runs []store.Run, names []string, value func(run store.Run, name string) string) sheet {
	s := sheet{Title: title}
	if len(runs) > 1 {
		s.Runs = runs
	}
	for _, name := range names {
		row := fact{Name: name}
		for _, run := range runs {
			row.Values = append(row.Values, value(run, name))
		}
		if row.Differs = slices.Min(row.Values) != slices.Max(row.Values); slices.Max(row.Values) != "" {
			s.Rows = append(s.Rows, row)
		}
	}
	return s
}

// sheets are the runs' metrics, settings and provenance.
func sheets(runs []store.Run) []sheet {
	metrics, settings := map[string]float64{}, map[string]any{}
	for _, run := range runs {
		maps.Copy(metrics, run.Metrics)
		maps.Copy(settings, run.Settings)
	}
	scores := newSheet("Metrics", runs, slices.Sorted(maps.Keys(metrics)), metricText)
	for i := range scores.Rows {
		scores.Rows[i].Differs = false // they nearly all do
	}
	var origins []string
	for _, field := range provenance(runs[0]) {
		origins = append(origins, field[0])
	}
	return []sheet{
		scores,
		newSheet("Settings", runs, slices.Sorted(maps.Keys(settings)), func(run store.Run, name string) string {
			if value, ok := run.Settings[name]; ok {
				return store.SettingText(value)
			}
			return ""
		}),
		newSheet("Provenance", runs, origins, func(run store.Run, name string) string {
			return provenance(run)[slices.Index(origins, name)][1]
		}),
	}
}

func provenance(r store.Run) [][2]string {
	short := func(hash string) string { return hash[:min(len(hash), 12)] }
	commit := short(r.Commit)
	if r.Dirty {
		commit += " with changes"
	}
	return [][2]string{
		{"Experiments", strings.Join(r.Experiments, ", ")}, {"Status", string(r.Status)}, {"Steps", strconv.Itoa(r.Steps)},
		{"Time", duration(r.Seconds)}, {"Time in training", duration(r.TrainSeconds)},
		{"Started", moment(r.Started)}, {"Finished", moment(r.Finished)},
		{"Engine", r.Engine}, {"Instruction set", r.ISA}, {"CPU", r.CPU}, {"Threads", strconv.Itoa(r.Threads)}, {"Host", r.Host},
		{"Commit", commit}, {"Run key", short(r.Key)}, {"Data key", short(r.Data)}, {"Training code", short(r.Code)}, {"Scoring code", short(r.Scorer)},
	}
}

// details is the body of a run's page and of a comparison.
type details struct {
	Runs     []store.Run
	Pictures []picture
	Sheets   []sheet
	// For one run: its data, and the addresses of comparisons with its neighbours in a sweep.
	Data           store.Data
	Seeds, Methods string
}

func runPage(st *store.Store, r *http.Request) (page, error) {
	run, err := st.Find(r.PathValue("run"))
	if err != nil {
		return page{}, err
	}
	runs := []store.Run{run}
	d := details{Runs: runs, Pictures: runPictures(runs), Sheets: sheets(runs)}
	if d.Data, err = st.Data(run.Data); err != nil && !errors.Is(err, store.ErrNotFound) {
		return page{}, err
	}
	near, err := st.Runs(store.Filter{Data: []string{run.Data}, Experiments: []string{run.Experiment}})
	d.Seeds = comparison(run, near, func(other store.Run) bool {
		return other.Method == run.Method && other.Code == run.Code && fmt.Sprint(other.Settings) == fmt.Sprint(run.Settings)
	})
	d.Methods = comparison(run, near, func(other store.Run) bool { return other.Seed == run.Seed })
	return page{"run", fmt.Sprintf("Run %d", run.ID), "runs", d}, err
}

// comparison is the address that overlays a run and the latest others that are
// like it, or empty if there are none.
func comparison(run store.Run, others []store.Run, like func(store.Run) bool) string {
	ids := []string{strconv.FormatInt(run.ID, 10)}
	for _, other := range slices.Backward(others) {
		if other.ID != run.ID && len(ids) < mostCompared && like(other) {
			ids = slices.Insert(ids, 1, strconv.FormatInt(other.ID, 10))
		}
	}
	if len(ids) == 1 {
		return ""
	}
	return "/compare?" + url.Values{"run": ids}.Encode()
}

func comparePage(st *store.Store, r *http.Request) (page, error) {
	runs, err := namedRuns(st, r)
	if err != nil {
		return page{}, err
	}
	return page{"compare", "Comparison", "runs", details{Runs: runs, Pictures: runPictures(runs), Sheets: sheets(runs)}}, nil
}

// namedRuns finds the runs of a query's "run" values, in that order and once each.
func namedRuns(st *store.Store, r *http.Request) (runs []store.Run, err error) {
	names := r.URL.Query()["run"]
	if len(names) == 0 || len(names) > mostCompared {
		return nil, fault.Input("tick between 1 and %d runs to compare, not %d", mostCompared, len(names))
	}
	for _, name := range names {
		run, err := st.Find(name)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(runs, func(have store.Run) bool { return have.ID == run.ID }) {
			runs = append(runs, run)
		}
	}
	return runs, nil
}
