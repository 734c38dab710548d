package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"golang.org/x/term"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/reports/document"
	"github.com/rmfbench/rmfbench/reports/figures"
	"github.com/rmfbench/rmfbench/reports/paper"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
)

type reportCommand struct {
	Table      *int   `xor:"what" placeholder:"N" help:"One of the paper's tables, 1 to 11. Without a selector: whatever the latest sweep holds."`
	Figure     string `xor:"what" placeholder:"ID" help:"One of the paper's figures, 2 to 8, or curves, nfe, compute or samples."`
	All        bool   `xor:"what" help:"The whole report: Markdown in the folder --out, or one HTML page."`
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
	report := paper.Report{Catalog: catalog, Published: c.Paper, AnySweep: !c.All}
	switch {
	case c.All:
		return c.writeAll(a, st, report)
	case c.Figure != "":
		return c.writeFigure(a, st, report)
	}
	found, err := c.tables(report)
	if err != nil {
		return err
	}
	return c.writeTables(a, found)
}

func (c *reportCommand) tables(report paper.Report) ([]tables.Table, error) {
	switch {
	case c.List:
		sweeps, err := report.All()
		return []tables.Table{tables.Sweeps(sweeps)}, err
	case c.Table != nil:
		return report.Table(*c.Table)
	}
	s, err := report.Load(report.Sweeps[0])
	if err != nil {
		return nil, err
	}
	return report.Results(s)
}

func (c *reportCommand) writeTables(a *app, found []tables.Table) error {
	format, err := c.format("a table", tables.Formats()...)
	if err != nil {
		return err
	}
	return deliver(a, c.Out, func(w io.Writer) error {
		if format == "html" {
			return document.WritePage(w, found...)
		}
		return tables.Write(w, format, found...)
	})
}

func (c *reportCommand) writeFigure(a *app, st *store.Store, report paper.Report) error {
	recipe, err := paper.FindFigure(c.Figure)
	if err != nil {
		return err
	}
	format, err := c.format("a figure", figures.Formats()...)
	if err != nil {
		return err
	}
	s, err := report.SweepFor(recipe)
	if s == nil && err == nil { // Build will say what this one lacks
		s, err = report.Load(report.Sweeps[0])
	}
	if err != nil {
		return err
	}
	figure, err := recipe.Build(st, s)
	if err != nil {
		return err
	}
	path := cmp.Or(c.Out, filepath.Join(filepath.Dir(a.DB), "figure-"+c.Figure+"."+format))
	if out, ok := a.stdout.(*os.File); path == "-" && ok && term.IsTerminal(int(out.Fd())) {
		return fault.Input("a figure is not written to a terminal; name a file with --out")
	}
	if err := deliver(a, path, func(w io.Writer) error { return figure.Write(w, format) }); err != nil {
		return err
	}
	fmt.Fprintf(a.stderr, "%s. %s\n", tables.Line(figure.Title), tables.Line(figure.Caption))
	return nil
}

func (c *reportCommand) writeAll(a *app, st *store.Store, report paper.Report) error {
	if c.Out != "" && c.Out != "-" && c.outFormat() == "" {
		c.Format = cmp.Or(c.Format, "markdown")
	}
	format, err := c.format("the report", tables.Formats()...)
	if err != nil {
		return err
	}
	d, err := document.New(st, report, shellescape.QuoteCommand(append([]string{"bench"}, os.Args[1:]...)))
	if err != nil {
		return err
	}
	inFolder := func(name string) string {
		if c.Out == "" || c.Out == "-" || c.outFormat() != "" {
			return c.Out
		}
		return filepath.Join(c.Out, name)
	}
	switch format {
	case "html":
		err := deliver(a, inFolder("index.html"), func(w io.Writer) error { return d.WriteHTML(a.ctx, w) })
		return cmp.Or(err, d.Undrawn())
	case "markdown":
		if c.Out == "-" {
			return fault.Input("the Markdown report has figures beside it; name a folder with --out")
		}
		path := cmp.Or(inFolder("README.md"), filepath.Join(filepath.Dir(a.DB), "report", "README.md"))
		if err := a.checkOutput(path, reportFile); err != nil {
			return err
		}
		writeFile := func(path string, write func(io.Writer) error) error { return a.writeOutput(path, reportFile, write) }
		if err := d.WriteMarkdown(a.ctx, path, writeFile); err != nil {
			return err
		}
		fmt.Fprintln(a.stderr, "Wrote", path)
		return d.Undrawn()
	}
	name := "tables." + cmp.Or(map[string]string{"text": "txt", "latex": "tex"}[format], format)
	return deliver(a, inFolder(name), func(w io.Writer) error { return tables.Write(w, format, d.Tables()...) })
}

// deliver writes to a file and says so, or without a path to standard output.
func deliver(a *app, path string, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return write(a.stdout)
	}
	if err := a.writeOutput(path, reportFile, write); err != nil {
		return err
	}
	fmt.Fprintln(a.stderr, "Wrote", path)
	return nil
}
