// Package listing lays out single runs: as lists, one by one, and as tidy data.
package listing

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/store"
)

// A Column is a field, setting or metric of runs.
type Column struct {
	Name string
	// value is a string, int64, store.Float, time.Time or a setting's value, and nil if the run has none.
	value func(*store.Run) any
}

var fields = []Column{
	{"id", func(r *store.Run) any { return r.ID }},
	{"experiment", func(r *store.Run) any { return r.Experiment }},
	{"method", func(r *store.Run) any { return r.Method }},
	{"dataset", func(r *store.Run) any { return r.Dataset }},
	{"seed", func(r *store.Run) any { return r.Seed }},
	{"status", func(r *store.Run) any { return string(r.Status) }},
	{"steps", func(r *store.Run) any { return int64(r.Steps) }},
	{"seconds", func(r *store.Run) any { return store.Float(r.Seconds) }},
	{"train_seconds", func(r *store.Run) any { return store.Float(r.TrainSeconds) }},
	{"started", func(r *store.Run) any { return moment(r.Started) }},
	{"finished", func(r *store.Run) any { return moment(r.Finished) }},
	{"error", func(r *store.Run) any { return r.Error }},
	{"outside", func(r *store.Run) any { return r.Outside }},
	{"latest", func(r *store.Run) any { return isLatest(r) }},
	{"key", func(r *store.Run) any { return r.Key }},
	{"data", func(r *store.Run) any { return r.Data }},
	{"code", func(r *store.Run) any { return r.Code }},
	{"scorer", func(r *store.Run) any { return r.Scorer }},
	{"commit", func(r *store.Run) any { return r.Commit }},
	{"dirty", func(r *store.Run) any { return r.Dirty }},
	{"engine", func(r *store.Run) any { return r.Engine }},
	{"isa", func(r *store.Run) any { return r.ISA }},
	{"cpu", func(r *store.Run) any { return r.CPU }},
	{"threads", func(r *store.Run) any { return int64(r.Threads) }},
	{"host", func(r *store.Run) any { return r.Host }},
	{"trial", func(r *store.Run) any { return r.Trial }},
}

// placing names the fields that every list of runs starts with.
var placing = []string{"id", "experiment", "method", "dataset", "seed", "status"}

func named(names ...string) []Column {
	return slices.DeleteFunc(slices.Clone(fields), func(c Column) bool { return !slices.Contains(names, c.Name) })
}

func isLatest(r *store.Run) bool { return slices.Contains(r.LatestIn, r.Experiment) }

func moment(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t
}

func measured(name string) Column {
	return Column{name, func(r *store.Run) any {
		if value, ok := r.Metrics[name]; ok {
			return store.Float(value)
		}
		return nil
	}}
}

var trainingSeconds = Column{metric.TrainingSeconds.String(), func(r *store.Run) any {
	seconds, _ := summary.Value(*r, metric.TrainingSeconds)
	return store.Float(seconds)
}}

func setting(name string) Column {
	return Column{name, func(r *store.Run) any { return r.Settings[name] }}
}

// union makes a column of each key that some run has in a map of its own.
func union[T any](runs []store.Run, of func(*store.Run) map[string]T, column func(string) Column) (columns []Column) {
	names := map[string]bool{}
	for i := range runs {
		for name := range of(&runs[i]) {
			names[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		columns = append(columns, column(name))
	}
	return columns
}

func metrics(runs []store.Run) []Column {
	return union(runs, func(r *store.Run) map[string]float64 { return r.Metrics }, measured)
}

func settings(runs []store.Run) []Column {
	return union(runs, func(r *store.Run) map[string]any { return r.Settings }, setting)
}

// Join puts lists of columns together, and keeps the first of each name.
func Join(lists ...[]Column) (columns []Column) {
	seen := map[string]bool{}
	for _, c := range slices.Concat(lists...) {
		if !seen[c.Name] {
			columns, seen[c.Name] = append(columns, c), true
		}
	}
	return columns
}

// All returns the fields, then every metric and setting that some run has.
func All(runs []store.Run) []Column { return Join(fields, metrics(runs), settings(runs)) }

// briefMetrics are those that Brief chooses from, in its order.
var briefMetrics = []metric.Metric{metric.MMDScaled, metric.MMD, metric.MMDFine}

// BriefMetrics names all the metrics that Brief looks at.
func BriefMetrics() (names []string) {
	for _, m := range briefMetrics {
		names = append(names, m.String(), m.On(metric.Val).String())
	}
	return names
}

// Brief returns the columns that fit a terminal: what places each run, the
// settings that tell runs in the same place apart, and the main metrics.
func Brief(runs []store.Run) []Column {
	varied := telling(runs, func(r *store.Run) place { return place{r.Experiment, r.Method, r.Dataset, r.Seed} })
	columns, shown := named(placing...), briefMetrics
	if !some(runs, shown[0]) {
		shown = shown[1:]
	}
	trials := slices.ContainsFunc(runs, func(r store.Run) bool { return r.Trial })
	if trials {
		columns = append(columns, named("trial")...)
	}
	if trials || len(varied) > 0 { // settings are chosen on validation, so that comes first
		shown = []metric.Metric{shown[0].On(metric.Val), shown[1].On(metric.Val), shown[0], shown[1]}
	}
	columns = Join(columns, named("steps", "seconds"), varied)
	for _, m := range shown {
		columns = append(columns, measured(m.String()))
	}
	return columns
}

// some reports whether any run has a metric, on either split.
func some(runs []store.Run, m metric.Metric) bool {
	return slices.ContainsFunc(runs, func(r store.Run) bool {
		_, test := m.In(r.Metrics)
		_, validation := m.On(metric.Val).In(r.Metrics)
		return test || validation
	})
}

// Pick returns the columns with these names. Those of Brief are valid even if no run has them yet,
// as is the time of training that tables show.
func Pick(runs []store.Run, names []string) (columns []Column, err error) {
	if len(names) == 0 {
		return nil, nil
	}
	all := Join(All(runs), Brief(runs), Brief(nil), []Column{trainingSeconds})
	for _, name := range names {
		i := slices.IndexFunc(all, func(c Column) bool { return c.Name == name })
		if i < 0 {
			return nil, fault.Unknown("column", name, namesOf(all))
		}
		columns = append(columns, all[i])
	}
	return columns, nil
}

func namesOf(columns []Column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}

// exact spells a value for programs, without loss.
func exact(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case int64:
		return strconv.FormatInt(value, 10)
	case store.Float:
		return value.String()
	case time.Time:
		return value.Format("2006-01-02T15:04:05.000000Z")
	}
	return store.SettingText(value)
}

// rounded spells a value for people: four digits of a measurement, and local time.
func rounded(value any) string {
	switch value := value.(type) {
	case time.Time:
		return value.Local().Format(time.DateTime)
	case store.Float:
		if size := math.Abs(float64(value)); size < 1000 {
			return strings.TrimSuffix(fmt.Sprintf("%#.4g", float64(value)), ".")
		} else if size < 1e9 {
			return strconv.FormatFloat(float64(value), 'f', 0, 64)
		}
		return fmt.Sprintf("%.4g", float64(value))
	}
	return exact(value)
}
