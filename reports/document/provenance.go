package document

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
)

func (d *Document) addProvenance() {
	slices.SortFunc(d.used, func(a, b *summary.Summary) int { return cmp.Compare(a.Sweep.ID, b.Sweep.ID) })
	sweeps := tables.Table{
		Title:  "Sweeps",
		Header: tables.Texts("Sweep", "Results", "Diverged", "Run time", "Finished (UTC)", "Commit", "Engine", "Processor"),
		Notes:  []string{"Run time adds up the runs, some of which ran side by side or belong to several sweeps."},
	}
	data := tables.Table{Title: "Data", Header: tables.Texts("Dataset", "Manifold", "Coordinates", "Training", "Validation", "Test", "Split", "Split seed", "Hash of the points")}
	var commands []string
	seen := map[string]bool{}
	for _, s := range d.used {
		sweeps.AddText(origin(s)...)
		if s.Sweep.Command != "" {
			commands = append(commands, s.Sweep.Command)
		}
		for _, x := range s.Data {
			if !seen[x.Key] {
				seen[x.Key] = true
				data.Add(append([]tables.Cell{{Text: tables.DataTitle(x), Notes: x.Notes}}, tables.Texts(x.Manifold, fmt.Sprint(x.Ambient),
					words.Thousands(x.Train), words.Thousands(x.Val), words.Thousands(x.Test), cmp.Or(x.Split, "random"), fmt.Sprint(x.SplitSeed), short(x.Hash))...)...)
			}
		}
	}
	d.add(section{level: 2, heading: "Provenance", paragraphs: []string{"The runs were made by:"}, commands: commands, tables: []tables.Table{sweeps, data}})
}

// origin is a sweep's row in the table of sweeps.
func origin(s *summary.Summary) []string {
	commits, engines, processors := map[string]bool{}, map[string]bool{}, map[string]bool{}
	var seconds float64
	var last time.Time
	diverged := 0
	for _, run := range s.Results {
		commit := cmp.Or(short(run.Commit), "unknown")
		if run.Dirty {
			commit += " (modified)"
		}
		commits[commit], engines[run.Engine+" ("+run.ISA+")"], processors[run.CPU] = true, true, true
		seconds += run.Seconds
		if run.Finished.After(last) {
			last = run.Finished
		}
		if run.Status == store.Diverged {
			diverged++
		}
	}
	finished := ""
	if !last.IsZero() {
		finished = last.UTC().Format("2006-01-02 15:04")
	}
	list := func(set map[string]bool) string { return strings.Join(slices.Sorted(maps.Keys(set)), ", ") }
	return []string{
		s.ID(), fmt.Sprintf("%d/%d", len(s.Results), s.Planned), fmt.Sprint(diverged),
		tables.FormatNumber(seconds/60, 1) + " min", finished, list(commits), list(engines), list(processors),
	}
}

func short(hash string) string { return hash[:min(len(hash), 12)] }

func (d *Document) hidePaths() {
	hide := func(commands []string) {
		for i, command := range commands {
			commands[i] = words.WithoutPaths(command)
		}
	}
	for _, s := range d.sections {
		hide(s.commands)
		for _, t := range s.tables {
			hide(t.Commands)
		}
	}
}
