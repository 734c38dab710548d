package slurm

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// defaultArraySize is Slurm's own default for MaxArraySize.
const defaultArraySize = 1001

// call runs one of Slurm's commands in a folder, without the environment
// variables that match any of hidden, and returns its output.
func call(ctx context.Context, dir string, hidden []*regexp.Regexp, name string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = dir
	cmd.Env = cmd.Environ()
	for _, pattern := range hidden {
		cmd.Env = slices.DeleteFunc(cmd.Env, pattern.MatchString)
	}
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return "", fault.Input("%s is not on the PATH; submit from a cluster's login node, or see the scripts with --dry-run", name)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("%s failed: %s", name, strings.TrimSpace(string(exit.Stderr)))
	}
	return string(out), err
}

// sbatch submits a script, and returns the job's number and, if it went to another,
// its cluster. The script's options are given again, since SBATCH_* variables
// override a script's but not the command line's. The log's name is a pattern.
// Slurm would read its folder's as one too, so that is escaped.
func sbatch(ctx context.Context, dir, script, log string, options []string) (job, cluster string, err error) {
	if strings.Contains(dir, `\`) {
		return "", "", fault.Input("Slurm cannot write logs to a path with a backslash, such as %s; choose another --db", dir)
	}
	hidden := []*regexp.Regexp{reserved}
	if script == mergeScript {
		hidden = append(hidden, tasksOnly)
	} else if slices.ContainsFunc(options, gpuCount.MatchString) {
		hidden = append(hidden, gpuCount)
	}
	log = filepath.Join(strings.ReplaceAll(dir, "%", "%%"), log)
	out, err := call(ctx, dir, hidden, "sbatch", append(options, "--parsable", "--output="+log, script)...)
	if err != nil {
		return "", "", err
	}
	match := regexp.MustCompile(`(?m)^(\d+)(?:;(.*))?$`).FindStringSubmatch(out) // sites' filters print notices too
	if match == nil {
		return "", "", fmt.Errorf("sbatch printed %q instead of a job's number", out)
	}
	return match[1], match[2], nil
}

// A cluster is the one that Slurm's commands address by default.
type cluster struct {
	name      string
	mostTasks int // in an array
}

func findCluster(ctx context.Context) (cluster, error) {
	config, err := call(ctx, "", nil, "scontrol", "show", "config")
	if err != nil {
		return cluster{}, err
	}
	c := cluster{mostTasks: taskLimit(config)}
	if match := regexp.MustCompile(`(?m)^ClusterName\s*=\s*(\S+)`).FindStringSubmatch(config); match != nil {
		c.name = match[1]
	}
	if c.mostTasks < 1 {
		return c, fault.Input("this cluster allows no job arrays; submit jobs of your own that call bench run --shard I/N")
	}
	return c, nil
}

// queued returns the numbers of everyone's jobs that wait or run on the named
// cluster. SQUEUE_* variables would filter them.
func (c cluster) queued(ctx context.Context, name string) ([]string, error) {
	where := "--federation"
	if name != c.name {
		where = "--clusters=" + name
	}
	out, err := call(ctx, "", []*regexp.Regexp{regexp.MustCompile(`^SQUEUE_`)}, "squeue", where, "--all", "--noheader", "--format=%F")
	return strings.Fields(out), err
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
