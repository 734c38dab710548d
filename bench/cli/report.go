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

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/reports/document"
	"github.com/rmfbench/rmfbench/reports/paper"
	"github.com/rmfbench/rmfbench/reports/summary"
	"github.com/rmfbench/rmfbench/reports/tables"
	"github.com/rmfbench/rmfbench/store"
)

type reportCommand struct {
	Table      []string `xor:"what" placeholder:"N" help:"The paper's tables, 1 to 11, their panels such as 1a, or the latest sweep's tables of metrics. Without a selector: whatever the latest sweep holds."`
	Figure     string   `xor:"what" placeholder:"ID" help:"One of the paper's figures, 2 to 8, or curves, nfe, compute, samples or density."`
	All        bool     `xor:"what" help:"The whole report: Markdown in the folder --out, or one HTML page."`
	List       bool     `xor:"what" help:"List the stored sweeps."`
	Paper      bool     `help:"Put the published figures beside ours."`
	Experiment string   `placeholder:"NAME" help:"An experiment, NAME~1 for its previous sweep, or a sweep's number (default: the latest that offers what you ask for)."`
	Method     []string `placeholder:"M" help:"Show only these methods, in this order and side by side."`
	Label      []string `sep:"none" placeholder:"OLD=NEW" help:"Rename a method, dataset, row, column or axis. Repeat it for more."`
	Width      string   `placeholder:"LENGTH" help:"A figure's width, such as 3.25in or 8.5cm (default: 7in)."`
	Format     string   `placeholder:"F" help:"text, markdown, latex, tabular, csv, json or html; for figures png, svg or pdf (default: by the extension of --out)."`
	Out        string   `placeholder:"PATH" help:"A file to write, or with --all a folder."`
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
	labels := &labels{c.Label, map[string]bool{}}
	if err := catalog.Choose(c.Method, labels.rename); err != nil {
		return err
	}
	report := paper.Report{Catalog: catalog, Published: c.Paper, AnySweep: !c.All}
	switch {
	case c.Figure != "":
		return c.writeFigure(a, st, report, labels)
	case c.Width != "":
		return fault.Input("--width is for one figure; choose it with --figure")
	case c.All:
		return c.writeAll(a, st, report, labels)
	}
	found, err := c.tables(report)
	for i := range found {
		found[i].Relabel(labels.rename)
	}
	if err := cmp.Or(err, labels.check()); err != nil {
		return err
	}
	return c.writeTables(a, found)
}

func (c *reportCommand) tables(report paper.Report) (all []tables.Table, _ error) {
	if c.List {
		sweeps, err := report.All()
		return []tables.Table{tables.Sweeps(sweeps)}, err
	}
	if len(c.Table) == 0 {
		s, err := report.Load(report.Sweeps[0])
		if err != nil {
			return nil, err
		}
		return report.Results(s)
	}
	for _, name := range c.Table {
		found, err := report.Find(name)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

func (c *reportCommand) writeTables(a *app, found []tables.Table) error {
	format, err := c.format("a table", tables.Formats()...)
	if err != nil {
		return err
	}
	err = deliver(a, c.Out, func(w io.Writer) error {
		if format == "html" {
			return document.WritePage(w, found...)
		}
		return tables.Write(w, format, found...)
	})
	if err == nil && format == "tabular" {
		return tables.WriteCaptions(a.stderr, found)
	}
	return err
}

func (c *reportCommand) writeAll(a *app, st *store.Store, report paper.Report, labels *labels) error {
	if c.Out != "" && c.Out != "-" && c.outFormat() == "" {
		c.Format = cmp.Or(c.Format, "markdown")
	}
	format, err := c.format("the report", tables.Formats()...)
	if err != nil {
		return err
	}
	d, err := document.New(a.figureSource(st), report, shellescape.QuoteCommand(append([]string{"bench"}, os.Args[1:]...)))
	if err := cmp.Or(err, labels.check()); err != nil {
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
	name := "tables." + cmp.Or(map[string]string{"text": "txt", "latex": "tex", "tabular": "tex"}[format], format)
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
