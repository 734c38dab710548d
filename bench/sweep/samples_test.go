package sweep

import (
	"slices"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/internal/stream"
	"github.com/rmfbench/rmfbench/store"
	"github.com/rmfbench/rmfbench/store/storetest"
)

var fourSteps = metric.Evaluation{NFE: 4}

// noise returns one set of samples on a split, which differ by their stream's name.
func noise(d *data, e metric.Evaluation, name string) *Samples {
	points, rng := make([]float64, len(d.split.Test.Points)), stream.New(0, name).Rand
	for x := range slices.Chunk(points, 3) {
		d.Manifold.Sample(x, rng)
	}
	return &Samples{Points: points, Evaluation: e, data: d}
}

func scoreAs(t *testing.T, st *store.Store, samples *Samples) store.Run {
	result, err := samples.Score(t.Context(), st)
	if err != nil {
		t.Fatal(err)
	}
	run, err := samples.Save(t.Context(), st, "theirs", 0, result)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func TestSamplesJoinTheRunOfTheirSplit(t *testing.T) {
	st := storetest.Open(t)
	s, _ := prepare(t, Options{})
	other, _ := prepare(t, Options{}, "split_seed=7")
	first := scoreAs(t, st, noise(s.data[0], oneStepTest, "a"))
	scoreAs(t, st, noise(other.data[0], oneStepTest, "a"))
	for _, again := range []*Samples{noise(s.data[0], fourSteps, "b"), noise(s.data[0], oneStepTest, "a"), noise(s.data[0], fourSteps, "b")} {
		if run := scoreAs(t, st, again); run.ID != first.ID {
			t.Errorf("the %s samples began run %d", again.Evaluation, run.ID)
		}
	}
	if run := scoreAs(t, st, noise(s.data[0], oneStepTest, "c")); run.ID == first.ID {
		t.Error("another model's samples joined the run")
	}
}

// An earlier scorer has seen all the run's samples, and this one only some.
func TestANewScorerReachesAllStoredSamples(t *testing.T) {
	st := storetest.Open(t)
	s, _ := prepare(t, Options{}, "resplit=true")
	d := s.data[0]
	claim, err := noise(d, fourSteps, "a").begin(st, "theirs", 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range []metric.Evaluation{fourSteps, oneStepVal} {
		points := store.Points{Ambient: 3, Values: noise(d, e, "a").Points}
		if claim.SavePoints(e.String(), points) != nil || claim.Evaluated(store.Evaluation{Name: e.String(), Scorer: "earlier"}) != nil {
			t.Fatal("cannot store", e)
		}
	}
	if err := claim.Finish(store.Outcome{Status: store.Done, Outside: true}); err != nil {
		t.Fatal(err)
	}
	key := scoreAs(t, st, noise(d, oneStepTest, "b")).Key

	for _, want := range []int{2, 0} {
		if _, log := complete(t, st, Options{}, "resplit=true"); strings.Count(log, "scored again") != want {
			t.Error(log)
		}
	}
	runs, err := st.LookupAt([]string{key}, s.Record.Scorer)
	if m := runs[key].Metrics; err != nil || !(m["mmd"] > 0 && m["mmd_nfe4"] > 0 && m["val_mmd"] > 0) {
		t.Error(err, m)
	}
}
