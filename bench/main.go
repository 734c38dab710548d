// Command bench trains, scores and reports one-step generative models on manifolds.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// app is what every command's Run method receives.
type app struct {
	DB   string `name:"db" env:"BENCH_DB" default:"runs/bench.db" placeholder:"FILE" help:"The store (default: runs/bench.db)."`
	Data string `env:"BENCH_DATA" placeholder:"DIR" help:"Folder of data files (default: your cache folder)."`

	ctx    context.Context // ends on Ctrl-C or SIGTERM
	stdout io.Writer       // results
	stderr io.Writer       // progress
}

// A command is a kong command struct and its place in the help text. Each
// command's file adds its own to commands.
type command struct {
	place      int
	name, help string
	flags      any
}

var commands []command

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	os.Exit(execute(&app{ctx: ctx, stdout: os.Stdout, stderr: os.Stderr}, os.Args[1:]))
}

// execute runs one command line and returns its exit status.
func execute(a *app, args []string) int {
	options := []kong.Option{
		kong.Name("bench"),
		kong.Description("Train, score and report one-step generative models on manifolds. Start with: bench run demo"),
		kong.Writers(a.stdout, a.stderr),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	}
	slices.SortFunc(commands, func(x, y command) int { return cmp.Compare(x.place, y.place) })
	for _, c := range commands {
		options = append(options, kong.DynamicCommand(c.name, c.help, "", c.flags))
	}
	if len(args) == 0 {
		args = []string{"--help"}
	}
	parsed, err := kong.Must(a, options...).Parse(args)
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
