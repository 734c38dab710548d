// Package document gathers every table and figure that a store offers into one
// report, with answers to the paper's questions and the runs' provenance.
package document

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/reports/figures"
	"github.com/rmfbench/rmfbench/reports/paper"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
)

const title = "One-step generative models on manifolds: results"

// A Document is a report, ready to be drawn and written.
type Document struct {
	sections []section
	source   figures.Source
	report   paper.Report
	used     []*summary.Summary // the sweeps that it draws on
}

// A section's parts are printed in the order of its fields. All text is plain.
type section struct {
	level      int // 2 or 3; 0 has no heading
	heading    string
	paragraphs []string
	commands   []string
	tables     []tables.Table // those with an ID are also written to files
	pictures   []*picture
}

// New lays out the report of some sweeps. command is the one that makes it.
func New(source figures.Source, report paper.Report, command string) (*Document, error) {
	d := &Document{source: source, report: report.MeantFirst()}
	d.add(section{paragraphs: []string{
		`This report follows Zhong et al., "Riemannian MeanFlow for One-Step Generation on Manifolds" (arXiv 2603.10718), here "the paper", and keeps its numbers for tables and figures. ` +
			"Cells hold the mean ± standard deviation over seeds.",
		"It was computed from stored runs by:",
	}, commands: []string{command}})
	if err := d.addAnswers(); err != nil {
		return nil, err
	}
	shown, err := d.addTables()
	if err == nil {
		err = cmp.Or(d.addOverviews(shown), d.addFigures(), d.addOtherSweeps(shown))
	}
	d.addProvenance()
	d.hidePaths()
	return d, err
}

func (d *Document) add(s section) { d.sections = append(d.sections, s) }

func (d *Document) use(sweep store.Sweep) error {
	s, err := d.report.Load(sweep)
	if err == nil && !slices.Contains(d.used, s) {
		d.used = append(d.used, s)
	}
	return err
}

func (d *Document) addAnswers() error {
	d.add(section{level: 2, heading: "The paper's four questions", paragraphs: []string{
		"The verdicts hold for these runs' settings and splits, which need not be the paper's.",
	}})
	answers, err := d.report.Answers()
	for i, a := range answers {
		s := section{level: 3, heading: fmt.Sprintf("%d. %s", i+1, a.Question), paragraphs: []string{a.Claim}, tables: a.Tables}
		if a.Tables == nil && a.Commands != nil {
			s.paragraphs, s.commands = append(s.paragraphs, "No stored runs answer this. They come from:"), a.Commands
		} else if a.Tables == nil {
			s.paragraphs = append(s.paragraphs, "The finished runs do not answer this.")
		}
		d.add(s)
	}
	return err
}

// addTables returns the sweeps whose results the numbered tables show.
func (d *Document) addTables() (shown []store.Sweep, err error) {
	d.add(section{level: 2, heading: "Tables"})
	var lacking, commands []string
	for n := 1; n <= paper.LastTable; n++ {
		panels, err := d.report.Table(n)
		if errors.Is(err, summary.ErrNone) {
			if lacking = append(lacking, fmt.Sprint("Table ", n)); !slices.Contains(commands, paper.CommandFor(n)) {
				commands = append(commands, paper.CommandFor(n))
			}
			continue
		} else if err != nil {
			return nil, err
		}
		for _, sweep := range panels[0].Sweeps {
			if err := d.use(sweep); err != nil {
				return nil, err
			}
			if paper.ShowsResults(n, sweep) {
				shown = append(shown, sweep)
			}
		}
		d.add(section{level: 3, heading: fmt.Sprint("Table ", n), tables: panels})
	}
	if lacking != nil {
		d.add(section{level: 3, heading: "Tables without runs", commands: commands,
			paragraphs: []string{"Not offered by any sweep: " + words.List(lacking) + ". The runs come from:"}})
	}
	return shown, nil
}

// addOtherSweeps shows a sweep of each experiment that has runs beyond those in the numbered tables.
func (d *Document) addOtherSweeps(shown []store.Sweep) error {
	experiments, runs := map[string]bool{}, map[string]bool{}
	for _, sweep := range shown {
		experiments[sweep.Experiment] = true
		for _, entry := range sweep.Entries {
			runs[entry.Run] = true
		}
	}
	heading := []section{{level: 2, heading: "Other experiments"}}
	for _, latest := range d.report.Sweeps {
		if experiments[latest.Experiment] {
			continue
		}
		experiments[latest.Experiment] = true
		sweeps, err := d.report.Fullest(func(s store.Sweep) bool { return s.Experiment == latest.Experiment }, func(s *summary.Summary) *summary.Summary { return s })
		if err != nil {
			return err
		}
		s := sweeps[0]
		if !slices.ContainsFunc(s.Entries, func(entry store.Entry) bool { return !runs[entry.Run] }) {
			continue
		}
		found, err := d.report.Results(s)
		if err = cmp.Or(err, d.use(s.Sweep)); err != nil {
			return err
		}
		d.sections, heading = append(d.sections, heading...), nil
		d.add(section{level: 3, heading: "Sweep " + s.ID(), tables: ofSweep(s, slices.Concat(tables.Leaders(s), found, tables.ChosenTrials(s), []tables.Table{tables.Settings(nil, s)}))})
	}
	return nil
}

// addOverviews sums up the sweeps of the numbered tables across datasets, and gives their verdicts, costs and tuning.
func (d *Document) addOverviews(shown []store.Sweep) error {
	var all []tables.Table
	for _, s := range d.used {
		if !slices.ContainsFunc(shown, func(w store.Sweep) bool { return w.ID == s.Sweep.ID }) {
			continue
		}
		found, err := tables.Overview(s)
		if err != nil {
			return err
		}
		all = append(all, ofSweep(s, slices.Concat(tables.Leaders(s), found, tables.ChosenTrials(s)))...)
	}
	if all != nil {
		d.add(section{level: 2, heading: "Verdicts, ranks and costs", tables: all})
	}
	return nil
}

// ofSweep sets the IDs of tables apart from those of any other sweep.
func ofSweep(s *summary.Summary, some []tables.Table) []tables.Table {
	for i := range some {
		if some[i].ID != "" {
			some[i].ID = fmt.Sprintf("sweep-%d-%s", s.Sweep.ID, some[i].ID)
		}
	}
	return some
}

// Tables returns the report's tables, but for those of verdicts, trials and provenance.
func (d *Document) Tables() (all []tables.Table) {
	for _, s := range d.sections {
		for _, t := range s.tables {
			if t.ID != "" {
				all = append(all, t)
			}
		}
	}
	return all
}
