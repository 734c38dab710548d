package sweep

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rmfbench/rmfbench"
	"github.com/rmfbench/rmfbench/methods"
)

// edited is the program's source with one replacement in one file.
func edited(t *testing.T, file, from, to string) sources {
	text, err := fs.ReadFile(rmfbench.Source, file)
	if err != nil || !strings.Contains(string(text), from) {
		t.Fatalf("%s lacks %q: %v", file, from, err)
	}
	changed := readSources(rmfbench.Source)
	for name, content := range readSources(fstest.MapFS{file: {Data: []byte(strings.Replace(string(text), from, to, 1))}}) {
		changed[name] = content
	}
	return changed
}

func TestAnEditRerunsTheMethodsThatUseIt(t *testing.T) {
	all := methods.Keys()
	for _, c := range []struct {
		file, from, to string
		rerun          []string
		rescore        bool
	}{
		{"methods/irmf.go", "b.X, b.T, b.T", "b.X, b.R, b.T", []string{"irmf"}, false},
		{"methods/rct.go", "10/", "20/", []string{"rct"}, false},
		{"methods/rfm.go", "-1/", "-2/", []string{"rfm", "rmf-distill"}, false},
		{"methods/rmf.go", "b.V.Minus", "b.V.Plus", []string{"emf", "rmf", "rmf-mt", "alpha-rmf", "irmf", "rmf-distill"}, false},
		{"methods/train/schedule.go", "s.steps/10", "s.steps/20", all, false},
		{"geometry/sphere.go", "1e-14", "1e-13", all, true},
		{"methods/rmf.go", "// RMF regresses", "// RMF fits\n//\n//", nil, false},
		{"methods/registry.go", "RCT,", "RCT,\n\tAnother,", nil, false},
	} {
		after := edited(t, c.file, c.from, c.to)
		var rerun []string
		for _, key := range all {
			if after.trainer(key, all) != embedded().trainer(key, all) {
				rerun = append(rerun, key)
			}
		}
		if rescore := after.scorer() != Scorer(); !slices.Equal(rerun, c.rerun) || rescore != c.rescore {
			t.Errorf("editing %q in %s reruns %v and rescores: %v", c.from, c.file, rerun, rescore)
		}
	}
}

func TestAnEditOfTheCUDAEngineRerunsOnlyItsRuns(t *testing.T) {
	after := edited(t, "methods/network/cuda/kernels.cu", "sqrtf", "cbrtf")
	for engine, want := range map[string]bool{"cpu": false, "cuda": true, "cuda-strict": true} {
		if rerun := after.forEngine(engine).trainer("rmf", nil) != embedded().forEngine(engine).trainer("rmf", nil); rerun != want {
			t.Errorf("reruns on %s: %v", engine, rerun)
		}
	}
}

// A package that the trainer or the scorer imports must be hashed too.
func TestTheSourceIsClosedUnderImports(t *testing.T) {
	const module = `"github.com/rmfbench/rmfbench/`
	// These decide no number: messages, records, and data, which is hashed by content.
	exempt := []string{"internal/fault", "store", "datasets"}
	for file := range embedded() {
		text, _ := fs.ReadFile(rmfbench.Source, file)
		for _, rest := range strings.Split(string(text), module)[1:] {
			imported, _, _ := strings.Cut(rest, `"`)
			if found, _ := fs.Glob(rmfbench.Source, imported+"/*.go"); found == nil && !slices.Contains(exempt, imported) {
				t.Errorf("%s imports %s, which source.go does not embed", file, imported)
			}
		}
	}
}
