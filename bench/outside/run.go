package outside

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/internal/metric"
)

// A Request asks a program to train, and then for samples.
type Request struct {
	Dataset *datasets.Dataset
	Split   datasets.Split // of which the program gets Train and Val
	Seed    int64
	Params  map[string]any
	Count   int   // of the samples at each NFE
	NFEs    []int // 1 is asked for in any case
	Threads int
	// Points, in ambient coordinates, are those whose log densities are wanted. A program
	// is shown them only if it gives Densities, and only once its samples have been read.
	Points map[metric.Split][]float64
	// Folder becomes BENCH_JOB. It is emptied first, and removed at the end.
	Folder string
	Log    io.Writer // receives the program's output, if not nil
}

// A Result is what a program gave.
type Result struct {
	// Samples, by NFE, has 1 and those of the other NFEs that the program chose to write.
	Samples      map[int][]float64
	LogDensities map[metric.Split][]float64
	Seconds      float64 // to train and sample
}

// BadNumbers is the error of a program that ended well, but wrote what are no points or densities, such as NaN.
type BadNumbers struct{ error }

// grace is how long a program has to end once asked, before it is killed.
const grace = time.Second

// Run does one run, which fails if the code is no longer what was opened. When it
// returns, the program and its children have ended. An error is the run's failure,
// never unusable input; once ctx has ended it is ctx's.
func (c *Code) Run(ctx context.Context, request Request) (Result, error) {
	if request.Folder == "" {
		panic("outside: a request needs a folder")
	}
	folder, err := filepath.Abs(request.Folder)
	if err != nil {
		return Result{}, err
	}
	defer os.RemoveAll(folder)
	request.Folder, request.NFEs = folder, slices.Compact(slices.Sorted(slices.Values(append([]int{1}, request.NFEs...))))
	j := &job{Request: request, program: c.Program}
	result, err := c.guard(func() (Result, error) { return j.run(ctx) })
	if ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	if err == nil {
		return result, nil
	}
	cause := strings.ReplaceAll(err.Error(), folder+string(filepath.Separator), "")
	failure := fmt.Errorf("%s: %s%s", c.Program, cause, j.last.quote())
	if errors.As(err, new(BadNumbers)) {
		failure = BadNumbers{failure}
	}
	return Result{}, failure
}

// guard lets a result stand only if the code was c's at the start, and untouched until the end.
func (c *Code) guard(run func() (Result, error)) (Result, error) {
	atStart, err := c.reread(sameContent)
	if err != nil {
		return Result{}, err
	}
	result, err := run()
	_, changed := atStart.reread(untouched)
	return result, cmp.Or(changed, err)
}

// A job is a request in progress.
type job struct {
	Request
	program Program
	last    tail
}

func (j *job) run(ctx context.Context) (result Result, err error) {
	if err = j.writeInputs(); err != nil {
		return result, err
	}
	if result.Seconds, err = j.execute(ctx); err != nil {
		return result, err
	}
	if result.Samples, err = j.readSamples(ctx); err != nil || !j.program.Densities || len(j.Points) == 0 {
		return result, err
	}
	if err = j.writePoints(); err != nil {
		return result, err
	}
	if _, err = j.execute(ctx, "BENCH_PHASE=density"); err != nil {
		return result, fmt.Errorf("asked for densities: %w", err)
	}
	result.LogDensities, err = j.readDensities(ctx)
	return result, err
}

// environment leaves out BENCH_DATA and BENCH_DB, which lead to the test split.
// Of two entries with one name, the later holds.
func (j *job) environment() []string {
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "BENCH_DATA=") || strings.HasPrefix(entry, "BENCH_DB=")
	})
	threads := strconv.Itoa(max(j.Threads, 1))
	return slices.Concat([]string{"OMP_NUM_THREADS=" + threads}, inherited, []string{
		"PWD=" + j.program.Dir,
		"BENCH_PHASE=sample",
		"BENCH_JOB=" + j.Folder,
		"BENCH_COUNT=" + strconv.Itoa(j.Count),
		"BENCH_NFE=" + strings.Trim(fmt.Sprint(j.NFEs), "[]"),
		"BENCH_SEED=" + strconv.FormatInt(j.Seed, 10),
		"BENCH_THREADS=" + threads,
		"BENCH_MANIFOLD=" + j.Dataset.Manifold.Name(),
		"BENCH_DATASET=" + j.Dataset.Name,
	})
}

// execute runs the command once, with further variables.
func (j *job) execute(ctx context.Context, variables ...string) (seconds float64, err error) {
	path, err := j.program.executable()
	if err != nil {
		return 0, err
	}
	cmd := exec.CommandContext(ctx, path, j.program.Command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.WaitDelay = j.program.Dir, append(j.environment(), variables...), &j.last, grace
	if j.Log != nil {
		cmd.Stdout = io.MultiWriter(&j.last, j.Log)
	}
	cmd.Stderr = cmd.Stdout
	began := time.Now()
	if err := supervise(cmd); err != nil && !errors.Is(err, exec.ErrWaitDelay) { // which means success, with a child left behind
		return 0, err
	}
	return time.Since(began).Seconds(), nil
}
