package slurm

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/internal/fault"
)

// TaskOptions are sbatch's options for the array. Slurm may send the signal a minute early.
func (s scripts) TaskOptions() []string {
	array := "--array=" + ranges(s.Wanted)
	if s.Parallel > 0 {
		array += "%" + strconv.Itoa(s.Parallel)
	}
	options := []string{"--job-name=" + s.Name, array, fmt.Sprint("--cpus-per-task=", s.CPUs), "--open-mode=append", "--requeue", "--signal=B:USR1@20"}
	if s.GPUs > 0 {
		options = append(options, fmt.Sprint("--gres=gpu:", s.GPUs))
	}
	return append(options, s.sharedOptions()...)
}

// MergeOptions are those for the merge job, which takes one core and no device.
func (s scripts) MergeOptions() []string {
	return append([]string{"--job-name=" + s.Name + "-merge"}, slices.DeleteFunc(s.sharedOptions(), tasksOnly.MatchString)...)
}

func (s scripts) sharedOptions() []string {
	options := []string{"--nodes=1", "--ntasks=1", "--time=" + s.Time}
	for _, option := range [][2]string{{"--partition=", s.Partition}, {"--account=", s.Account}, {"--mem=", s.Memory}} {
		if option[1] != "" {
			options = append(options, option[0]+option[1])
		}
	}
	return append(options, s.Options...)
}

// These match options, as in --gpus-per-node=1, and variables, as in SBATCH_GPUS_PER_NODE=1.
var (
	// reserved are the variables that would break a submission, whatever its options.
	reserved = regexp.MustCompile(`^SBATCH_(ARRAY_INX|ERROR|NO_REQUEUE|SIGNAL|WAIT)=`)
	// gpuCount asks for GPUs, in ways of which one does not override another.
	gpuCount  = regexp.MustCompile(`(?i)^(--|SBATCH_)(gpus[^=]*=|gres=.*gpu)`)
	tasksOnly = regexp.MustCompile(`(?i)^(--|SBATCH_)([^=]*(gpu|gres|tres)|exclusive|cpus-per-task)`)
)

// ranges spells ascending numbers as in 1-3,7.
func ranges(numbers []int) string {
	var parts []string
	for i := 0; i < len(numbers); i++ {
		first, part := i, strconv.Itoa(numbers[i])
		for i+1 < len(numbers) && numbers[i+1] == numbers[i]+1 {
			i++
		}
		if i > first {
			part += fmt.Sprintf("-%d", numbers[i])
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ",")
}

// check refuses a [slurm] table that would break the scripts.
func check(s experiments.Slurm) error {
	if !regexp.MustCompile(`^(\d+-)?\d+(:\d+){0,2}$`).MatchString(s.Time) {
		return fault.Input("slurm.time: expected minutes, M:S, H:M:S, D-H, D-H:M or D-H:M:S, not %q", s.Time)
	}
	if !regexp.MustCompile(`(?i)^(\d+([KMGT]B?)?)?$`).MatchString(s.Memory) {
		return fault.Input("slurm.memory: expected a whole number and a unit, such as 8G, not %q", s.Memory)
	}
	for _, text := range append([]string{s.Partition, s.Account}, s.Options...) {
		if strings.ContainsFunc(text, unicode.IsControl) {
			return fault.Input("slurm: %q must be one line of printable text", text)
		}
	}
	ours := []string{"--array", "--chdir", "--dependency", "--no-requeue", "--nodes", "--ntasks", "--output", "--signal", "--wait", "--wrap"}
	for _, option := range s.Options {
		name, _, _ := strings.Cut(option, "=")
		if !regexp.MustCompile(`^--[a-z-]+$`).MatchString(name) {
			return fault.Input("slurm.options: write %q in the long form, --name or --name=value", option)
		}
		if slices.Contains(ours, name) {
			return fault.Input("slurm.options: bench submit needs %s for itself; leave it out", name)
		}
	}
	return nil
}
