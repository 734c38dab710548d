//go:build integration

package main

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// An edit replaces the first match of a pattern in one source file.
type edit struct{ file, pattern, replacement string }

// buildEdited builds examples/own-method, a module of its own, from an edited copy of the source.
func buildEdited(t *testing.T, edits ...edit) (program string) {
	dir, overlay := t.TempDir(), map[string]string{}
	for i, e := range edits {
		path, _ := filepath.Abs(filepath.Join("..", e.file))
		text, _ := os.ReadFile(cmp.Or(overlay[path], path)) // a new file is empty
		match := regexp.MustCompile(e.pattern).FindIndex(text)
		if match == nil {
			t.Fatalf("%s has no %s", e.file, e.pattern)
		}
		overlay[path] = filepath.Join(dir, strconv.Itoa(i))
		if err := os.WriteFile(overlay[path], slices.Concat(text[:match[0]], []byte(e.replacement), text[match[1]:]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	list, program := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "bench")
	text, _ := json.Marshal(map[string]any{"Replace": overlay})
	if err := os.WriteFile(list, text, 0o666); err != nil {
		t.Fatal(err)
	}
	inExample(t, "go", "build", "-overlay", list, "-ldflags=-s", "-o", program, ".")
	return program
}

func inExample(t *testing.T, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = filepath.Join("..", "examples", "own-method")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", args, err, out)
	}
	return string(out)
}

func TestExampleModuleSweepsReportsAndGates(t *testing.T) {
	program, dir := buildEdited(t), t.TempDir()
	t.Setenv("BENCH_DB", filepath.Join(dir, "bench.db"))
	baseline := filepath.Join(dir, "baseline.json")
	inExample(t, program, "check", "shortcut.toml", "--baseline", baseline, "--update")
	inExample(t, program, "check", "shortcut.toml", "--baseline", baseline)
	if report := inExample(t, program, "report"); !strings.Contains(report, "Shortcut") {
		t.Error(report)
	}
	var runs []struct{ Metrics map[string]float64 }
	if err := json.Unmarshal([]byte(inExample(t, program, "runs", "--method", "shortcut", "--json")), &runs); err != nil || len(runs) != 10 {
		t.Fatal(err, runs)
	}
	for _, run := range runs {
		if m := run.Metrics; !(m["mmd"] < m["mmd_noise"]/2) {
			t.Errorf("the method has not learned: %v", m)
		}
	}
	if exec.CommandContext(t.Context(), program, "check", "../examples/own-method/shortcut.toml", "--baseline", baseline, "--set", "train.steps=1").Run() == nil {
		t.Error("an untrained model passes the gate")
	}
}

func TestEditsRetrainWhatTheyTouch(t *testing.T) {
	t.Setenv("BENCH_DB", filepath.Join(t.TempDir(), "bench.db"))
	sweep := []string{"run", "shortcut.toml", "--set", "methods=[rmf,irmf,rct,shortcut,mixture,rmf-ot]", "--set", "shortcut.huber=1", "--set", "seeds=0", "--set", "train.steps=200"}
	inExample(t, buildEdited(t), sweep...)
	for _, c := range []struct {
		name  string
		edits []edit
		says  []string
	}{
		{"nothing that decides a number", []edit{
			{"methods/train/settings.go", `Optimiser steps\.`, "Steps."},
			{"methods/train/settings.go", `type Settings struct \{`, "type Settings struct {\nNew float64 `toml:\"new\" default:\"0.5\"`"},
			{"methods/rct.go", `type RCT struct \{`, "type RCT struct {\nCap float64 `toml:\"cap\" default:\"10\"`"},
			{"geometry/ring.go", `^`, "package geometry\n\ntype Ring struct{ Sphere }\n\nfunc (Ring) Name() string { return \"ring\" }\n"},
			{"geometry/registry.go", `return Registry\{`, "return Registry{\nfunc(int) Manifold { return Ring{NewSphere(2)} },"},
			{"internal/kernel/product_arm64.s", `RET`, "NOOP\n\tRET"},
		}, []string{"6 reused, 0 to run"}},
		{"single methods and the scorer", []edit{
			{"methods/irmf.go", `return meanFlowIdentity`, "if b.Progress > 0.99 {\ndu = du.Scale(0.9)\n}\nreturn meanFlowIdentity"},
			{"methods/rct.go", `10/math.Sqrt`, "11/math.Sqrt"},
			{"examples/own-method/main.go", `Mix\(0.5, second, 0.5\)`, "Mix(0.4, second, 0.6)"},
			{"bench/score/judge.go", `setPoints: 32768`, "setPoints: 16384"},
		}, []string{"3 trained already, to be scored", "the code of irmf changed", "the code of rct changed", "the code of shortcut changed"}},
		{"the pool's size", []edit{{"methods/train/pairs.go", `32, 4096`, "32, 8192"}}, []string{"1 redone: the code of rmf-ot changed"}},
		{"the pairing's blocks", []edit{{"methods/transport/transport.go", `blockSize = 32`, "blockSize = 24"}}, []string{"1 redone: the code of rmf-ot changed"}},
		{"the optimiser", []edit{{"methods/network/update.go", `0\.999`, "0.998"}}, []string{"1 reused, 5 to run"}},
		{"the initial weights", []edit{{"methods/network/architecture.go", `math.Sqrt\(6\)`, "math.Sqrt(5)"}}, []string{"1 reused, 5 to run"}},
		{"the split", []edit{{"datasets/split.go", `twister.Seed\(uint64\(seed\)\)`, "twister.Seed(uint64(seed) + 1)"}}, []string{"6 redone: the data or split of blobs changed"}},
	} {
		said := inExample(t, buildEdited(t, c.edits...), append(sweep, "--dry-run")...)
		for _, want := range c.says {
			if !strings.Contains(said, want) {
				t.Errorf("after editing %s, want %q in\n%s", c.name, want, said)
			}
		}
	}
}
