//go:build integration && linux

package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestCUDA runs the program on the emulator of methods/network/cuda/testdata.
func TestCUDA(t *testing.T) {
	emulator, toolkit := os.Getenv("CUDA_EMULATOR"), os.Getenv("CUDA_TOOLKIT")
	if emulator == "" || toolkit == "" {
		t.Fatal("CUDA_EMULATOR or CUDA_TOOLKIT is not set; run make test-cuda")
	}
	params := scriptParams(filepath.Join("testdata", "cuda"))
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("BENCH_CUDA", emulator)
		env.Setenv("EMULATOR", emulator)
		env.Setenv("TOOLKIT", toolkit)
		return setup(env)
	}
	testscript.Run(t, params)
}
