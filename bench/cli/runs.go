package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/reports/listing"
	"github.com/rmfbench/rmfbench/store"
)

// runFilter holds the flags that select runs. Lists are separated by commas.
type runFilter struct {
	Experiment []string          `group:"Filters" placeholder:"NAME" help:"Runs that these experiments plan."`
	Method     []string          `group:"Filters" placeholder:"NAME" help:"Runs of these methods."`
	Dataset    []string          `group:"Filters" placeholder:"NAME" help:"Runs on these datasets."`
	Seed       []int64           `group:"Filters" placeholder:"N" help:"Runs with these seeds."`
	Status     []store.Status    `group:"Filters" placeholder:"STATUS" enum:"done,running,interrupted,diverged,failed" help:"Runs that are done, running, interrupted, diverged or failed."`
	Latest     bool              `group:"Filters" help:"Runs that their experiment's latest sweep plans, not those of its earlier settings or code."`
	Where      map[string]string `group:"Filters" placeholder:"KEY=VALUE" help:"Runs with this setting, such as train.lr=5e-3."`
}

// filter refuses an experiment that the store lacks.
func (f runFilter) filter(st *store.Store) (store.Filter, error) {
	known, err := st.Experiments()
	for _, name := range f.Experiment {
		if err == nil && !slices.Contains(known, name) {
			err = fault.Unknown("experiment", name, known)
		}
	}
	return store.Filter{Experiments: f.Experiment, Methods: f.Method, Datasets: f.Dataset, Seeds: f.Seed, Statuses: f.Status, Settings: f.Where, Latest: f.Latest}, err
}

// runs names a run that several experiments share after one that was asked for. If metrics are given, it reads no others.
func (f runFilter) runs(st *store.Store, metrics ...string) ([]store.Run, error) {
	filter, err := f.filter(st)
	if err != nil {
		return nil, err
	}
	runs, err := st.RunsWith(filter, metrics)
	for i, r := range runs {
		if j := slices.IndexFunc(r.Experiments, f.asksFor); j >= 0 {
			runs[i].Experiment = r.Experiments[j]
		}
	}
	return runs, err
}

func (f runFilter) asksFor(experiment string) bool {
	return len(f.Experiment) == 0 || slices.Contains(f.Experiment, experiment)
}

type runsCommand struct {
	Filter  runFilter `embed:""`
	Sort    []string  `placeholder:"COLUMN" help:"Sort by fields, metrics or settings, such as mmd or train.lr."`
	Desc    bool      `help:"Largest first; without --sort, latest first."`
	Limit   uint      `placeholder:"N" help:"List only the first N."`
	Columns []string  `placeholder:"COLUMN" help:"Further columns to show; in CSV, the only ones."`
	JSON    bool      `xor:"format" help:"The same as --format json."`
	CSV     bool      `xor:"format" help:"The same as --format csv, which has every column unless you name some."`
	Format  string    `xor:"format" placeholder:"F" help:"text (default), markdown, latex, csv, json or html."`
}

func (c *runsCommand) Run(a *app) error {
	if c.JSON {
		c.Format = "json"
	} else if c.CSV {
		c.Format = "csv"
	}
	format := cmp.Or(c.Format, "text")
	runs, err := c.load(a)
	if err != nil {
		return err
	}
	var asked []listing.Column
	columns := listing.Brief(runs)
	if len(runs) > 0 {
		if asked, err = listing.Pick(runs, slices.Concat(c.Sort, c.Columns)); err != nil {
			return err
		}
		if c.Desc {
			slices.Reverse(runs)
		}
		listing.Sort(runs, asked[:len(c.Sort)], c.Desc)
		if columns = listing.Join(columns, asked); c.Limit > 0 {
			runs = runs[:min(c.Limit, uint(len(runs)))]
		}
	} else if format == "text" {
		return nil
	}
	if format == "csv" && len(asked) > len(c.Sort) {
		columns = listing.Join(asked[len(c.Sort):])
	} else if format == "csv" {
		columns = listing.All(runs)
	}
	return listing.Write(a.stdout, format, runs, columns)
}

// load takes a missing store for an empty one, and says why a list is empty.
func (c *runsCommand) load(a *app) ([]store.Run, error) {
	st, err := store.OpenExisting(a.DB)
	if errors.Is(err, store.ErrMissing) {
		fmt.Fprintf(a.stderr, "No runs: %v.\n", err)
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer st.Close()
	var metrics []string
	if c.Format != "json" && c.Format != "csv" && len(c.Sort)+len(c.Columns) == 0 {
		metrics = listing.BriefMetrics()
	}
	runs, err := c.Filter.runs(st, metrics...)
	if err == nil && len(runs) == 0 {
		fmt.Fprintf(a.stderr, "No run in %s matches.\n", a.DB)
	}
	return runs, err
}
