// Package document gathers every table and figure that a store offers into one
// report, with answers to the paper's questions and the runs' provenance.
package document

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
)

const title = "One-step generative models on manifolds: results"

// A Document is a report, ready to be drawn and written.
type Document struct {
	sections []section
	store    *store.Store
	catalog  *summary.Catalog
	options  tables.Options
	used     []*summary.Summary // the sweeps that it draws on
}

// A section's parts are printed in the order of its fields. All text is plain.
type section struct {
	level      int // 2 or 3; 0 has no heading
	heading    string
	paragraphs []string
	bullets    []string
	commands   []string
	tables     []tables.Table // those with an ID are also written to files
	pictures   []*picture
}

// New lays out the report of a catalog's sweeps. command is the one that makes it.
func New(st *store.Store, catalog *summary.Catalog, options tables.Options, command string) (*Document, error) {
	d := &Document{store: st, catalog: catalog.MeantFirst(), options: options}
	d.add(section{paragraphs: []string{
		`This report follows Zhong et al., "Riemannian MeanFlow for One-Step Generation on Manifolds" (arXiv 2603.10718), here "the paper", and keeps its numbers for tables and figures. ` +
			"Cells hold the mean ± standard deviation over seeds. The best mean is bold and the second underlined, even where they differ by less than the noise.",
		"It was computed from stored runs by:",
	}, commands: []string{command}})
	for _, part := range []func() error{d.addAnswers, d.addTables, d.addFigures, d.addOtherSweeps} {
		if err := part(); err != nil {
			return nil, err
		}
	}
	d.addProvenance()
	d.hidePaths()
	return d, nil
}

func (d *Document) add(s section) { d.sections = append(d.sections, s) }

func (d *Document) use(sweep store.Sweep) error {
	s, err := d.catalog.Load(sweep)
	if err == nil && !slices.Contains(d.used, s) {
		d.used = append(d.used, s)
	}
	return err
}

func (d *Document) addAnswers() error {
	d.add(section{level: 2, heading: "The paper's four questions", paragraphs: []string{fmt.Sprintf(
		"A difference counts when Welch's %.0f%% interval over seeds excludes zero, and is otherwise within noise. Each is judged alone, so where nothing differs "+
			"about one in %.0f still counts. The answers hold for these runs' settings and split, which need not be the paper's: see Tables 10 and 11.",
		100*summary.Confidence, 1/(1-summary.Confidence))}})
	for i, q := range questions {
		var parts []*summary.Summary
		var sources, wanted []string
		for _, n := range q.tables {
			part, err := tables.Choose(d.catalog, n)
			if err != nil {
				return err
			}
			if part == nil {
				wanted = append(wanted, "bench run "+tables.Shipped(n))
				continue
			}
			parts = append(parts, part)
			if name := progress(part); !slices.Contains(sources, name) {
				sources = append(sources, name)
			}
		}
		a := q.answer(grounds(parts))
		s := section{level: 3, heading: fmt.Sprintf("%d. %s", i+1, q.text), bullets: a.sentences, tables: a.evidence}
		switch {
		case len(a.sentences) > 0:
			ours := cmp.Or(strings.Join(a.gists, " "), "these runs allow no verdict.")
			s.paragraphs = []string{q.claim, "Our answer: " + ours, "In detail, from " + words.List(sources) + ":"}
			if notes := dataNotes(parts); notes != "" {
				s.bullets = append(s.bullets, "About the data: "+notes)
			}
		case len(wanted) > 0:
			s.paragraphs, s.commands = []string{q.claim + " No stored runs answer this. They come from:"}, wanted
		default:
			s.paragraphs = []string{q.claim + " The finished runs of " + words.List(sources) + " do not answer this."}
		}
		d.add(s)
	}
	return nil
}

func dataNotes(parts []*summary.Summary) string {
	var notes []string
	for _, g := range grounds(parts) {
		for _, note := range g.data.Notes {
			if !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	return strings.Join(notes, " ")
}

// progress names a sweep, and says so if it is unfinished.
func progress(s *summary.Summary) string {
	if s.Missing > 0 {
		return fmt.Sprintf("%s, which lacks %d of %s", s.Name(), s.Missing, words.Count(s.Planned, "run"))
	}
	return s.Name()
}

func (d *Document) addTables() error {
	d.add(section{level: 2, heading: "Tables"})
	var lacking, commands []string
	for n := 1; n <= tables.Last; n++ {
		panels, err := tables.Numbered(d.catalog, n, d.options)
		if errors.Is(err, summary.ErrNone) {
			lacking = append(lacking, fmt.Sprint("Table ", n))
			if command := "bench run " + tables.Shipped(n); !slices.Contains(commands, command) {
				commands = append(commands, command)
			}
			continue
		} else if err != nil {
			return err
		}
		for _, t := range panels {
			for _, sweep := range t.Sweeps {
				if err := d.use(sweep); err != nil {
					return err
				}
			}
		}
		d.add(section{level: 3, heading: fmt.Sprint("Table ", n), tables: panels})
	}
	if lacking != nil {
		d.add(section{level: 3, heading: "Tables without runs", commands: commands,
			paragraphs: []string{"Not offered by any sweep: " + words.List(lacking) + ". The runs come from:"}})
	}
	return nil
}

// addOtherSweeps shows the latest sweep of each experiment that no numbered table draws on.
func (d *Document) addOtherSweeps() error {
	seen, shown := map[string]bool{}, map[string]bool{} // experiments, and runs
	for _, s := range d.used {
		if d.inTables(s) {
			seen[s.Sweep.Experiment] = true
			for _, entry := range s.Sweep.Entries {
				shown[entry.Run] = true
			}
		}
	}
	first := true
	for _, sweep := range d.catalog.Sweeps {
		if seen[sweep.Experiment] {
			continue
		}
		seen[sweep.Experiment] = true
		s, err := d.catalog.Load(sweep)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(s.Sweep.Entries, func(entry store.Entry) bool { return !shown[entry.Run] }) {
			continue
		}
		found := d.options.Results(s)
		if settings := tables.Settings(s); len(settings.Header) > 1 {
			found = append(found, settings)
		}
		for i := range found {
			found[i].ID = fmt.Sprintf("sweep-%d-%s", sweep.ID, found[i].ID)
		}
		if first {
			d.add(section{level: 2, heading: "Other experiments"})
			first = false
		}
		d.add(section{level: 3, heading: capital(s.Name()), tables: found})
		if err := d.use(sweep); err != nil {
			return err
		}
	}
	return nil
}

// inTables reports whether the numbered tables show a sweep's results. Its
// settings or speed alone do not count, unless it is meant for those.
func (d *Document) inTables(s *summary.Summary) bool {
	return slices.ContainsFunc(d.Tables(), func(t tables.Table) bool {
		aside := strings.HasSuffix(t.ID, "settings") || strings.HasSuffix(t.ID, summary.Speed) && !slices.Contains(s.Sweep.Tables, 7)
		return !aside && t.Sweeps[0].ID == s.Sweep.ID
	})
}

// Tables returns the report's numbered tables and those of its other experiments.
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
