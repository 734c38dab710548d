package cli

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/rmfbench/rmfbench/bench/sweep"
	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/reports/figures"
	"github.com/rmfbench/rmfbench/reports/paper"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
)

// planFlags name a plan and say how to run it, for every command that does.
type planFlags struct {
	File   string   `arg:"" help:"An experiment file, or a shipped one's name, such as demo or sphere."`
	Set    []string `sep:"none" placeholder:"KEY=VALUE" help:"Change a setting, such as train.steps=500. The value is TOML."`
	Jobs   int      `placeholder:"N" help:"The most runs at once (default: as many as the cores serve best)."`
	Engine string   `placeholder:"NAME" help:"cpu (default), cpu-avx512, cpu-avx2, cpu-neon, cpu-portable, cuda, cuda-strict or gorgonia."`

	rerunPrograms bool
}

// prepare checks the plan and loads its data, touching no store.
func (f planFlags) prepare(a *app, shard sweep.Shard) (*experiments.Plan, *sweep.Sweep, error) {
	if f.Jobs < 0 {
		return nil, nil, fault.Input("--jobs must be at least 1, not %d", f.Jobs)
	}
	plan, err := a.registry.Load(f.File, f.Set)
	if err == nil {
		err = paper.CheckNumbers(plan.Report.Tables, plan.Report.Figures)
	}
	if err != nil {
		return nil, nil, err
	}
	words := []string{"bench", "run", f.File}
	for _, set := range f.Set {
		words = append(words, "--set", set)
	}
	if f.Engine != "" {
		words = append(words, "--engine", f.Engine)
	}
	s, err := sweep.Prepare(a.ctx, plan, sweep.Options{
		Engine: f.Engine, Jobs: f.Jobs, DataDir: a.Data, Shard: shard, Command: shellescape.QuoteCommand(words), Log: a.stderr,
		RerunPrograms: f.rerunPrograms,
	})
	return plan, s, err
}

type runCommand struct {
	planFlags
	DryRun bool   `help:"Say what would be reused and run, with its time and memory, and stop."`
	Shard  string `placeholder:"I/N" help:"Run only part I, from 1, of N."`
}

func (c *runCommand) Run(a *app) error {
	shard, err := parseShard(c.Shard)
	if err != nil {
		return err
	}
	plan, s, err := c.prepare(a, shard)
	if err != nil {
		return err
	}
	if c.DryRun {
		return dryRun(a, s)
	}
	st, err := s.OpenStore(a.DB)
	if err != nil {
		return err
	}
	defer st.Close()
	err = s.Run(a.ctx, st)
	if shard.Count > 0 || err != nil && !errors.Is(err, sweep.ErrFailedRuns) {
		return err
	}
	return errors.Join(err, showResults(a, st, s.Record, plan.Report.Picture))
}

func parseShard(text string) (shard sweep.Shard, err error) {
	if text == "" {
		return shard, nil
	}
	index, count, _ := strings.Cut(text, "/")
	shard.Index, _ = strconv.Atoi(index)
	shard.Count, _ = strconv.Atoi(count)
	if shard.Index < 1 || shard.Index > shard.Count {
		return shard, fault.Input("--shard must be I/N with I from 1 to N, such as 1/4, not %q", text)
	}
	return shard, nil
}

func dryRun(a *app, s *sweep.Sweep) error {
	st, err := store.OpenExisting(a.DB)
	if errors.Is(err, store.ErrMissing) {
		return s.DryRun(a.ctx, nil, a.stdout)
	} else if err != nil {
		return err
	}
	defer st.Close()
	return s.DryRun(a.ctx, st, a.stdout)
}

func showResults(a *app, st *store.Store, record store.Sweep, picture bool) error {
	results, err := summary.Load(st, record)
	if err != nil {
		return err
	}
	fmt.Fprintln(a.stderr)
	if err := tables.Write(a.stdout, "text", tables.Brief(results)...); err != nil || !picture {
		return err
	}
	figure, err := a.figureSource(st).Build(figures.Samples, results)
	if err != nil { // every run diverged, which the table has said
		fmt.Fprintln(a.stderr, "No picture:", err)
		return nil
	}
	path := filepath.Join(filepath.Dir(a.DB), fmt.Sprintf("samples-%d.png", record.ID))
	if err := a.writeOutput(path, reportFile, func(w io.Writer) error { return figure.Write(w, "png") }); err != nil {
		return err
	}
	_, err = fmt.Fprintf(a.stdout, "\nPicture: %s\n", path)
	return err
}
