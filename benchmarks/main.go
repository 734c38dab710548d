// Command benchmarks times a training step of bench beside the same step in JAX
// and PyTorch, and prints the ratios. Run it from the repository's root, as
// "make bench" does:
//
//	go run ./benchmarks [-shapes AB] [-rounds 3] [-seconds 3] [-cpus 0,1] [-engine cpu]
//
// PEER_JAX and PEER_TORCH name the peers' Python programs. Without them the peers
// are installed from conda-forge, under .tools/. With -engine cuda it times the
// GPU's shapes against their targets, and the peers default to python3.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"

	"github.com/rmfbench/rmfbench/methods/network/engines"
)

type options struct {
	bench, engine string
	cpus          []string
	rounds        int
	seconds       float64
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := run(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "benchmarks:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	var o options
	flag.StringVar(&o.bench, "bench", "bin/bench", "the program to time")
	flag.StringVar(&o.engine, "engine", "cpu", "its engine")
	flag.IntVar(&o.rounds, "rounds", 1, "turns for each contender, of which the fastest counts")
	flag.Float64Var(&o.seconds, "seconds", 3, "length of a turn; a shorter one is unfair to PyTorch, whose heap is still growing")
	names := flag.String("shapes", "", "the shapes to time (default ABCDE, and VB on a GPU)")
	cpus := flag.String("cpus", "0,1", "two CPUs to run on, best on different cores")
	probe := flag.String("peak", "", "only print the peak GFLOP/s of this kind of arithmetic, on all allowed CPUs")
	flag.Parse()
	if *probe != "" {
		_, err := fmt.Printf("{\"gflops\": %.1f}\n", peak(*probe))
		return err
	}
	if o.cpus = strings.Split(*cpus, ","); len(o.cpus) != 2 || o.rounds < 1 || flag.NArg() > 0 {
		return errors.New("give two -cpus, such as 0,1, at least one round, and flags alone")
	}
	if strings.HasPrefix(o.engine, "cuda") {
		return o.onGPU(ctx, *names)
	}
	chosen, err := chooseShapes(cmp.Or(*names, "ABCDE"))
	if err != nil {
		return err
	}
	contenders, err := o.contenders(ctx)
	if err != nil {
		return err
	}
	var results []result
	for _, s := range chosen {
		r, err := o.race(ctx, s, contenders)
		if err != nil {
			return err
		}
		results = append(results, r)
	}
	return report(os.Stdout, results)
}

// A contender is a command that prints ms_per_step, in one precision.
type contender struct {
	name, precision string
	command         []string
	takesThreads    bool
	hardware        string // ours only
}

const ours, jax, torch = "bench", "JAX", "PyTorch"

var precisions = []string{"float32", "bfloat16"}

// contenders leaves out bfloat16 where our engine has none.
func (o options) contenders(ctx context.Context) (all []contender, err error) {
	backend, err := engines.Find(o.engine)
	if err != nil {
		return nil, err
	}
	jaxPython, err := python(ctx, "jax", "jax", "jaxlib=*=cpu*")
	if err != nil {
		return nil, err
	}
	torchPython, err := python(ctx, "torch", torchPackage())
	if err != nil {
		return nil, err
	}
	for _, precision := range precisions {
		hardware, err := backend.Hardware(precision)
		if err != nil {
			fmt.Fprintf(os.Stderr, "leaving out %s: %v\n", precision, err)
			continue
		}
		all = append(all,
			contender{ours, precision, []string{o.bench, "speed", "--json", "--engine", o.engine}, true, hardware},
			contender{jax, precision, []string{jaxPython, "benchmarks/peers/peer_jax.py"}, false, ""},
			contender{torch, precision, []string{torchPython, "benchmarks/peers/peer_torch.py"}, true, ""})
	}
	return all, nil
}

// race takes the contenders in turn, so that a noisy spell falls on all of them.
func (o options) race(ctx context.Context, s shape, contenders []contender) (result, error) {
	r := result{shape: s, milliseconds: map[entry]float64{}, peak: map[string]float64{}, hardware: map[string]string{}}
	self, err := os.Executable()
	if err != nil {
		return r, err
	}
	for range o.rounds {
		for _, c := range contenders {
			flags := append(s.flags(), "--precision", c.precision, "--seconds", fmt.Sprint(o.seconds))
			if c.takesThreads {
				flags = append(flags, "--threads", strconv.Itoa(s.cores))
			}
			ms, err := measure(ctx, o.cpus[:s.cores], "ms_per_step", c.command, flags...)
			if err != nil {
				return r, err
			}
			fmt.Fprintf(os.Stderr, "%s  %-7s %-8s %9.3f ms\n", s.name, c.name, c.precision, ms)
			if best, ok := r.milliseconds[entry{c.name, c.precision}]; !ok || ms < best {
				r.milliseconds[entry{c.name, c.precision}] = ms
			}
			if c.name == ours && s.cores > 0 {
				gflops, err := measure(ctx, o.cpus[:s.cores], "gflops", []string{self}, "-peak", arithmetic(o.engine, c.precision))
				if err != nil {
					return r, err
				}
				r.peak[c.precision], r.hardware[c.precision] = max(r.peak[c.precision], gflops), c.hardware
			}
		}
	}
	return r, nil
}
