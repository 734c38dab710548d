package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/reports/listing"
	"github.com/rmfbench/rmfbench/reports/mlflow"
	"github.com/rmfbench/rmfbench/store"
)

type exportCommand struct {
	Out    string    `xor:"target" placeholder:"FILE" help:"Write a row for each metric of each run to this .csv or .jsonl file."`
	Format string    `xor:"format" placeholder:"F" help:"csv or jsonl (default: by the extension of --out). Without --out, write to standard output."`
	Curves bool      `xor:"curves" help:"Write a row for each point of each curve instead."`
	MLflow string    `name:"mlflow" xor:"target,format,curves" placeholder:"URL" help:"Send runs, settings, curves and metrics to this MLflow server, signed in by MLFLOW_TRACKING_TOKEN."`
	Filter runFilter `embed:""`
}

func (c *exportCommand) Run(a *app) error {
	return a.promptly(func() error { return c.export(a) })
}

func (c *exportCommand) export(a *app) error {
	if c.Out+c.Format+c.MLflow == "" {
		return fault.Input("say where to export to: --out FILE.csv, --out FILE.jsonl or --mlflow URL")
	}
	st, err := store.OpenExisting(a.DB)
	if err != nil {
		return err
	}
	defer st.Close()
	runs, err := c.Filter.runs(st)
	if err != nil {
		return err
	}
	if c.MLflow != "" {
		return c.send(a, st, runs)
	}
	return c.write(a, st, runs)
}

func (c *exportCommand) write(a *app, st *store.Store, runs []store.Run) error {
	format := cmp.Or(c.Format, strings.ToLower(strings.TrimPrefix(filepath.Ext(c.Out), ".")))
	if format != "csv" && format != "jsonl" {
		return fault.Input("export writes CSV or JSON Lines; end --out in .csv or .jsonl, or give --format csv or --format jsonl")
	}
	rows := func(w io.Writer) error {
		if c.Curves {
			return listing.WriteCurves(a.ctx, w, format, st, runs)
		}
		return listing.WriteMetrics(a.ctx, w, format, runs)
	}
	if err := a.writeOutput(c.Out, exportFile, rows); err != nil || c.Out == "" {
		return err
	}
	fmt.Fprintf(a.stderr, "Wrote %s to %s.\n", words.Count(len(runs), "run"), c.Out)
	return nil
}

// send gives each experiment all of its runs, so a run that two share is in both.
func (c *exportCommand) send(a *app, st *store.Store, runs []store.Run) error {
	client, err := mlflow.New(c.MLflow)
	if err != nil {
		return err
	}
	experiments := map[string][]store.Run{}
	for _, r := range runs {
		if len(r.Experiments) == 0 {
			r.Experiments = []string{"outside"}
		}
		for _, name := range r.Experiments {
			if c.Filter.asksFor(name) {
				experiments[name] = append(experiments[name], r)
			}
		}
	}
	if len(runs) == 0 {
		fmt.Fprintf(a.stderr, "No run in %s matches.\n", a.DB)
	}
	for _, name := range slices.Sorted(maps.Keys(experiments)) {
		runs, told := experiments[name], time.Now()
		counts, err := client.Export(a.ctx, st, name, runs, func(so mlflow.Counts) {
			if time.Since(told) > 5*time.Second {
				told = time.Now()
				fmt.Fprintf(a.stderr, "%q: %d of %d runs\n", name, so.Sent+so.Present, len(runs)-so.Unfinished)
			}
		})
		if err != nil {
			return err
		}
		fmt.Fprintf(a.stdout, "%q on %s: sent %s, %d there already, %d left out as unfinished\n",
			name, client, words.Count(counts.Sent, "run"), counts.Present, counts.Unfinished)
	}
	return nil
}
