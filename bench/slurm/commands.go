package slurm

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// defaultArraySize is Slurm's own default for MaxArraySize.
const defaultArraySize = 1001

// call runs one of Slurm's commands in a folder and returns its output.
func call(ctx context.Context, dir, name string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = dir
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return "", fault.Input("%s is not on the PATH; submit from a cluster's login node, or see the scripts with --dry-run", name)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("%s failed: %s", name, strings.TrimSpace(string(exit.Stderr)))
	}
	return string(out), err
}

// sbatch submits a script and returns the job's number. The log's name is a
// pattern. Slurm would read its folder's as one too, so that is escaped.
func sbatch(ctx context.Context, dir, log string, args ...string) (string, error) {
	if strings.Contains(dir, `\`) {
		return "", fault.Input("Slurm cannot write logs to a path with a backslash, such as %s; choose another --db", dir)
	}
	log = filepath.Join(strings.ReplaceAll(dir, "%", "%%"), log)
	out, err := call(ctx, dir, "sbatch", append([]string{"--parsable", "--output=" + log}, args...)...)
	if err != nil {
		return "", err
	}
	// Sites' filters print notices too, and a cluster's name may follow the number.
	match := regexp.MustCompile(`(?m)^(\d+)(;.*)?$`).FindStringSubmatch(out)
	if match == nil {
		return "", fmt.Errorf("sbatch printed %q instead of a job's number", out)
	}
	return match[1], nil
}

// queued returns the numbers of the user's jobs that wait or run.
func queued(ctx context.Context) ([]string, error) {
	out, err := call(ctx, "", "squeue", "--me", "--all", "--noheader", "--format=%F")
	return strings.Fields(out), err
}

// mostTasks asks the cluster for the length of its longest array.
func mostTasks(ctx context.Context) (int, error) {
	config, err := call(ctx, "", "scontrol", "show", "config")
	if err != nil {
		return 0, err
	}
	most := taskLimit(config)
	if most < 1 {
		return 0, fault.Input("this cluster allows no job arrays; submit jobs of your own that call bench run --shard I/N")
	}
	return most, nil
}

func taskLimit(config string) int {
	number := func(pattern string, otherwise int) int {
		if match := regexp.MustCompile(pattern).FindStringSubmatch(config); match != nil {
			otherwise, _ = strconv.Atoi(match[1])
		}
		return otherwise
	}
	most := number(`(?m)^MaxArraySize\s*=\s*(\d+)`, defaultArraySize) - 1 // indices are below it, and ours start at 1
	return min(most, number(`max_array_tasks=(\d+)`, most))
}
