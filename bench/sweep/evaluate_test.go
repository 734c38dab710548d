package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/methods"
	"github.com/rmfbench/rmfbench/store"
	"github.com/rmfbench/rmfbench/store/storetest"
)

// mustNotTrain runs the tiny plan with a loss that fails the test.
func mustNotTrain(t *testing.T, ctx context.Context, st *store.Store, change func(*Sweep), sets ...string) (store.Run, string) {
	s, log := prepare(t, Options{}, sets...)
	breakLoss(s, func() { t.Error("it trains again") })
	change(s)
	if err := s.Run(ctx, st); err != nil && ctx.Err() == nil {
		t.Fatal(err, log)
	}
	runs, err := st.Lookup(s.Keys(Shard{}))
	if err != nil {
		t.Fatal(err)
	}
	return runs[s.places[0].Key], log.String()
}

// watchSampler reports the NFE of each block that the plan's first run samples.
func watchSampler(see func(nfe int)) func(*Sweep) {
	return func(s *Sweep) {
		s.places[0].job.Method.Sampler = func(net *methods.Field, x methods.Rows, nfe int, rng *rand.Rand) methods.Rows {
			see(nfe)
			return methods.Jumps(net, x, nfe, rng)
		}
	}
}

func TestNewEvaluationsTrainNothingAndResume(t *testing.T) {
	more := []string{"score.nfe=[2, 3]", "score.nll=true"}
	clean, st := storetest.Open(t), storetest.Open(t)
	want, _ := complete(t, clean, Options{}, more...)
	complete(t, st, Options{})

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	run, log := mustNotTrain(t, ctx, st, watchSampler(func(nfe int) {
		if nfe == 3 {
			stop()
		}
	}), more...)
	if run.Status != store.Done || !run.Has([]string{"test_nfe2"}) || run.Has([]string{"test_nfe3"}) || !strings.Contains(log, "1 trained already") {
		t.Fatalf("%+v\n%s", run, log)
	}
	run, _ = mustNotTrain(t, t.Context(), st, watchSampler(func(nfe int) {
		if nfe != 3 {
			t.Errorf("%d NFE are scored again", nfe)
		}
	}), more...)
	sameResults(t, clean, want, st, map[string]store.Run{run.Key: run})
}

func TestARunStoppedInItsFirstScoringTrainsNoMore(t *testing.T) {
	st := storetest.Open(t)
	s, _ := prepare(t, Options{})
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	watchSampler(func(int) { stop() })(s)
	if err := s.Run(ctx, st); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if run, _ := mustNotTrain(t, t.Context(), st, func(*Sweep) {}); run.Status != store.Done || !(run.Metrics["mmd"] > 0) || run.Steps != 40 {
		t.Errorf("%+v", run)
	}
}

func TestAPanicInASamplerFailsOnlyItsRun(t *testing.T) {
	st := storetest.Open(t)
	s, log := prepare(t, Options{Jobs: 1}, "seeds=[0, 1]")
	watchSampler(func(int) { panic("a bug") })(s)
	if err := s.Run(t.Context(), st); !errors.Is(err, ErrFailedRuns) || !strings.Contains(log.String(), "1 done, 1 failed") {
		t.Fatal(err, log)
	}
}

func TestFlowMatchingIsValidatedInManySteps(t *testing.T) {
	st := storetest.Open(t)
	runs, _ := complete(t, st, Options{}, "methods=rfm", "train.validations=2", "train.patience=1")
	for _, run := range runs {
		if curves, err := st.Curves(run.ID); err != nil || len(curves["val_mmd_scaled_nfe32"]) != 2 || curves["val_mmd"] != nil {
			t.Error(err, slices.Collect(maps.Keys(curves)))
		}
	}
}

func TestPatienceKeepsAFlowsBestLikelihood(t *testing.T) {
	st := storetest.Open(t)
	runs, _ := complete(t, st, Options{}, "methods=rfm", "score.nll=true", "train.steps=600", "train.validations=12", "train.patience=2", "train.lr=0.1", "train.average=0")
	for _, run := range runs {
		curves, err := st.Curves(run.ID, "val_nll")
		if err != nil || len(curves["val_nll"]) < 3 {
			t.Fatal(err, curves)
		}
		best := slices.MinFunc(curves["val_nll"], func(a, b store.Point) int { return cmp.Compare(a.Value, b.Value) })
		if !(math.Abs(run.Metrics["val_nll"]-best.Value) <= 1e-6) || run.Steps != min(600, best.Step+100) {
			t.Errorf("it stopped at step %d with %v, after %v", run.Steps, run.Metrics["val_nll"], curves)
		}
	}
}

func TestOneBudgetBuysTheSameCompute(t *testing.T) {
	const budget = 0.03
	all := "methods=[" + strings.Join(methods.BuiltIn().Keys(), ",") + "]"
	runs, _ := complete(t, storetest.Open(t), Options{}, all, fmt.Sprint("train.budget=", budget), "distill.cmt=0.5", "train.lr=1e-4")
	networks := 0
	for _, run := range runs {
		if run.Settings["train.budget"] == budget {
			if networks++; !(math.Abs(run.Metrics["gflop"]/budget-1) <= 0.02) {
				t.Errorf("%s spent %v GFLOP in %d steps", run.Method, run.Metrics["gflop"], run.Steps)
			}
		}
	}
	if networks < 11 {
		t.Errorf("only %d methods trained", networks)
	}
}
