//go:build integration

package main

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestNumPyLoader(t *testing.T) {
	example, err := filepath.Abs(filepath.Join("..", "examples", "numpy"))
	if err != nil {
		t.Fatal(err)
	}
	params := scriptParams(filepath.Join("testdata", "numpy"))
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Vars = append(env.Vars, "PYTHONPATH="+example, "PYTHONDONTWRITEBYTECODE=1")
		return setup(env)
	}
	testscript.Run(t, params)
}
