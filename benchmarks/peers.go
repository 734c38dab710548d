package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// mallocSettings stop glibc from handing memory back between steps. The page
// faults that follow would slow the peers by up to 40%.
var mallocSettings = []string{"MALLOC_TRIM_THRESHOLD_=17000000000", "MALLOC_MMAP_MAX_=0", "MALLOC_ARENA_MAX=1"}

// measure runs a command on those CPUs, and returns one number of the JSON that it
// prints. Only Linux can pin it; elsewhere JAX takes every core, which favours it.
// Given no CPUs, it may use all.
func measure(ctx context.Context, cpus []string, field string, command []string, flags ...string) (float64, error) {
	words := slices.Concat(command, flags)
	if runtime.GOOS == "linux" && len(cpus) > 0 {
		words = slices.Concat([]string{"taskset", "-c", strings.Join(cpus, ",")}, words)
	}
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Env = slices.Concat(os.Environ(), mallocSettings)
	if len(cpus) > 0 {
		cmd.Env = append(cmd.Env, fmt.Sprint("GOMAXPROCS=", len(cpus)))
	}
	cmd.Stderr = os.Stderr
	text, err := cmd.Output()
	if err != nil {
		return 0, fmt.Errorf("%s: %w", strings.Join(words, " "), err)
	}
	var fields map[string]any
	err = json.Unmarshal(text, &fields)
	if value, ok := fields[field].(float64); ok && err == nil {
		return value, nil
	}
	return 0, fmt.Errorf("%s printed %q, which has no %s", strings.Join(words, " "), text, field)
}

func torchPackage() string {
	if runtime.GOARCH == "amd64" {
		return "pytorch=*=cpu_mkl*"
	}
	return "pytorch=*=cpu_generic*"
}

// python finds a peer's interpreter, and installs it if need be.
func python(ctx context.Context, peer string, packages ...string) (string, error) {
	variable := "PEER_" + strings.ToUpper(peer)
	if path := os.Getenv(variable); path != "" {
		return path, nil
	}
	prefix, err := filepath.Abs(filepath.Join(".tools", "peer-"+peer))
	if err != nil {
		return "", err
	}
	path := filepath.Join(prefix, "bin", "python")
	if exec.CommandContext(ctx, path, "-c", "import "+peer).Run() == nil {
		return path, nil
	}
	for _, installer := range []string{"micromamba", "mamba", "conda"} {
		if _, err := exec.LookPath(installer); err != nil {
			continue
		}
		arguments := []string{"create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", "python=3.12"}
		fmt.Fprintf(os.Stderr, "installing %s in %s\n", peer, prefix)
		cmd := exec.CommandContext(ctx, installer, append(arguments, packages...)...)
		cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
		if err := cmd.Run(); err != nil {
			return "", fmt.Errorf("installing %s: %w; or set %s to a Python that has it", peer, err, variable)
		}
		return path, nil
	}
	return "", fmt.Errorf("set %s to a Python that has %s, or install micromamba", variable, peer)
}
