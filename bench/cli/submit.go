package cli

import (
	"fmt"

	"github.com/rmfbench/rmfbench/bench/slurm"
	"github.com/rmfbench/rmfbench/bench/sweep"
)

type submitCommand struct {
	planFlags
	DryRun bool   `help:"Print the batch scripts, and submit nothing."`
	Verify string `hidden:"" help:"For the tasks: only check that the plan still has this fingerprint."`
}

func (c *submitCommand) Run(a *app) error {
	plan, s, err := c.prepare(a, sweep.Shard{})
	if err != nil {
		return err
	}
	job := slurm.Job{Plan: plan, Sweep: s, DB: a.DB, Data: a.Data, Engine: c.Engine, Jobs: c.Jobs, Log: a.stderr}
	switch {
	case c.Verify != "":
		return job.Verify(c.Verify)
	case c.DryRun:
		return job.Print(a.ctx, a.stdout)
	}
	receipt, err := job.Submit(a.ctx)
	if err == nil && receipt.Runs > 0 {
		fmt.Fprintf(a.stdout, "Submitted job array %s and merge job %s. Their logs go to %s\n", receipt.Array, receipt.Merge, receipt.Folder)
	}
	return err
}
