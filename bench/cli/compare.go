package cli

import (
	"cmp"
	"encoding/json"

	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
)

type compareCommand struct {
	A          string   `arg:"" help:"A method; or a sweep: an experiment's name, NAME~1 for its previous sweep, or a sweep's number."`
	B          string   `arg:"" help:"Another of the same kind."`
	Experiment string   `placeholder:"NAME" help:"The sweep in which to compare methods (default: the latest that has both)."`
	Metric     []string `placeholder:"NAME" help:"Metrics to compare (default: the MMDs, nn_accuracy and the NLLs, where measured)."`
	JSON       bool     `xor:"format" help:"Print JSON."`
	Format     string   `xor:"format" placeholder:"F" help:"text, markdown, latex, csv, json or html."`
}

func (c *compareCommand) Run(a *app) error {
	st, err := store.OpenExisting(a.DB)
	if err != nil {
		return err
	}
	defer st.Close()
	comparison, err := summary.Match(st, c.Experiment, c.A, c.B)
	if err != nil {
		return err
	}
	differences, err := comparison.Differences(c.Metric)
	if err != nil {
		return err
	}
	if c.JSON || c.Format == "json" {
		encoder := json.NewEncoder(a.stdout)
		encoder.SetIndent("", "  ")
		return encoder.Encode(tables.Contrasts(comparison, differences))
	}
	return tables.Write(a.stdout, cmp.Or(c.Format, "text"), tables.Comparison(comparison, differences))
}
