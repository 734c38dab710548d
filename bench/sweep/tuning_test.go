package sweep

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/bench/score"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/internal/stream"
	"github.com/rmfbench/rmfbench/store"
	"github.com/rmfbench/rmfbench/store/storetest"
)

var tuning = []string{"methods=[rfm, rmf-distill]", "seeds=[0, 1]", "score.nfe=[8]", "score.nll=true", "tune.trials=4", "tune.train.lr={log=[1e-3, 3e-1]}"}

// winnersIn lists the method and variant of each run that was done on a reported seed.
func winnersIn(s *Sweep, runs map[string]store.Run) (winners []string) {
	for _, at := range s.places {
		if at.run.Tuned && runs[at.Key].Status == store.Done {
			winners = append(winners, fmt.Sprint(at.Method, " ", at.run.Variant, " ", at.Seed))
		}
	}
	return winners
}

func TestEachEvaluationRunsItsBestTrial(t *testing.T) {
	st := storetest.Open(t)
	runs, _ := complete(t, st, Options{}, tuning...)
	s, _ := prepare(t, Options{}, tuning...)
	winners := winnersIn(s, runs)
	for _, by := range []string{"val_mmd_scaled", "val_mmd_scaled_nfe8", "val_nll"} {
		best := slices.MinFunc(s.contests[0].trials, func(a, b store.Entry) int { return cmp.Compare(runs[a.Run].Metrics[by], runs[b.Run].Metrics[by]) })
		chosen, err := s.Chosen(st, metric.Parse(by).On(metric.Test).Evaluation())
		if err != nil || chosen[0].Variant != best.Variant || !slices.Contains(winners, "rfm "+best.Variant+" 1") {
			t.Errorf("%s is best by %s, but %v ran: %v", best.Variant, by, winners, err)
		}
	}
	if len(winners) > 2*3*2 {
		t.Errorf("losers ran too: %v", winners)
	}
	for _, run := range runs {
		if run.Seed > 1 && (run.Has([]string{"test"}) || run.Has([]string{"test_nll"}) || run.Has([]string{"test_nfe8"})) {
			t.Errorf("a trial was scored on the test set: %v", run.Evaluations)
		}
	}
	if _, log := complete(t, st, Options{}, tuning...); !strings.Contains(log, " 0 to run") {
		t.Error(log)
	}
	sharded := storetest.Open(t)
	parts, _ := complete(t, sharded, Options{Shard: Shard{1, 2}}, tuning...)
	second, _ := complete(t, sharded, Options{Shard: Shard{2, 2}}, tuning...)
	if maps.Copy(parts, second); !slices.Equal(winnersIn(s, parts), winners) {
		t.Errorf("shards ran %v, not %v", winnersIn(s, parts), winners)
	}
}

func TestTuningIgnoresTheTestPoints(t *testing.T) {
	var winners [2][]string
	for i := range winners {
		st := storetest.Open(t)
		s, log := prepare(t, Options{}, tuning...)
		if d := s.data[0]; i == 1 {
			rng := stream.New(0, "noise").Rand
			d.split.Test.Points = make([]float64, len(d.split.Test.Points))
			for x := range slices.Chunk(d.split.Test.Points, 3) {
				d.Manifold.Sample(x, rng)
			}
			d.judge = score.New(d.Dataset, d.split)
		}
		if err := s.Run(t.Context(), st); err != nil {
			t.Fatal(err, log)
		}
		runs, _ := st.Lookup(s.Keys(Shard{}))
		winners[i] = winnersIn(s, runs)
	}
	if len(winners[0]) == 0 || !slices.Equal(winners[0], winners[1]) {
		t.Errorf("%v won, but with noise for a test set %v", winners[0], winners[1])
	}
}

func TestResplitKeepsOnlyTheValidationSet(t *testing.T) {
	s, _ := prepare(t, Options{}, "resplit=true", "seeds=[0, 1]", "methods=[rmf, emf]")
	if len(s.data) != 2 {
		t.Fatalf("%d splits", len(s.data))
	}
	a, b := s.data[0], s.data[1]
	if !slices.Equal(a.split.Val.Points, b.split.Val.Points) || slices.Equal(a.split.Test.Points, b.split.Test.Points) || a.record.Key == b.record.Key {
		t.Error("the splits share the wrong parts")
	}
}

func TestATeacherInAGridShowsItsValidationScore(t *testing.T) {
	_, log := complete(t, storetest.Open(t), Options{}, "methods=[rmf-distill, rfm]", "train.lr=[0.01, 0.02]")
	if strings.Count(log, "seed 0, train.lr=0.01: val_") != 2 {
		t.Error(log)
	}
}
