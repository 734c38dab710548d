package cli

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/rmfbench/rmfbench/bench/sweep"
	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/store"
)

type winnersCommand struct {
	planFlags
	NFE int    `name:"nfe" xor:"by" help:"Choose for samples of this many evaluations (default: 1)."`
	NLL bool   `name:"nll" xor:"by" help:"Choose for the NLL."`
	Out string `placeholder:"FILE" help:"The experiment file to write (default: standard output)."`
}

const winnersHeading = "# The settings that were best on validation, from bench winners.\n"

var winnersFile = fileKind{"a file that bench winners wrote", []string{regexp.QuoteMeta(winnersHeading)}}

func (c *winnersCommand) Run(a *app) error {
	plan, s, err := c.prepare(a, sweep.Shard{})
	if err != nil {
		return err
	}
	by := metric.Evaluation{NFE: cmp.Or(c.NFE, 1)}
	if c.NLL {
		by = metric.Evaluation{Likelihood: true}
	}
	scored := func(run experiments.Run) bool {
		return c.NLL && run.Settings.Score.NLL || slices.Contains(run.Settings.Score.NFE, by.NFE)
	}
	if !slices.ContainsFunc(plan.Runs, scored) {
		return fault.Input("%s does not score that; see score.nfe and score.nll", c.File)
	}
	if err := a.checkOutput(c.Out, winnersFile, plan); err != nil {
		return err
	}
	st, err := store.OpenExisting(a.DB)
	if err != nil {
		return err
	}
	defer st.Close()
	chosen, err := s.Chosen(st, by)
	if err != nil {
		return err
	}
	return a.writeOutput(c.Out, winnersFile, func(w io.Writer) error {
		fmt.Fprint(w, winnersHeading)
		return plan.WriteChosen(w, chosen)
	})
}
