package nvidia

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// variable lists the folders to search instead of the usual ones.
const variable = "BENCH_CUDA"

// releases are the major versions of CUDA whose headers the bindings match, newest first.
var releases = []int{13, 12}

// layouts are where a toolkit, a conda environment and pip put libraries, below a root.
var layouts = []string{".", "lib64", "lib", "targets/*/lib", "*/lib", "nvidia/*/lib", "lib*/python3*/*-packages/nvidia/*/lib"}

func chosenRoots() []string { return filepath.SplitList(os.Getenv(variable)) }

// usualRoots puts the active environments before the machine's own toolkits.
func usualRoots() []string {
	roots := []string{os.Getenv("CUDA_HOME"), os.Getenv("CUDA_PATH"), os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")}
	// Python is asked, since pyenv and its like put only a shim on the path.
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	if prefix, err := exec.CommandContext(ctx, "python3", "-c", "import sys; print(sys.prefix)").Output(); err == nil {
		roots = append(roots, strings.TrimSpace(string(prefix)))
	}
	if home, err := os.UserHomeDir(); err == nil {
		roots = append(roots, filepath.Join(home, ".local"))
	}
	return append(roots, "/usr/local/cuda", "/opt/cuda", "/usr/local")
}

// below lists the copies of a file in the roots. A root is never read as a pattern.
func below(roots []string, layouts []string, file string) (paths []string) {
	for _, root := range roots {
		if root == "" {
			continue
		}
		absolute, _ := filepath.Abs(root) // the loader would search for a bare name
		for _, layout := range layouts {
			matches, _ := fs.Glob(os.DirFS(root), filepath.ToSlash(filepath.Join(layout, file)))
			for _, match := range matches {
				paths = append(paths, filepath.Join(absolute, match))
			}
		}
	}
	return paths
}

// candidates lists what to open for a toolkit's library, from the newest release that
// the driver and the card allow. A bare name is left to the system's loader.
func candidates(library string, newest int) (paths []string) {
	roots := chosenRoots()
	usual := len(roots) == 0
	if usual {
		roots = usualRoots()
	}
	for _, release := range releases {
		if file := fmt.Sprintf("%s.so.%d", library, release); release <= newest {
			if paths = append(paths, below(roots, layouts, file)...); usual {
				paths = append(paths, file)
			}
		}
	}
	return paths
}

// load binds an API to the first path that serves. Its complaints leave out bare names that are simply absent.
func load(api any, paths []string) (found, complaints string) {
	for _, path := range paths {
		library, err := open(path)
		if err == nil {
			if err = bind(api, library); err == nil {
				return path, ""
			}
		}
		if filepath.IsAbs(path) || !strings.Contains(err.Error(), path+": cannot open") {
			complaints += fmt.Sprintf("\n  %s: %v", path, err)
		}
	}
	return "", complaints
}

// loadDriver returns the newest major version of CUDA that the driver runs.
func loadDriver() (release int, err error) {
	const file, advice = "libcuda.so.1", "or use --engine cpu"
	if !supported {
		return 0, fault.Input("the cuda engine needs Linux (WSL 2 will do) on x86-64 or ARM64; use --engine cpu")
	}
	if found, complaints := load(&driver, append(below(chosenRoots(), []string{"."}, file), file)); found == "" {
		return 0, fault.Input("no usable NVIDIA driver (%s) is installed; install one, %s%s", file, advice, complaints)
	}
	var version int32
	if err := driver.Init(0).failure("the NVIDIA driver does not start"); err != nil {
		return 0, fault.Input("%w; check nvidia-smi and CUDA_VISIBLE_DEVICES, %s", err, advice)
	}
	if err := driver.Version(&version).failure("reading the driver's version"); err != nil {
		return 0, err
	}
	if release = int(version / 1000); release < slices.Min(releases) {
		return 0, fault.Input("the NVIDIA driver runs CUDA %d, and the cuda engine needs %d or later; update it, %s", release, slices.Min(releases), advice)
	}
	return release, nil
}

// loadToolkit loads cuBLASLt and NVRTC.
func loadToolkit(newest int) error {
	missing := func(library, complaints string) error {
		release, packages := min(newest, releases[0]), "nvidia-cublas nvidia-cuda-nvrtc"
		if release == 12 {
			packages = "nvidia-cublas-cu12 nvidia-cuda-nvrtc-cu12"
		}
		where := "was found"
		if len(chosenRoots()) > 0 {
			where = fmt.Sprintf("is in %s=%s", variable, os.Getenv(variable))
		}
		return fault.Input("no usable %s.so.%d %s; run pip install %s, or set %s to the folder of a CUDA toolkit or Python environment that has it%s",
			library, release, where, packages, variable, complaints)
	}
	if found, complaints := load(&blas, candidates("libcublasLt", newest)); found == "" {
		return missing("libcublasLt", complaints)
	}
	found, complaints := load(&compiler, candidates("libnvrtc", newest))
	if found == "" {
		return missing("libnvrtc", complaints)
	}
	// NVRTC opens its built-ins by their bare name, which the loader cannot find
	// in pip's folders unless they are open already. If this fails, compiling says so.
	if filepath.IsAbs(found) {
		for _, path := range below([]string{filepath.Dir(found)}, []string{"."}, "libnvrtc-builtins.so.*") {
			_, _ = open(path)
		}
	}
	return nil
}
