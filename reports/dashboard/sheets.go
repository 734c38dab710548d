package dashboard

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/store"
)

// A sheet lists named facts about one run, or about several side by side.
type sheet struct {
	Title      string
	Runs       []store.Run
	References []string // head the columns after the runs'
	Numeric    bool
	Rows       []fact
}

type fact struct {
	Name    string
	Values  []string
	Differs bool
}

// add appends a row, unless no run has a value for it.
func (s *sheet) add(name string, markDifference bool, value func(store.Run) string) {
	row := fact{Name: name}
	for _, run := range s.Runs {
		row.Values = append(row.Values, value(run))
	}
	if row.Differs = markDifference && slices.Min(row.Values) != slices.Max(row.Values); slices.Max(row.Values) != "" {
		s.Rows = append(s.Rows, row)
	}
}

func metricNames(runs []store.Run) []string {
	all := map[string]float64{}
	for _, run := range runs {
		maps.Copy(all, run.Metrics)
	}
	return slices.Sorted(maps.Keys(all))
}

// scoreSheets has the validation scores first, since settings are to be chosen on those.
// Runs on one split share their floor and noise, which then stand beside the scores.
func scoreSheets(runs []store.Run) []sheet {
	oneSplit := !slices.ContainsFunc(runs, func(r store.Run) bool { return r.Data != runs[0].Data })
	validation, test := sheet{Title: "Validation"}, sheet{Title: "Test"}
	training := sheet{Title: "Training", Runs: runs, Numeric: true}
	for _, s := range []*sheet{&validation, &test} {
		if s.Runs, s.Numeric = runs, true; oneSplit {
			s.References = []string{"floor", "noise"}
		}
	}
	for _, name := range metricNames(runs) {
		m, s := metric.Parse(name), &test
		if m.Source() == metric.Training {
			s = &training
		} else if m.Split == metric.Val {
			s = &validation
		}
		if m.Reference != metric.Model && oneSplit {
			continue
		}
		s.add(name, false, func(run store.Run) string { return metricText(run, name) })
		if s.References != nil {
			row := &s.Rows[len(s.Rows)-1]
			holder := runs[slices.IndexFunc(row.Values, func(text string) bool { return text != "" })]
			row.Values = append(row.Values, metricText(holder, m.Of(metric.Floor).String()), metricText(holder, m.Of(metric.Noise).String()))
		}
	}
	return []sheet{validation, test, training}
}

// settingSheets say what was run, and where.
func settingSheets(runs []store.Run) []sheet {
	settings, keys := sheet{Title: "Settings", Runs: runs}, map[string]any{}
	settings.add("method", true, func(r store.Run) string { return r.Method })
	settings.add("dataset", true, func(r store.Run) string { return r.Dataset })
	settings.add("seed", true, func(r store.Run) string { return strconv.FormatInt(r.Seed, 10) })
	for _, run := range runs {
		maps.Copy(keys, run.Settings)
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		settings.add(key, true, func(run store.Run) string {
			if value, ok := run.Settings[key]; ok {
				return store.SettingText(value)
			}
			return ""
		})
	}
	origin := sheet{Title: "Provenance", Runs: runs}
	for i, field := range provenance(runs[0]) {
		origin.add(field.name, field.telling, func(run store.Run) string { return provenance(run)[i].value })
	}
	return []sheet{settings, origin}
}

type field struct {
	name, value string
	telling     bool // a difference between runs means something
}

func provenance(r store.Run) []field {
	short := func(hash string) string { return hash[:min(len(hash), 12)] }
	commit := short(r.Commit)
	if r.Dirty {
		commit += " with changes"
	}
	return []field{
		{"Experiments", strings.Join(r.Experiments, ", "), true}, {"Status", string(r.Status), true}, {"Steps", strconv.Itoa(r.Steps), true},
		{"Time", duration(r.Seconds), false}, {"Time in training", duration(r.TrainSeconds), false},
		{"Started", moment(r.Started), false}, {"Finished", moment(r.Finished), false},
		{"Engine", r.Engine, true}, {"Instruction set", r.ISA, true}, {"CPU", r.CPU, true}, {"Threads", strconv.Itoa(r.Threads), true},
		{"Host", r.Host, true}, {"Commit", commit, true}, {"Run key", short(r.Key), false}, {"Data key", short(r.Data), true},
		{"Training code", short(r.Code), true}, {"Scoring code", short(r.Scorer), true},
	}
}
