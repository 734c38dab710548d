package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/reports/tables"
)

type dataCommand struct {
	List   dataList   `cmd:"" help:"List the datasets, and say which files are on this machine."`
	Fetch  dataFetch  `cmd:"" help:"Download and check the published files, to work offline later."`
	Export dataExport `cmd:"" help:"Write a dataset, or one part of its split, as CSV or .npy."`
}

// dataPlan is the flag that brings in an experiment's own datasets and split.
type dataPlan struct {
	Experiment string `placeholder:"FILE" help:"An experiment file, for its own datasets and its split seed."`
}

type dataList struct {
	dataPlan
	Format string `default:"text" enum:"text,markdown,csv,json" help:"One of text, markdown, csv and json."`
}

func (c *dataList) Run(a *app) error {
	plan, err := datasetPlan(a, c.Experiment)
	if err != nil {
		return err
	}
	t := tables.Table{Header: tables.Texts("dataset", "manifold", "points", "source")}
	add := func(d *datasets.Dataset, source string) {
		t.Add(tables.Cell{Text: d.Name, Notes: d.Notes}, tables.Cell{Text: d.Space()}, tables.Cell{Text: fmt.Sprint(d.Count(d.Part))}, tables.Cell{Text: source})
	}
	for _, name := range slices.Sorted(maps.Keys(plan.Datasets)) {
		d, err := datasets.Open(a.ctx, name, plan.Datasets, a.dataOptions())
		if err != nil {
			return err
		}
		add(d, d.Origin)
	}
	for _, info := range datasets.BuiltIn().List(a.dataOptions()) {
		if c.Experiment != "" && (!slices.Contains(planned(plan), info.Name) || plan.Datasets[info.Name].File != "") {
			continue
		}
		files, paths := strings.Join(info.Files, ", "), strings.Join(info.Paths, ", ")
		if len(info.Paths) < len(info.Files) {
			t.AddText(info.Name, info.Space, "", files+" (not fetched)")
		} else if d, err := datasets.Load(a.ctx, info.Name, a.dataOptions()); err != nil {
			t.Add(tables.Cell{Text: info.Name, Notes: []string{err.Error()}}, tables.Cell{Text: info.Space}, tables.Cell{}, tables.Cell{Text: paths + " (damaged)"})
		} else {
			add(d, cmp.Or(paths, "built in"))
		}
	}
	return tables.Write(a.stdout, c.Format, t)
}

// planned lists the datasets that a plan runs on.
func planned(plan *experiments.Plan) (names []string) {
	for _, run := range plan.Runs {
		if !slices.Contains(names, run.Dataset) {
			names = append(names, run.Dataset)
		}
	}
	return names
}

type dataFetch struct {
	Datasets []string `arg:"" optional:"" name:"dataset" help:"The datasets to fetch (default: the experiment's, or else all)."`
	dataPlan
}

func (c *dataFetch) Run(a *app) error {
	plan, err := datasetPlan(a, c.Experiment)
	if err != nil {
		return err
	}
	names := c.Datasets
	if names == nil {
		names = planned(plan)
	}
	if names == nil {
		for _, info := range datasets.BuiltIn().List(a.dataOptions()) {
			if info.Files != nil {
				names = append(names, info.Name)
			}
		}
	}
	for _, name := range names {
		d, err := datasets.Open(a.ctx, name, plan.Datasets, a.dataOptions())
		if err != nil {
			return err
		}
		describeData(a.stdout, d, d.Part)
	}
	return nil
}

func describeData(w io.Writer, d *datasets.Dataset, p datasets.Part) {
	fmt.Fprintf(w, "%s: %s on %s, from %s\n", d.Name, words.Count(d.Count(p), "point"), d.Space(), tables.Line(cmp.Or(d.Origin, "its generator")))
	for _, note := range d.Notes {
		fmt.Fprintln(w, " ", tables.Line(note))
	}
}

type dataExport struct {
	Dataset string `arg:"" help:"A built-in dataset, or one of the experiment's own."`
	dataPlan
	Split  string `default:"all" enum:"all,train,val,test" help:"The part to write: all, train, val or test."`
	Coords string `placeholder:"COORDS" help:"ambient, or any coords that fit the manifold (default: the dataset's own)."`
	Out    string `placeholder:"FILE" help:"A .csv or .npy file (default: CSV on standard output)."`
}

func (c *dataExport) Run(a *app) error {
	format, err := datasets.FormatOf(c.Out)
	if err != nil {
		return err
	}
	plan, err := datasetPlan(a, c.Experiment)
	if err != nil {
		return err
	}
	if err := datasets.CheckOverwrite(c.Out, plan.Datasets, a.dataOptions()); err != nil {
		return err
	}
	d, err := datasets.Open(a.ctx, c.Dataset, plan.Datasets, a.dataOptions())
	if err != nil {
		return err
	}
	coords, part := cmp.Or(c.Coords, d.Coords), d.Part
	if err := datasets.CheckCoords(d.Manifold, coords); err != nil {
		return err
	}
	if c.Split != "all" {
		split := d.Split(plan.SplitSeed)
		part = map[string]datasets.Part{"train": split.Train, "val": split.Val, "test": split.Test}[c.Split]
	}
	describeData(a.stderr, d, part)
	if format == "npy" && d.Classes != nil {
		fmt.Fprintf(a.stderr, "  A .npy file holds the points alone; export as CSV for the labels (%s).\n", tables.Line(strings.Join(d.Classes, ", ")))
	}
	write := func(w io.Writer) error { return datasets.WritePoints(w, format, d.Manifold, coords, part, d.Classes) }
	if c.Out == "" {
		return write(a.stdout)
	}
	return a.writeFile(c.Out, write)
}
