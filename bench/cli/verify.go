package cli

import (
	"errors"
	"fmt"

	"github.com/rmfbench/rmfbench/methods/network"
	"github.com/rmfbench/rmfbench/methods/network/engines"
	"github.com/rmfbench/rmfbench/methods/network/graph"
	"github.com/rmfbench/rmfbench/methods/network/verify"
	"github.com/rmfbench/rmfbench/reports/tables"
)

type verifyCommand struct {
	Engine []string `placeholder:"NAME" help:"The engines to check (default: all that this machine can run)."`
}

func (c *verifyCommand) Run(a *app) error {
	backends, err := c.backends()
	if err != nil {
		return err
	}
	results, err := verify.All(a.ctx, backends)
	if err != nil {
		return err
	}
	table := tables.Table{Title: "Largest relative error against gorgonia", Header: tables.Texts("engine", "hardware", "precision")}
	for check := range verify.Checks {
		table.Header = append(table.Header, tables.Cell{Text: check.String()})
	}
	table.Header = append(table.Header, tables.Cell{Text: "result"})
	var mismatches []error
	for _, r := range results {
		row, verdict := []string{r.Engine, r.Hardware, r.Precision}, "ok"
		for check, f := range r.Findings {
			row = append(row, fmt.Sprintf("%.1e", f.Error))
			if !f.Passed() {
				verdict = "MISMATCH"
				mismatches = append(mismatches, fmt.Errorf("  %s in %s: %v %v", r.Engine, r.Precision, verify.Check(check), f))
			}
		}
		table.AddText(append(row, verdict)...)
	}
	table.Notes = []string{fmt.Sprintf("The limit is %.1e, but %.1e for what TF32 products enter and %.1e for bfloat16.",
		verify.Tolerance(verify.Outputs, "float32"), verify.Tolerance(verify.Outputs, "TF32"), verify.Tolerance(verify.Outputs, "bfloat16"))}
	for _, backend := range backends {
		if _, err := backend.Hardware("float32"); err != nil {
			table.Notes = append(table.Notes, fmt.Sprintf("Skipped %s: %v.", backend.Name, err))
		}
	}
	if err := tables.Write(a.stdout, "text", table); err != nil || mismatches == nil {
		return err
	}
	return fmt.Errorf("an engine disagrees with gorgonia; train with an --engine that passes\n%w", errors.Join(mismatches...))
}

// backends refuses an engine that was asked for and cannot run here.
func (c *verifyCommand) backends() (chosen []network.Backend, err error) {
	for _, name := range c.Engine {
		backend, err := engines.Find(name)
		if err == nil {
			_, err = backend.Hardware("float32")
		}
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, backend)
	}
	for _, backend := range engines.All() {
		if len(c.Engine) == 0 && backend.Name != graph.Backend().Name {
			chosen = append(chosen, backend)
		}
	}
	return chosen, nil
}
