package cli

import (
	"fmt"
	"path/filepath"

	"github.com/rmfbench/rmfbench/bench/slurm"
	"github.com/rmfbench/rmfbench/bench/sweep"
	"github.com/rmfbench/rmfbench/store"
)

type submitCommand struct {
	planFlags
	DryRun bool   `help:"Print the batch scripts, and submit nothing."`
	Verify string `hidden:"" help:"For the tasks: only check that the plan still has this fingerprint."`
	Merge  bool   `hidden:"" help:"For the merge job: only merge the tasks' stores that lie beside the plan."`
}

func (c *submitCommand) Run(a *app) error {
	if c.Merge {
		st, err := store.Open(a.DB)
		if err != nil {
			return err
		}
		defer st.Close()
		return slurm.Merge(a.ctx, filepath.Dir(c.File), st, a.stdout)
	}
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
