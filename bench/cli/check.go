package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/bench/gate"
	"github.com/rmfbench/rmfbench/bench/sweep"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/reports/summary"
)

type checkCommand struct {
	planFlags
	Baseline string   `required:"" placeholder:"FILE" help:"The baseline, a JSON file."`
	Update   bool     `xor:"out,json" help:"Write the baseline instead of comparing with it."`
	Out      []string `xor:"out" sep:"none" placeholder:"FILE" help:"Also write the result as Markdown (.md), JSON (.json) or JUnit (.xml). May be repeated."`
	JSON     bool     `xor:"json" name:"json" help:"Print the result as JSON."`
}

var checkFormats = map[string]string{".md": "markdown", ".json": "json", ".xml": "junit"}

func (c *checkCommand) Run(a *app) error {
	c.rerunPrograms = true
	if c.Update {
		return c.update(a)
	}
	baseline, err := gate.Read(c.Baseline)
	if err != nil {
		return err
	}
	plan, s, err := c.prepare(a, sweep.Shard{})
	if err != nil {
		return err
	}
	for _, path := range c.Out {
		if checkFormats[filepath.Ext(path)] == "" {
			return fault.Input("--out %s: the name must end in one of %s", path, strings.Join(slices.Sorted(maps.Keys(checkFormats)), ", "))
		}
		if err := a.checkOutput(path, gateFile, plan); err != nil {
			return err
		}
	}
	result := gate.Preview(baseline, plan)
	if result.Verdict == gate.Pass {
		scores, err := runForScores(a, s)
		if err != nil {
			return err
		}
		result = gate.Compare(baseline, scores, plan.Gate)
	}
	return errors.Join(result.Err(), c.publish(a, result))
}

// update runs the plan with its extra seeds too, and writes the baseline.
func (c *checkCommand) update(a *app) error {
	if filepath.Ext(c.Baseline) != ".json" {
		return fault.Input("--baseline %s: --update writes only files whose names end in .json", c.Baseline)
	}
	plan, err := a.registry.Load(c.File, c.Set)
	if err != nil {
		return err
	}
	if err := a.checkOutput(c.Baseline, baselineFile, plan); err != nil {
		return err
	}
	seeds := gate.Seeds(plan)
	if len(seeds) > len(plan.Seeds) {
		list, _ := json.Marshal(seeds) // which TOML reads too
		c.Set = append(c.Set, "seeds="+string(list))
	}
	_, s, err := c.prepare(a, sweep.Shard{})
	if err != nil {
		return err
	}
	scores, err := runForScores(a, s)
	if err == nil {
		err = scores.Complete()
	}
	if err == nil {
		err = a.writeOutput(c.Baseline, baselineFile, scores.Write)
	}
	if err == nil {
		fmt.Fprintf(a.stdout, "Wrote %s: %s of %s.\n", c.Baseline, words.Count(len(scores.Cells), "cell"), words.Count(len(seeds), "seed"))
	}
	return err
}

// runForScores runs what is missing. Failed runs are left for the gate to report.
func runForScores(a *app, s *sweep.Sweep) (gate.Scores, error) {
	st, err := s.OpenStore(a.DB)
	if err != nil {
		return gate.Scores{}, err
	}
	defer st.Close()
	if err := s.Run(a.ctx, st); err != nil && !errors.Is(err, sweep.ErrFailedRuns) {
		return gate.Scores{}, err
	}
	sum, err := summary.Load(st, s.Record)
	if err != nil {
		return gate.Scores{}, err
	}
	return gate.Collect(sum), nil
}

func (c *checkCommand) publish(a *app, result gate.Result) error {
	format := "text"
	if c.JSON {
		format = "json"
	}
	err := result.Write(a.stdout, format)
	for _, path := range c.Out {
		err = errors.Join(err, a.writeOutput(path, gateFile, func(w io.Writer) error { return result.Write(w, checkFormats[filepath.Ext(path)]) }))
	}
	if path := os.Getenv("GITHUB_STEP_SUMMARY"); path != "" {
		f, openErr := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
		if openErr != nil {
			return errors.Join(err, fault.Input("cannot add to GITHUB_STEP_SUMMARY: %w", openErr))
		}
		fmt.Fprintln(f)
		err = errors.Join(err, result.Write(f, "markdown"), f.Close())
	}
	return err
}
