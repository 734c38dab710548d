package summary

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/internal/stream"
	"github.com/rmfbench/rmfbench/store"
)

// scoring has these MMDs, from seed 0 up.
func scoring(values ...float64) Score {
	s := Score{Cell{Data: store.Data{Train: 800, Test: 100}}, metric.MMD}
	for seed, v := range values {
		s.Cell.Done = append(s.Cell.Done, store.Run{Identity: store.Identity{Seed: int64(seed)}, Metrics: map[string]float64{"mmd": v}})
	}
	return s
}

func (s Score) with(edit func(*store.Run)) Score {
	for i := range s.Cell.Done {
		edit(&s.Cell.Done[i])
	}
	return s
}

func judged(a, b Score) Difference {
	d := []Difference{{A: a, B: b}}
	Judge(d)
	return d[0]
}

func TestIntervalsAgreeWithSciPy(t *testing.T) {
	for name, c := range map[string]struct {
		d         Difference
		low, high float64
	}{
		"ttest_ind(equal_var=False)": {judged(scoring(1, 2, 4), scoring(5, 5.5, 6, 7, 9)), 1.1549899129122858, 7.178343420421046},
		// The differences are 4, 3.5 and 2, and t(0.975, 2) is 4.302652729749464.
		"ttest_rel": {judged(scoring(1, 2, 4), scoring(5, 5.5, 6)), 9.5/3 - 4.302652729749464*math.Sqrt(13)/6, 9.5/3 + 4.302652729749464*math.Sqrt(13)/6},
	} {
		if !(math.Abs(c.d.Low-c.low) < 1e-9 && math.Abs(c.d.High-c.high) < 1e-9) {
			t.Errorf("%s: got %+v", name, c.d.Interval)
		}
	}
}

func TestHolm(t *testing.T) {
	family := []*Difference{{P: 0.04}, {P: 0.01}, {P: 0.03}, {P: 0.005}}
	order := append([]*Difference{}, family...)
	holm(family)
	for i, want := range []float64{0.06, 0.03, 0.06, 0.02} {
		if d := order[i]; !(math.Abs(d.P-want) < 1e-12) || (d.Outcome == Higher) != (want < 0.05) {
			t.Errorf("test %d: p = %g, %q", i, d.P, d.Outcome)
		}
	}
}

func TestVerdictsAreWithheld(t *testing.T) {
	survivors := scoring(1, 1.1)
	survivors.Cell.Diverged = make([]store.Run, 1)
	setting := func(values map[string]float64) Score {
		return scoring(1, 1.1).with(func(r *store.Run) { maps.Copy(r.Metrics, values) })
	}
	for i, c := range []struct {
		b    Score
		want Outcome
	}{
		{scoring(1, 1.11), Lower}, {scoring(9, 9.11), Higher}, {scoring(4, 6), WithinNoise}, {scoring(5, 5.1), WithinNoise}, {scoring(1), TooFewSeeds},
		{scoring(1, math.NaN()), Incomplete}, {survivors, Incomplete}, {scoring(), Unmeasured},
		{scoring(1, 1.1).with(func(r *store.Run) { r.Data = "other" }), OtherData},
		{setting(map[string]float64{"mmd_floor": 1, "mmd_noise": 1.2}), BlindMetric},
		{setting(map[string]float64{"copies": 1, "copies_floor": 0.8}), Copied},
		{setting(map[string]float64{"copies": 0.8, "copies_floor": 0.8}), Lower},
		{setting(map[string]float64{"memorisation": 1}), Copied},
	} {
		if got := judged(scoring(5, 5.1), c.b).Outcome; got != c.want {
			t.Errorf("case %d: got %q, want %q", i, got, c.want)
		}
	}
}

// A world simulates scores that are means over 16 groups of test points. Each field
// but seeds is the standard deviation that one cause gives a score.
type world struct {
	seeds       int
	shared      float64 // the seed, alike for all methods
	own         float64 // the seed, for one method
	testSet     float64 // the test points, for one method with all its seeds
	interaction float64 // the test points, for one run
	resplit     bool    // each seed draws its groups from a pool of nine times as many
}

// column draws methods with these true means.
func (w world) column(rng *rand.Rand, means ...float64) (scores []Score) {
	const groups = 16
	luck, tested := make([]float64, w.seeds), make([][]int, w.seeds)
	for seed := range luck {
		if luck[seed], tested[seed] = w.shared*rng.NormFloat64(), tested[0]; seed == 0 || w.resplit {
			tested[seed] = rng.Perm(9 * groups)[:groups]
		}
	}
	for _, mean := range means {
		pool := make([]float64, 9*groups)
		for g := range pool {
			pool[g] = w.testSet * math.Sqrt(groups) * rng.NormFloat64()
		}
		scores = append(scores, scoring(luck...).with(func(r *store.Run) {
			level, sum, jackknife := mean+luck[r.Seed]+w.own*rng.NormFloat64(), 0.0, make([]float64, groups)
			for i, g := range tested[r.Seed] {
				jackknife[i] = pool[g] + w.interaction*math.Sqrt(groups)*rng.NormFloat64()
				sum += jackknife[i]
			}
			for i, left := range jackknife {
				jackknife[i] = level + (sum-left)/(groups-1)
			}
			if r.Metrics["mmd"], r.Jackknife = level+sum/groups, map[string][]float64{"mmd": jackknife}; w.resplit {
				r.Data = strconv.FormatInt(r.Seed, 10)
			}
		}))
	}
	return scores
}

func TestErrorRates(t *testing.T) {
	const trials = 1000
	for _, w := range []world{
		{seeds: 5, shared: 3, own: 1}, {seeds: 3, own: 1, interaction: 1}, {seeds: 5, own: 0.2, testSet: 1}, {seeds: 20, own: 1, testSet: 1, interaction: 1},
		{seeds: 2, own: 1, testSet: 0.3}, {seeds: 5, own: 1, testSet: 1, resplit: true}, {seeds: 20, own: 0.2, testSet: 1, resplit: true},
	} {
		rng := stream.New(0, "error rates").Rand
		var different, found, unmarked float64
		gap := 10 * math.Sqrt(w.testSet*w.testSet+(w.own*w.own+w.interaction*w.interaction)/float64(w.seeds))
		for range trials {
			column := w.column(rng, 0, 0, 0, 0, 0, gap)
			if judged(column[0], column[1]).Outcome != WithinNoise {
				different += 1.0 / trials
			}
			if judged(column[0], column[5]).Outcome == Higher {
				found += 1.0 / trials
			}
			order, behind := Standings(column)
			if i := slices.Index(order, 0); i > 0 && behind[i-1].Outcome != WithinNoise {
				unmarked += 1.0 / trials
			}
		}
		t.Logf("%+v: equals differ in %.3f, one of five equals loses its mark in %.3f, a gap is found in %.3f", w, different, unmarked, found)
		// 0.07 is three binomial deviations above 0.05. Two seeds promise no power.
		if different > 0.07 || unmarked > 0.05 || found < 0.8 && w.seeds > 2 {
			t.Error("a rate is out of bounds")
		}
	}
}
