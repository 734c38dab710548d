package sweep

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/methods"
	"github.com/rmfbench/rmfbench/store"
	"github.com/rmfbench/rmfbench/store/storetest"
)

const tiny = `
methods  = ["rmf-mt"]
datasets = ["cap"]
seeds    = [0]
network  = {layers = 3, width = 8}
train    = {steps = 40, batch = 16}
`

// polarCap has few points, which are quick to score.
var polarCap = datasets.Entry{Name: "cap", Manifold: geometry.NewSphere(3), Recipe: datasets.Generator{Count: 300, Draw: func(x []float64, rng *rand.Rand) {
	geometry.NewSphere(3).Exp(x, []float64{0, 0, 1}, []float64{0.3 * rng.NormFloat64(), 0.3 * rng.NormFloat64(), 0})
}}}

func prepare(t *testing.T, options Options, sets ...string) (*Sweep, *strings.Builder) {
	file, log := filepath.Join(t.TempDir(), "tiny.toml"), new(strings.Builder)
	if err := os.WriteFile(file, []byte(tiny), 0o666); err != nil {
		t.Fatal(err)
	}
	registry := experiments.BuiltIn()
	registry.Datasets = append(registry.Datasets, polarCap)
	plan, err := registry.Load(file, sets)
	if err != nil {
		t.Fatal(err)
	}
	options.Log = log
	s, err := Prepare(t.Context(), plan, options)
	if err != nil {
		t.Fatal(err)
	}
	return s, log
}

// complete runs the tiny plan to its end, and returns its runs by key and its log.
func complete(t *testing.T, st *store.Store, options Options, sets ...string) (map[string]store.Run, string) {
	s, log := prepare(t, options, sets...)
	if err := s.Run(t.Context(), st); err != nil {
		t.Fatal(err, log)
	}
	runs, err := st.Lookup(s.Keys(options.Shard))
	if err != nil {
		t.Fatal(err)
	}
	return runs, log.String()
}

func sameResults(t *testing.T, a *store.Store, these map[string]store.Run, b *store.Store, those map[string]store.Run) {
	t.Helper()
	if len(these) == 0 || len(these) != len(those) {
		t.Fatalf("%d runs against %d", len(these), len(those))
	}
	for key, run := range these {
		if run.Status != store.Done || !maps.Equal(untimed(run.Metrics), untimed(those[key].Metrics)) {
			t.Errorf("%s is %s with\n%v, against\n%v", run.Method, run.Status, run.Metrics, those[key].Metrics)
		}
		first, err1 := a.Curves(run.ID)
		second, err2 := b.Curves(those[key].ID)
		if err := errors.Join(err1, err2); err != nil || len(first["loss"]) == 0 || !reflect.DeepEqual(first, second) {
			t.Errorf("the curves of %s differ: %v", run.Method, err)
		}
	}
}

func untimed(metrics map[string]float64) map[string]float64 {
	metrics = maps.Clone(metrics)
	maps.DeleteFunc(metrics, func(name string, _ float64) bool { return strings.Contains(name, "seconds") })
	return metrics
}

// breakLoss wraps the loss of the plan's first run.
func breakLoss(s *Sweep, before func()) {
	loss := s.places[0].job.Method.Loss
	s.places[0].job.Method.Loss = func(net *methods.Field, b methods.Batch) methods.Terms {
		before()
		return loss(net, b)
	}
}

func TestAnInterruptedRunEndsAsAnUninterruptedOne(t *testing.T) {
	sets := []string{"train.steps=1300", "train.validations=13", "train.patience=9"}
	clean, st := storetest.Open(t), storetest.Open(t)
	want, _ := complete(t, clean, Options{}, sets...)

	for _, calls := range []int{7, 93, 250} { // within a loss point, just before a validation, and later
		s, _ := prepare(t, Options{}, sets...)
		ctx, stop := context.WithCancel(t.Context())
		breakLoss(s, func() {
			if calls--; calls == 0 {
				stop()
			}
		})
		if err := s.Run(ctx, st); !errors.Is(err, context.Canceled) {
			t.Fatalf("a stopped sweep gave %v", err)
		}
		stop()
	}
	if runs, _ := st.Runs(store.Filter{}); len(runs) != 1 || runs[0].Status != store.Interrupted || runs[0].Steps != 350 {
		t.Fatalf("after three stops: %+v", runs)
	}
	got, log := complete(t, st, Options{}, sets...)
	if !strings.Contains(log, "1 interrupted, to be continued") {
		t.Error(log)
	}
	sameResults(t, clean, want, st, got)
}

func TestResultsDoNotDependOnJobsOrShards(t *testing.T) {
	sets := []string{`methods=["rmf-distill", "emf"]`, "seeds=[0, 1]", "score.nll=true"}
	alone, together, sharded := storetest.Open(t), storetest.Open(t), storetest.Open(t)
	want, _ := complete(t, alone, Options{Jobs: 1}, sets...)
	got, _ := complete(t, together, Options{Jobs: 5}, sets...)
	sameResults(t, alone, want, together, got)

	parts, count := map[string]store.Run{}, 0
	for index := 1; index <= 3; index++ {
		part, _ := complete(t, sharded, Options{Shard: Shard{index, 3}}, sets...)
		maps.Copy(parts, part)
		count += len(part)
	}
	if count != len(want) {
		t.Errorf("the shards hold %d runs of %d", count, len(want))
	}
	sameResults(t, alone, want, sharded, parts)
}

func TestOnlyWhatChangedIsRedone(t *testing.T) {
	st := storetest.Open(t)
	for _, c := range []struct {
		sets []string
		says string
	}{
		{[]string{`methods=["rmf", "rfm"]`, "seeds=[0, 1]"}, "4 planned, 0 reused, 4 to run"},
		{[]string{`methods=["rfm", "rmf"]`, "seeds=[1, 0]"}, "4 planned, 4 reused, 0 to run"},
		{[]string{`methods=["rfm", "rmf"]`, "seeds=[2, 1, 0]"}, "6 planned, 4 reused, 2 to run"},
		{[]string{`methods=["rmf"]`, `name="other"`, `rct.weight="constant"`}, "1 planned, 1 reused, 0 to run"},
		{[]string{`methods=["rmf"]`, "train.lr=0.001"}, "1 redone: train.lr changed from 0.005 to 0.001"},
		{[]string{`methods=["rmf"]`, "train.lr=0.001", "split_seed=7"}, "1 redone: the data or split of cap changed\n"},
		{[]string{`methods=["rmf-distill"]`, "distill.cmt=[0, 0.5]"}, "3 planned, 1 reused, 2 to run"},
	} {
		if _, log := complete(t, st, Options{}, c.sets...); !strings.Contains(log, c.says) {
			t.Errorf("%v: want %q in\n%s", c.sets, c.says, log)
		}
	}
}

func TestADivergedRunIsAResult(t *testing.T) {
	st, sets := storetest.Open(t), []string{`methods=["rmf-distill"]`, "train.lr=[1e6, 1e-3]", "train.steps=200"}
	runs, _ := complete(t, st, Options{}, sets...)
	for _, run := range runs {
		if want := map[any]store.Status{1e6: store.Diverged, 1e-3: store.Done}[run.Settings["train.lr"]]; run.Status != want {
			t.Errorf("%s at rate %v is %s: %s", run.Method, run.Settings["train.lr"], run.Status, run.Error)
		}
	}
	if _, log := complete(t, st, Options{}, sets...); !strings.Contains(log, "4 reused, 0 to run") {
		t.Error(log)
	}
}

func TestAFailedRunIsStoredAndTriedAgain(t *testing.T) {
	st := storetest.Open(t)
	s, log := prepare(t, Options{}, "seeds=[0, 1]")
	breakLoss(s, func() { panic("a bug in the loss") })
	if err := s.Run(t.Context(), st); !errors.Is(err, ErrFailedRuns) || !strings.Contains(log.String(), "failed: panic: a bug in the loss") {
		t.Fatal(err, log)
	}
	runs, err := st.Runs(store.Filter{Statuses: []store.Status{store.Failed}})
	if err != nil || len(runs) != 1 || !strings.Contains(runs[0].Error, "a bug in the loss") {
		t.Fatalf("stored %+v: %v", runs, err)
	}
	if _, log := complete(t, st, Options{}, "seeds=[0, 1]"); !strings.Contains(log, "1 failed, to be tried again") {
		t.Error(log)
	}
}

func TestPatienceStopsEarlyAndScoresTheBestWeights(t *testing.T) {
	st := storetest.Open(t)
	runs, _ := complete(t, st, Options{}, "train.steps=2000", "train.validations=200", "train.patience=3", "train.average=0", "train.lr=0.1")
	for _, run := range runs {
		curves, err := st.Curves(run.ID, "val_mmd_scaled")
		if err != nil {
			t.Fatal(err)
		}
		curve := curves["val_mmd_scaled"]
		best := slices.MinFunc(curve, func(a, b store.Point) int { return int(1e9 * (a.Value - b.Value)) })
		if run.Steps != best.Step+30 || len(curve) != run.Steps/10 {
			t.Errorf("stopped at step %d after %d validations, the best at step %d", run.Steps, len(curve), best.Step)
		}
		s, _ := prepare(t, Options{})
		trained, err := LoadModel(st, run, s.data[0].record, experiments.BuiltIn())
		if err != nil {
			t.Fatal(err)
		}
		model, err := trained.Open(s.backend, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer model.Close()
		if scores, err := s.data[0].judge.ValidateAt(t.Context(), model, 1, 0, func() int { return 1 }); err != nil || scores["val_mmd_scaled"] != best.Value {
			t.Errorf("the stored model scores %v, the best validation %v: %v", scores, best.Value, err)
		}
	}
}
