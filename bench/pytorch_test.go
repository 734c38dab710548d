//go:build integration

package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestPyTorchSweep runs the shipped example as a user does, with the python3 on the PATH.
func TestPyTorchSweep(t *testing.T) {
	params := scriptParams(filepath.Join("testdata", "pytorch"))
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		if err := setup(env); err != nil {
			return err
		}
		return os.CopyFS(env.WorkDir, os.DirFS(filepath.Join("..", "examples", "outside")))
	}
	testscript.Run(t, params)
}
