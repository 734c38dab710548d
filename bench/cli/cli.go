// Package cli is the bench program, with a thin file for each command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/internal/fault"
)

// app is what every command's Run method receives.
type app struct {
	DB   string `name:"db" env:"BENCH_DB" default:"runs/bench.db" placeholder:"FILE" help:"The store (default: runs/bench.db)."`
	Data string `env:"BENCH_DATA" placeholder:"DIR" help:"Folder of data files (default: your cache folder)."`

	registry experiments.Registry
	ctx      context.Context // ends on Ctrl-C or SIGTERM
	stdout   io.Writer       // results
	stderr   io.Writer       // progress
}

// commands are in the order of the help text.
type commands struct {
	Version kong.VersionFlag `help:"Print the version and exit."`

	Run     runCommand     `cmd:"" help:"Train and score what an experiment still lacks."`
	Report  reportCommand  `cmd:"" help:"Print tables, draw figures, or write the whole report."`
	Runs    runsCommand    `cmd:"" help:"List the runs in the store."`
	Show    showCommand    `cmd:"" help:"Show one run: its metrics, settings, provenance and files."`
	Compare compareCommand `cmd:"" help:"Compare two methods or two sweeps, with intervals over seeds."`
	Rm      rmCommand      `cmd:"" help:"Remove runs, or whole experiments, with their files."`
	Winners winnersCommand `cmd:"" help:"Write the settings that won a tuning or a grid as an experiment file."`
	Check   checkCommand   `cmd:"" help:"Run an experiment, and fail if it scores worse than a baseline."`
	Data    dataCommand    `cmd:"" help:"List, download and export datasets."`
	Sample  sampleCommand  `cmd:"" help:"Write samples from a trained model."`
	Density densityCommand `cmd:"" help:"Write a model's log density at your own points."`
	Score   scoreCommand   `cmd:"" help:"Score samples that were made elsewhere."`
	Serve   serveCommand   `cmd:"" help:"Show the store in a browser, live."`
	Export  exportCommand  `cmd:"" help:"Export runs as tidy data, or to MLflow."`
	Submit  submitCommand  `cmd:"" help:"Run what an experiment still lacks on a Slurm cluster."`
	Merge   mergeCommand   `cmd:"" help:"Join other stores and their files into this one."`
	Speed   speedCommand   `cmd:"" help:"Time a whole step of the training loop."`
	Verify  verifyCommand  `cmd:"" help:"Check this machine's engines against gorgonia."`
}

// Main runs the command line with these methods, manifolds and datasets, and exits.
func Main(registry experiments.Registry) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	os.Exit(execute(&app{registry: registry, ctx: ctx, stdout: os.Stdout, stderr: os.Stderr}, os.Args[1:]))
}

// execute runs one command line and returns its exit status.
func execute(a *app, args []string) int {
	if len(args) == 0 {
		args = []string{"--help"}
	}
	parsed, err := kong.Must(new(commands),
		kong.Embed(a),
		kong.Name("bench"),
		kong.Description("Train, score and report one-step generative models on manifolds. Start with: bench run demo"),
		kong.Vars{"version": version()},
		kong.Writers(a.stdout, a.stderr),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	).Parse(args)
	if err != nil {
		err = fault.Input("%w; see bench --help", err)
	} else {
		err = parsed.Run(a)
	}
	if err == nil {
		return 0
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	fmt.Fprintln(a.stderr, "bench:", err)
	if fault.IsInput(err) {
		return 2
	}
	return 1
}
