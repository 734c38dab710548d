package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"al.essio.dev/pkg/shellescape"

	"github.com/rmfbench/rmfbench/bench/score"
	"github.com/rmfbench/rmfbench/bench/sweep"
	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
)

type scoreCommand struct {
	File       string  `arg:"" help:"The samples, a point to a row, as CSV or .npy."`
	Dataset    string  `required:"" placeholder:"NAME" help:"The dataset whose test set to score against."`
	Experiment string  `placeholder:"FILE" help:"The experiment file that defines the dataset or its split."`
	Coords     string  `placeholder:"NAME" help:"The file's coordinates, such as ambient (default: the dataset's own)."`
	Split      string  `default:"test" enum:"test,val" help:"Score against the test set, or against val while you tune."`
	NFE        int     `name:"nfe" default:"1" help:"How many evaluations of a network each sample took."`
	As         *string `placeholder:"NAME" help:"Store the result under this name, so that it stands in the tables."`
	Seed       *int64  `placeholder:"N" help:"Which seed of that model this is (default: 0). With resplit, it picks the split too."`
	JSON       bool    `name:"json" help:"Print a map from metric names to numbers."`
}

func (c *scoreCommand) Run(a *app) error {
	plan, err := datasetPlan(a, c.Experiment)
	if err := cmp.Or(checkNFE(c.NFE), err); err != nil {
		return err
	}
	if err := c.checkName(plan); err != nil {
		return err
	}
	d, err := a.openDataset(c.Dataset, plan)
	if err != nil {
		return err
	}
	samples, err := c.read(a, d, plan)
	if err != nil {
		return err
	}
	// Without --as the store is only a cache of floors, and none is made.
	st, err := store.OpenExisting(a.DB)
	if err != nil {
		st = nil
	} else {
		defer st.Close()
		if err := c.checkSeed(st); err != nil {
			return err
		}
	}
	result, err := samples.Score(a.ctx, st)
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	if sets, wanted, size := samples.Sets(); sets < wanted {
		fmt.Fprintf(a.stderr, "The score is noisier than a run's: it has %s, and the protocol takes %d (%d samples).\n", words.Count(sets, "set"), wanted, wanted*size)
	}
	if c.JSON {
		err = json.NewEncoder(a.stdout).Encode(store.Floats(result.Metrics))
	} else {
		err = tables.Write(a.stdout, "text", scoreTable(d, samples, result.Metrics))
	}
	if err != nil || c.As == nil {
		return err
	}
	return c.save(a, plan, samples, result)
}

func (c *scoreCommand) seed() int64 { return *cmp.Or(c.Seed, new(int64)) }

func (c *scoreCommand) read(a *app, d *datasets.Dataset, plan *experiments.Plan) (*sweep.Samples, error) {
	e := metric.Evaluation{NFE: c.NFE}
	if c.Split == "val" {
		e.Split = metric.Val
	}
	samples, err := sweep.NewSamples(d, plan, c.seed(), e)
	if err != nil {
		return nil, err
	}
	format, err := samples.Format.In(c.Coords)
	if err == nil {
		samples.Points, err = format.ReadSamples(a.ctx, c.File)
	}
	return samples, err
}

// checkSeed keeps a new model's file from being averaged with the seeds of an old one.
func (c *scoreCommand) checkSeed(st *store.Store) error {
	if c.As == nil || c.Seed != nil {
		return nil
	}
	stored, err := st.Runs(store.Filter{Outside: true, Methods: []string{*c.As}, Datasets: []string{c.Dataset}})
	if slices.ContainsFunc(stored, func(run store.Run) bool { return run.Seed != 0 }) {
		return fault.Input("%s has other seeds on %s already. If this file is of the same model, say which with --seed; if not, choose another name, or first run: %s",
			*c.As, c.Dataset, shellescape.QuoteCommand([]string{"bench", "rm", "--method", *c.As, "--dataset", c.Dataset, "--db", st.Path()}))
	}
	return err
}

func (c *scoreCommand) checkName(plan *experiments.Plan) error {
	if plan.Resplit && c.Seed == nil {
		return fault.Input("%s gives each seed its own split; say with --seed which one these samples were trained on", c.Experiment)
	}
	if c.As == nil {
		if c.Seed != nil && !plan.Resplit {
			return fault.Input("--seed tells stored results apart; add --as NAME, or leave it out")
		}
		return nil
	}
	name := *c.As
	if name == "" || len(name) > 100 || name != strings.TrimSpace(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return fault.Input("--as needs a name of 1 to 100 bytes on one line, such as my-model, not %q", name)
	}
	for _, definition := range plan.Registry.Methods {
		if m := definition.Method(); strings.EqualFold(name, m.Key) || strings.EqualFold(name, m.Label) {
			return fault.Input("%s is a built-in method; choose a name of your own, such as --as my-%s", name, m.Key)
		}
	}
	return nil
}

func (c *scoreCommand) save(a *app, plan *experiments.Plan, samples *sweep.Samples, result score.Result) error {
	st, err := store.Open(a.DB)
	if err != nil {
		return err
	}
	defer st.Close()
	if err := st.SaveSources(plan.Files()); err != nil {
		return err
	}
	run, err := samples.Save(a.ctx, st, *c.As, c.seed(), result)
	if err == nil {
		fmt.Fprintf(a.stderr, "Stored as run %d: %s, seed %d.\n", run.ID, run.Method, run.Seed)
	}
	return err
}

// scoreTable has a row for each metric, with its floor and noise.
func scoreTable(d *datasets.Dataset, samples *sweep.Samples, values map[string]float64) tables.Table {
	sets, _, size := samples.Sets()
	t := tables.Table{
		Title:  fmt.Sprintf("%s: %s of %s", cmp.Or(d.Title, d.Name), words.Count(sets, "set"), words.Count(size, "sample")),
		Header: tables.Texts("Metric", "Score", "Floor", "Noise"),
		Notes:  slices.Clone(d.Notes),
	}
	cell := func(m metric.Metric) string {
		if value, ok := m.In(values); ok {
			return tables.FormatNumber(value, 4)
		}
		return ""
	}
	var blind []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if m := metric.Parse(name); m.Reference == metric.Model {
			t.AddText(name, cell(m), cell(m.Of(metric.Floor)), cell(m.Of(metric.Noise)))
			if m.Blind(values) {
				blind = append(blind, name)
			}
		}
	}
	if blind != nil {
		t.Notes = append(t.Notes, "On this data, noise or one repeated point scores near the floor of "+words.List(blind)+", so judge by the others.")
	}
	return t
}
