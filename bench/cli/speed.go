package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/rmfbench/rmfbench/bench/sweep"
	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/methods/network/engines"
	"github.com/rmfbench/rmfbench/methods/train"
)

// speedCommand has the options and defaults of the scripts in benchmarks/peers.
type speedCommand struct {
	Method    string  `json:"method" default:"rmf" help:"The method."`
	Manifold  string  `json:"manifold" placeholder:"NAME" help:"sphere, torus, so3, euclidean, hyperbolic or a product such as so3:9,euclidean:3 (default: torus for --dim 1, 2 or 7, so3 for 9, else sphere)."`
	Dim       *int    `json:"dim" placeholder:"2" help:"Coordinates of a point (default: 2, but 3 for --manifold sphere and 9 for so3)."`
	Kind      string  `json:"kind" default:"paper" help:"The network: plain or paper."`
	Layers    int     `json:"layers" default:"4" help:"Linear layers."`
	Width     int     `json:"width" default:"512" help:"Units in each hidden layer."`
	Batch     int     `json:"batch" default:"2048" help:"Rows in a step."`
	Equal     float64 `json:"equal" default:"0.75" help:"Share of the rows with r = t."`
	Precision string  `json:"precision" default:"float32" help:"Of the matrix products: float32 or bfloat16."`
	Engine    string  `json:"engine" placeholder:"NAME" help:"The engine (default: cpu)."`
	Threads   int     `json:"threads" default:"2" help:"The most cores to use."`
	Seconds   float64 `json:"seconds" default:"3" help:"How long to measure."`
	JSON      bool    `json:"-" help:"Print one line of JSON."`
}

func (c *speedCommand) Run(a *app) error {
	if c.Threads < 1 || !(c.Seconds >= 0 && c.Seconds <= 3600) {
		return fault.Input("--threads must be at least 1, and --seconds between 0 and 3600")
	}
	c.Threads = min(c.Threads, runtime.GOMAXPROCS(0))
	job, err := c.job(a)
	if err != nil {
		return err
	}
	hardware, err := job.Backend.Hardware(c.Precision)
	if err != nil {
		return err
	}
	times, steps, err := timeSteps(a.ctx, job, c.Seconds)
	if err != nil {
		return err
	}
	slices.Sort(times)
	median := math.Round(1e6*(times[(len(times)-1)/2]+times[len(times)/2])/2) / 1e3
	if c.JSON {
		return json.NewEncoder(a.stdout).Encode(struct {
			*speedCommand
			Hardware     string  `json:"hardware"`
			Steps        int     `json:"steps"`
			Milliseconds float64 `json:"ms_per_step"`
		}{c, hardware, steps, median})
	}
	_, err = fmt.Fprintf(a.stdout, "%.3f ms per step, over %d steps\n%s on %s, dim %d; %s %d×%d, batch %d, equal %v; engine %s (%s), %s, threads %d\n",
		median, steps, c.Method, c.Manifold, *c.Dim, c.Kind, c.Layers, c.Width, c.Batch, c.Equal, c.Engine, hardware, c.Precision, c.Threads)
	return err
}

// job trains on points from the prior. Its settings pass through an experiment
// file's checks, and the flags are named after their keys.
func (c *speedCommand) job(a *app) (job train.Job, err error) {
	if definition, err := a.registry.Methods.Find(c.Method); err != nil {
		return job, err
	} else if definition.Method().Fit != nil {
		return job, fault.Input("%s has no network, so it has no step to time", c.Method)
	}
	backend, err := engines.Find(c.Engine)
	if err != nil {
		return job, err
	}
	c.Engine = backend.Name
	manifold, err := c.manifold(a.registry.Manifolds)
	if err != nil {
		return job, err
	}
	plan, err := a.registry.Load("sphere", []string{
		"methods=" + c.Method, "datasets=volcano", "seeds=0", "train.steps=100000000", "train.lr=5e-4",
		fmt.Sprintf("network.kind=%q", c.Kind), fmt.Sprint("network.layers=", c.Layers), fmt.Sprint("network.width=", c.Width),
		fmt.Sprint("train.batch=", c.Batch), fmt.Sprint("train.equal=", c.Equal), fmt.Sprintf("train.precision=%q", c.Precision),
	})
	if err != nil {
		return job, fault.Input("%s", strings.NewReplacer("sphere: ", "", c.Method+" on volcano: ", "", "--set ", "", "network.", "--", "train.", "--").Replace(err.Error()))
	}
	job = plan.Runs[0].Settings.Job(manifold, backend)
	job.Threads, c.Equal = func() int { return c.Threads }, job.Settings.Equal
	if _, err := sweep.JobsInMemory(job); err != nil {
		return job, err
	}
	return job.Synthetic(4096), job.Method.Check(manifold, job.Options)
}

// manifold fills in whichever of --manifold and --dim is missing, as the built-in datasets have them.
func (c *speedCommand) manifold(registry geometry.Registry) (geometry.Manifold, error) {
	if c.Dim == nil {
		c.Dim = new(max(2, map[string]int{"sphere": 3, "so3": 9}[c.Manifold]))
	}
	if *c.Dim < 1 || *c.Dim > datasets.MaxCoordinates {
		return nil, fault.Input("--dim must be between 1 and %d", datasets.MaxCoordinates)
	}
	if c.Manifold == "" {
		c.Manifold = cmp.Or(map[int]string{1: "torus", 2: "torus", 7: "torus", 9: "so3"}[*c.Dim], "sphere")
	}
	if !slices.Contains(registry.Names(), c.Manifold) && !strings.Contains(c.Manifold, ":") {
		return nil, fault.Unknown("manifold", c.Manifold, registry.Names())
	}
	m, err := registry.New(c.Manifold, *c.Dim)
	if err != nil {
		return nil, fault.Input("--dim: %w", err)
	}
	return m, nil
}

// timeSteps returns the seconds per step of several groups of steps, after one
// that grows the buffers. Groups are as long as the JAX peer's calls, since a median
// of single short steps would miss pauses that the peer pays for. It starts halfway
// through training, where αRMF does its usual work.
func timeSteps(ctx context.Context, job train.Job, seconds float64) (times []float64, steps int, err error) {
	const leastGroups = 3
	work := float64(job.Settings.Batch) * float64(job.Network.Layers) * math.Pow(float64(job.Network.Width), 2)
	group := int(min(max(2e9/work, 1), 100))
	trainer, err := train.New(ctx, job)
	if err != nil {
		return nil, 0, err
	}
	defer trainer.Close()
	trainer.Restore(nil, job.Settings.Steps/2)
	for len(times) <= leastGroups || seconds > 0 {
		start := time.Now()
		for range group {
			if _, err := trainer.Step(ctx); err != nil {
				return nil, 0, err
			}
		}
		elapsed := time.Since(start).Seconds()
		if times = append(times, elapsed/float64(group)); len(times) > 1 {
			seconds -= elapsed
		}
	}
	return times[1:], group * (len(times) - 1), nil
}
