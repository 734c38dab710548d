package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestOwnMethod runs the scripts that start from a copy of examples/outside.
func TestOwnMethod(t *testing.T) {
	params := scriptParams(filepath.Join("testdata", "own-method"))
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		if err := setup(env); err != nil {
			return err
		}
		example := filepath.Join("examples", "outside")
		return os.CopyFS(filepath.Join(env.WorkDir, example), os.DirFS(filepath.Join("..", example)))
	}
	testscript.Run(t, params)
}
