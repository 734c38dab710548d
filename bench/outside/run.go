// Package outside runs a [method.NAME] program: a method written in any language.
//
// The program starts in the experiment file's folder, without a shell, and with these variables:
//
//	BENCH_JOB       a new folder with train.csv, val.csv, train.npy and val.npy
//	BENCH_COUNT     how many samples to write to samples.csv or samples.npy in that folder
//	BENCH_SEED      the run's seed
//	BENCH_MANIFOLD  sphere, torus or so3
//	BENCH_DATASET   the dataset's name
//
// All points are in ambient coordinates.
package outside

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/internal/output"
)

// A Request asks a program for samples.
type Request struct {
	Dataset *datasets.Dataset
	Split   datasets.Split // of which the program gets Train and Val
	Seed    int64
	Count   int
	Log     io.Writer // receives the program's output, if not nil
}

var formats = []string{"csv", "npy"}

// grace is how long a program has to end once asked, before it is killed.
const grace = time.Second

// Run returns Count samples in ambient coordinates. When it returns, the program
// and its children have ended. An error is the run's failure, never unusable
// input; once ctx has ended it is ctx's.
func Run(ctx context.Context, program experiments.Program, request Request) ([]float64, error) {
	job, err := os.MkdirTemp("", "bench-job-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(job)
	if job, err = filepath.Abs(job); err != nil {
		return nil, err
	}
	last := new(tail)
	var points []float64
	if err = writeSplits(job, request); err == nil {
		err = execute(ctx, program, environment(job, request), io.MultiWriter(last, orDiscard(request.Log)))
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err == nil {
		points, err = readSamples(job, request)
	}
	if err != nil {
		cause := strings.ReplaceAll(err.Error(), job+string(filepath.Separator), "")
		return nil, fmt.Errorf("%s: %s%s", strings.Join(program.Command, " "), cause, last.quote())
	}
	return points, nil
}

func orDiscard(w io.Writer) io.Writer {
	if w == nil {
		return io.Discard
	}
	return w
}

func writeSplits(job string, request Request) error {
	d := request.Dataset
	for name, part := range map[string]datasets.Part{"train": request.Split.Train, "val": request.Split.Val} {
		for _, format := range formats {
			err := output.File(filepath.Join(job, name+"."+format), func(w io.Writer) error {
				return datasets.WritePoints(w, format, d.Manifold, "ambient", part, d.Classes)
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// environment leaves out BENCH_DATA and BENCH_DB, which lead to the test split.
func environment(job string, request Request) []string {
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "BENCH_DATA=") || strings.HasPrefix(entry, "BENCH_DB=")
	})
	return append(inherited,
		"BENCH_JOB="+job,
		"BENCH_COUNT="+strconv.Itoa(request.Count),
		"BENCH_SEED="+strconv.FormatInt(request.Seed, 10),
		"BENCH_MANIFOLD="+request.Dataset.Manifold.Name(),
		"BENCH_DATASET="+request.Dataset.Name,
	)
}

func execute(ctx context.Context, program experiments.Program, env []string, log io.Writer) error {
	path, err := locate(program)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, path, program.Command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = program.Dir, env, log, log
	if dir, err := filepath.Abs(program.Dir); err == nil {
		cmd.Env = append(cmd.Env, "PWD="+dir)
	}
	cmd.SysProcAttr, cmd.WaitDelay = attributes(), grace
	cmd.Cancel = func() error { return askToEnd(cmd.Process) }
	runtime.LockOSThread() // Linux ties the program's life to the thread that started it
	defer runtime.UnlockOSThread()
	if err := cmd.Start(); err != nil {
		return err
	}
	defer killChildren(cmd.Process)
	if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) { // which means success, with a child left behind
		return err
	}
	return nil
}

func readSamples(job string, request Request) ([]float64, error) {
	var written []string
	for _, format := range formats {
		path := filepath.Join(job, "samples."+format)
		if _, err := os.Stat(path); err == nil {
			written = append(written, path)
		}
	}
	if len(written) != 1 {
		return nil, fmt.Errorf("it must write either samples.csv or samples.npy in the folder $BENCH_JOB, and wrote %d of them", len(written))
	}
	m := request.Dataset.Manifold
	samples, err := datasets.ReadPoints(written[0], m, "ambient")
	if err != nil {
		return nil, err
	}
	if count := len(samples.Points) / m.Ambient(); count != request.Count {
		return nil, fmt.Errorf("%s holds %d points, and $BENCH_COUNT asks for %d", written[0], count, request.Count)
	}
	return samples.Points, nil
}
