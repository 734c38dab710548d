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
	"github.com/rmfbench/rmfbench/internal/fault"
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
		d, err := a.openDataset(name, plan)
		if err != nil {
			return err
		}
		add(d, d.Origin)
	}
	for _, info := range a.registry.Datasets.List(a.dataOptions()) {
		if c.Experiment != "" && (!slices.Contains(planned(plan), info.Name) || plan.Datasets[info.Name].File != "") {
			continue
		}
		files, paths := strings.Join(info.Files, ", "), strings.Join(info.Paths, ", ")
		if len(info.Paths) < len(info.Files) {
			t.AddText(info.Name, info.Space, "", files+" (not fetched)")
		} else if d, err := a.openDataset(info.Name, &experiments.Plan{}); a.ctx.Err() != nil {
			return a.ctx.Err()
		} else if err != nil {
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
		for _, info := range a.registry.Datasets.List(a.dataOptions()) {
			if info.Files != nil {
				names = append(names, info.Name)
			}
		}
	}
	for _, name := range names {
		d, err := a.openDataset(name, plan)
		if err != nil {
			return err
		}
		describeData(a.stdout, d, d.Part)
	}
	return nil
}

func describeData(w io.Writer, d *datasets.Dataset, p datasets.Part) {
	fmt.Fprintf(w, "%s: %s on %s, from %s\n", d.Name, words.Count(d.Count(p), "point"), d.Space(), tables.Line(cmp.Or(d.Origin, "its generator")))
	if kind := d.SplitKind(false); kind != "" {
		fmt.Fprintf(w, "  Split: %s.\n", kind)
	}
	for _, note := range d.Notes {
		fmt.Fprintln(w, " ", tables.Line(note))
	}
}

type dataExport struct {
	Dataset string `arg:"" help:"A built-in dataset, or one of the experiment's own."`
	dataPlan
	Split  string `default:"all" enum:"all,train,val,test" help:"The part to write: all, train, val or test."`
	Seed   *int64 `placeholder:"N" help:"With resplit: the seed whose training or test set to write."`
	Coords string `placeholder:"COORDS" help:"ambient, or any coords that fit the manifold (default: the dataset's own)."`
	Out    string `placeholder:"FILE" help:"A .csv or .npy file (default: CSV on standard output)."`
}

func (c *dataExport) Run(a *app) error {
	fileType, err := datasets.FileType(c.Out)
	if err != nil {
		return err
	}
	plan, err := datasetPlan(a, c.Experiment)
	if err != nil {
		return err
	}
	if !plan.Resplit {
		c.Seed = nil
	} else if c.Seed == nil && (c.Split == "train" || c.Split == "test") {
		return fault.Input("%s has resplit, so each seed has its own %s set; choose one with --seed", c.Experiment, c.Split)
	}
	d, err := a.openDataset(c.Dataset, plan)
	if err != nil {
		return err
	}
	part, format, err := d.Export(c.Split, plan.SplitSeed, c.Seed)
	if err != nil {
		return err
	}
	if format, err = format.In(c.Coords); err != nil {
		return err
	}
	kind := pointsFile.under(format)
	if err := a.checkOutput(c.Out, kind, plan); err != nil {
		return err
	}
	describeData(a.stderr, d, part)
	if fileType == "npy" && d.Classes != nil {
		fmt.Fprintf(a.stderr, "  A .npy file holds the points alone; export as CSV for the labels (%s).\n", tables.Line(strings.Join(d.Classes, ", ")))
	}
	return a.writeOutput(c.Out, kind, func(w io.Writer) error { return format.Write(w, fileType, part, d.Classes) })
}
