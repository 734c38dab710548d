package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/output"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
)

func init() {
	commands = append(commands, command{20, "report", "Print tables, draw figures, or write the whole report.", &reportCommand{}})
}

type reportCommand struct {
	Table      *int   `xor:"what" placeholder:"N" help:"One of the paper's tables, 1 to 11. Without a selector: whatever the latest sweep holds."`
	List       bool   `xor:"what" help:"List the stored sweeps."`
	Paper      bool   `help:"Put the published figures beside ours."`
	Experiment string `placeholder:"NAME" help:"An experiment, NAME~1 for its previous sweep, or a sweep's number (default: the latest that offers what you ask for)."`
	Format     string `placeholder:"F" help:"text, markdown, latex, csv, json or html; for figures png, svg or pdf (default: by the extension of --out)."`
	Out        string `placeholder:"PATH" help:"A file to write, or with --all a folder."`
}

var formatsByExtension = map[string]string{
	".txt": "text", ".md": "markdown", ".markdown": "markdown", ".tex": "latex", ".csv": "csv", ".json": "json",
	".html": "html", ".htm": "html", ".png": "png", ".svg": "svg", ".pdf": "pdf",
}

// outFormat is the format that the extension of --out names, if any.
func (c *reportCommand) outFormat() string {
	return formatsByExtension[strings.ToLower(filepath.Ext(c.Out))]
}

// format is --format, else that of --out, else the first of those that suit what is asked for.
func (c *reportCommand) format(what string, valid ...string) (string, error) {
	format := cmp.Or(c.Format, c.outFormat(), valid[0])
	if !slices.Contains(valid, format) {
		return "", fault.Input("%s cannot be written as %q; choose from %s", what, format, strings.Join(valid, ", "))
	}
	return format, nil
}

func (c *reportCommand) Run(a *app) error {
	st, err := store.OpenExisting(a.DB)
	if err != nil {
		return err
	}
	defer st.Close()
	catalog, err := summary.Open(st, c.Experiment)
	if err != nil {
		return err
	}
	found, err := c.tables(catalog)
	if err != nil {
		return err
	}
	return c.writeTables(a, found)
}

func (c *reportCommand) tables(catalog *summary.Catalog) ([]tables.Table, error) {
	options := tables.Options{Paper: c.Paper}
	switch {
	case c.List:
		sweeps, err := catalog.All()
		return []tables.Table{tables.Sweeps(sweeps)}, err
	case c.Table != nil:
		found, err := tables.Numbered(catalog, *c.Table, options)
		if errors.Is(err, summary.ErrNone) { // a sweep that is meant for other tables may still fit this one
			if found, second := tables.Numbered(catalog.Widened(), *c.Table, options); second == nil {
				return found, nil
			}
		}
		return found, err
	}
	s, err := catalog.Load(catalog.Sweeps[0])
	if err != nil {
		return nil, err
	}
	return options.Results(s), nil
}

func (c *reportCommand) writeTables(a *app, found []tables.Table) error {
	format, err := c.format("a table", tables.Formats()...)
	if err != nil {
		return err
	}
	return deliver(a, c.Out, func(w io.Writer) error { return tables.Write(w, format, found...) })
}

// deliver writes to a file and says so, or without a path to standard output.
func deliver(a *app, path string, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return write(a.stdout)
	}
	if err := output.File(path, write); err != nil {
		return err
	}
	fmt.Fprintln(a.stderr, "Wrote", path)
	return nil
}
