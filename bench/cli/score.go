package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/rmfbench/rmfbench/bench/sweep"
	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/methods"
	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
)

type scoreCommand struct {
	File       string  `arg:"" help:"The samples, a point to a row, as CSV or .npy."`
	Dataset    string  `required:"" placeholder:"NAME" help:"The dataset whose test set to score against."`
	Experiment string  `placeholder:"FILE" help:"The experiment file that defines the dataset or its split."`
	Coords     string  `placeholder:"NAME" help:"The file's coordinates, such as ambient (default: the dataset's own)."`
	As         *string `placeholder:"NAME" help:"Store the result under this name, so that it stands in the tables."`
	Seed       *int64  `placeholder:"N" help:"With --as: which seed of that model this is (default: 0)."`
	JSON       bool    `name:"json" help:"Print a map from metric names to numbers."`
}

func (c *scoreCommand) Run(a *app) error {
	if err := c.checkName(); err != nil {
		return err
	}
	d, splitSeed, err := openDataset(a, c.Dataset, c.Experiment)
	if err != nil {
		return err
	}
	samples, err := datasets.ReadPoints(c.File, d.Manifold, cmp.Or(c.Coords, d.Coords))
	if err != nil {
		return err
	}
	// Without --as the store is only a cache of floors, and none is made.
	st, err := store.OpenExisting(a.DB)
	if err == nil {
		defer st.Close()
	} else {
		st = nil
	}
	scored, err := sweep.ScoreSamples(a.ctx, st, d, splitSeed, samples.Points)
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	if scored.Sets*scored.SetSize < scored.Needed {
		fmt.Fprintf(a.stderr, "The score is noisier than a run's: it has %s, and the protocol takes %d (%d samples).\n",
			words.Count(scored.Sets, "set"), scored.Needed/scored.SetSize, scored.Needed)
	}
	if c.JSON {
		err = json.NewEncoder(a.stdout).Encode(store.Floats(scored.Metrics))
	} else {
		err = tables.Write(a.stdout, "text", scoreTable(d, scored))
	}
	if err != nil || c.As == nil {
		return err
	}
	return c.save(a, scored)
}

func (c *scoreCommand) checkName() error {
	if c.As == nil {
		if c.Seed != nil {
			return fault.Input("--seed tells stored results apart; add --as NAME, or leave it out")
		}
		return nil
	}
	name := *c.As
	if name == "" || len(name) > 100 || name != strings.TrimSpace(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return fault.Input("--as needs a name of 1 to 100 bytes on one line, such as my-model, not %q", name)
	}
	for _, m := range methods.All {
		if strings.EqualFold(name, m.Key) || strings.EqualFold(name, m.Label) {
			return fault.Input("%s is a built-in method; choose a name of your own, such as --as my-%s", name, m.Key)
		}
	}
	return nil
}

func (c *scoreCommand) save(a *app, scored *sweep.Scored) error {
	st, err := store.Open(a.DB)
	if err != nil {
		return err
	}
	defer st.Close()
	run, err := scored.Save(st, *c.As, *cmp.Or(c.Seed, new(int64)))
	if err == nil {
		fmt.Fprintf(a.stderr, "Stored as run %d: %s, seed %d.\n", run.ID, run.Method, run.Seed)
	}
	return err
}

// scoreTable has a row for each metric, with its floor and noise.
func scoreTable(d *datasets.Dataset, scored *sweep.Scored) tables.Table {
	t := tables.Table{
		Title:  fmt.Sprintf("%s: %s of %s", cmp.Or(d.Title, d.Name), words.Count(scored.Sets, "set"), words.Count(scored.SetSize, "sample")),
		Header: tables.Texts("Metric", "Score", "Floor", "Noise"),
		Notes:  d.Notes,
	}
	cell := func(metric string) string {
		if value, ok := scored.Metrics[metric]; ok {
			return tables.FormatNumber(value, 4)
		}
		return ""
	}
	for _, metric := range slices.Sorted(maps.Keys(scored.Metrics)) {
		if cell(metric+"_noise") != "" {
			t.AddText(metric, cell(metric), cell(metric+"_floor"), cell(metric+"_noise"))
		}
	}
	return t
}
