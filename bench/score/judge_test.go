package score

import (
	"context"
	"errors"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/distances"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/kernel/pairs"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/internal/parallel"
	"github.com/rmfbench/rmfbench/internal/stream"
)

var (
	onTest  = metric.Evaluation{NFE: 1}
	onVal   = metric.Evaluation{Split: metric.Val, NFE: 1}
	testNLL = metric.Evaluation{Likelihood: true}
	valNLL  = metric.Evaluation{Split: metric.Val, Likelihood: true}
)

// quickJudge simulates less, which moves a floor by a few percent.
func quickJudge(d *datasets.Dataset, split datasets.Split) *Judge {
	sizes := protocol
	sizes.simulations, sizes.pool, sizes.insideBatch, sizes.quantilePairs = 64, 256, 1024, 1<<14
	return newJudge(d, split, sizes, pairs.Fastest)
}

// judgeOf deals points into the three parts, 8:1:1, in their order.
func judgeOf(m geometry.Manifold, points []float64) *Judge {
	tenth := len(points) / m.Ambient() / 10 * m.Ambient()
	return quickJudge(&datasets.Dataset{Name: "toy", Manifold: m, Origin: "toy.csv"}, datasets.Split{
		Train: datasets.Part{Points: points[2*tenth:]}, Val: datasets.Part{Points: points[tenth : 2*tenth]}, Test: datasets.Part{Points: points[:tenth]},
	})
}

// untimed is a result without what differs between repeats.
func untimed(r Result, err error) Result {
	maps.DeleteFunc(must(r, err).Metrics, func(name string, _ float64) bool { return strings.Contains(name, "seconds") })
	return r
}

// labelled has a common class and a scarce one, on opposite sides of a torus, one
// class without test points and one without training points.
func labelled() *Judge {
	rng := stream.New(1, "labelled")
	part := func(counts ...int) (p datasets.Part) {
		for label, n := range counts {
			for range n {
				p.Points = append(p.Points, 1+3*float64(label%2)+0.2*rng.NormFloat64(), 3+0.2*rng.NormFloat64())
				p.Labels = append(p.Labels, label)
			}
		}
		order := rng.Perm(len(p.Labels))
		return datasets.Part{Points: distances.Gather(p.Points, order, 2), Labels: distances.Gather(p.Labels, order, 1)}
	}
	d := &datasets.Dataset{
		Name: "toy", Manifold: geometry.NewTorus(2), Classes: []string{"common", "scarce", "untested", "unseen"},
		Inside: func(x []float64) bool { return x[0] < math.Pi },
	}
	return quickJudge(d, datasets.Split{Train: part(719, 80, 1), Val: part(90, 10), Test: part(90, 9, 0, 1)})
}

// replay is a perfect model: it draws training points.
type replay struct {
	Model
	judge       *Judge
	conditional bool
	after       func(dst []float64) error
}

func (r replay) Conditional() bool { return r.conditional }

func (r replay) Sample(_ context.Context, dst []float64, labels []int, _ int, seed int64) error {
	rng, classes := stream.New(seed, "replay"), r.judge.byClass(r.judge.split.Train.Labels)
	all := slices.Concat(classes...)
	for i := range len(dst) / 2 {
		from := all
		if labels != nil && classes[labels[i]] != nil {
			from = classes[labels[i]]
		}
		copy(row(dst, i, 2), row(r.judge.split.Train.Points, from[rng.IntN(len(from))], 2))
	}
	if r.after != nil {
		return r.after(dst)
	}
	return nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func hasNames(t *testing.T, metrics map[string]float64, want ...string) {
	t.Helper()
	slices.Sort(want)
	if got := slices.Sorted(maps.Keys(metrics)); !slices.Equal(got, want) {
		t.Errorf("metrics are %v, want %v", got, want)
	}
}

// spelled lists each name with each ending.
func spelled(names string, endings ...string) (all []string) {
	for name := range strings.FieldsSeq(names) {
		for _, ending := range endings {
			all = append(all, name+ending)
		}
	}
	return all
}

func TestPerfectModelsLandOnTheFloor(t *testing.T) {
	const distances = "mmd mmd_fine mmd_marginal mmd_scaled nn_accuracy "
	j := labelled()
	references := must(j.ReferencesOn(t.Context(), metric.Test, nil))
	near(t, "in_band_floor", references["in_band_floor"], 0.9, 1e-12)
	near(t, "in_band_noise", references["in_band_noise"], 0.5, 0.01)

	shared := append(spelled(distances, "_floor", "_noise", "_centre"), "in_band_floor", "in_band_noise", "copies_floor")
	hasNames(t, must(j.Evaluate(t.Context(), replay{judge: j}, metric.Evaluation{NFE: 4}, 0, nil)).Metrics,
		append(spelled(distances+"in_band copies sample_seconds", "_nfe4"), shared...)...)
	hasNames(t, must(j.Evaluate(t.Context(), replay{judge: j}, onVal, 0, nil)).Metrics,
		spelled("val_", append(spelled(distances+"in_band copies", ""), shared...)...)...)
	hasNames(t, must(j.ValidateAt(t.Context(), replay{judge: j}, 8, 0, nil)), spelled("val_", spelled(distances, "_nfe8")...)...)

	plain := must(j.Evaluate(t.Context(), replay{judge: j}, onTest, 0, nil))
	guided := must(j.Evaluate(t.Context(), replay{judge: j, conditional: true}, onTest, 0, nil))
	names := slices.Concat(shared, spelled(distances+"in_band copies memorisation sample_seconds", ""),
		spelled("mmd_class_common mmd_class_scarce", "", "_floor", "_noise", "_centre"), spelled("mmd_class_unseen", "", "_noise"))
	hasNames(t, plain.Metrics, names...)
	hasNames(t, guided.Metrics, append(names, spelled("mmd_unguided", "", "_class_common", "_class_scarce", "_class_unseen")...)...)
	if got, want := slices.Sorted(maps.Keys(plain.Jackknife)), spelled(distances+"mmd_class_common mmd_class_scarce", ""); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("the jackknife covers %v", got)
	}

	// One set is off by up to 45% here, so the mean of 64 by 6%.
	onFloor := func(metrics map[string]float64, name, floor string) {
		near(t, name, metrics[name], references[floor+"_floor"], 0.2*references[floor+"_floor"])
	}
	for _, name := range []string{"mmd", "mmd_fine", "mmd_marginal", "in_band"} {
		onFloor(plain.Metrics, name, name)
		onFloor(guided.Metrics, name, name)
	}
	onFloor(guided.Metrics, "mmd_unguided", "mmd")
	onFloor(guided.Metrics, "mmd_class_scarce", "mmd_class_scarce")
	near(t, "unguided against a class", guided.Metrics["mmd_unguided_class_scarce"], plain.Metrics["mmd_class_scarce"], 0.1)
	if !(plain.Metrics["mmd_class_scarce"] > 1) {
		t.Errorf("the mixture scores %v against its scarce class", plain.Metrics["mmd_class_scarce"])
	}

	kept := guided.Samples
	if len(kept.Points) != 2*len(kept.Labels) || !slices.Equal(slices.Compact(kept.Labels), []int{0, 1, 3, 4}) {
		t.Errorf("a conditional model kept %d coordinates and the wrong labels", len(kept.Points))
	}
	if len(plain.Samples.Points) != 2*shown || plain.Samples.Labels != nil {
		t.Errorf("a plain model kept %d coordinates and %d labels", len(plain.Samples.Points), len(plain.Samples.Labels))
	}
}

func TestThreadsAndOrderChangeNoBit(t *testing.T) {
	var calls atomic.Int64
	wavering := func() int { return int(calls.Add(1)%5) + 1 }
	m := geometry.SO3{}
	x, y := clusters(m, 1500, 1, 1), clusters(m, 1500, 1, 2)
	all := func(threads func() int, evaluations ...metric.Evaluation) map[any]any {
		j, results := labelled(), map[any]any{"one set": oneSet(parallel.New(t.Context(), threads), m, x, y)}
		for _, e := range evaluations {
			results[e] = untimed(j.Evaluate(t.Context(), replay{judge: j, conditional: true}, e, 3, threads))
		}
		return results
	}
	if !reflect.DeepEqual(all(cores(1), onTest, onVal), all(wavering, onVal, onTest)) {
		t.Error("the results depend on the number of threads, or on what was scored before")
	}
}

func TestASplitReadsNoPointOfTheOther(t *testing.T) {
	m := geometry.NewSphere(3)
	for _, evaluations := range [][]metric.Evaluation{{onTest, testNLL}, {onVal, valNLL}} {
		whole := judgeOf(m, clusters(m, 200, 0.3, 1))
		split := whole.split
		if split.Val.Points = nil; evaluations[0].Split == metric.Val {
			split.Val, split.Test = whole.split.Val, datasets.Part{}
		}
		for _, e := range evaluations {
			got, want := untimed(quickJudge(whole.data, split).Evaluate(t.Context(), &drift{m: m}, e, 0, nil)), untimed(whole.Evaluate(t.Context(), &drift{m: m}, e, 0, nil))
			if !reflect.DeepEqual(got, want) {
				t.Errorf("%s changes without the other split", e)
			}
		}
	}
}

func TestCachedReferencesAreUsed(t *testing.T) {
	j := labelled()
	j.UseReferences(metric.Val, map[string]float64{"val_mmd_floor": 7})
	if got := must(j.Evaluate(t.Context(), replay{judge: j}, onVal, 0, nil)).Metrics; got["val_mmd_floor"] != 7 || j.source.known {
		t.Errorf("the references were computed again: %v", got)
	}
}

func TestLargeSplitsAreScoredOnAFixedSubset(t *testing.T) {
	m := geometry.NewSphere(3)
	j := judgeOf(m, clusters(m, 200_000, 0.3, 1))
	if !slices.Equal(j.Points(metric.Test), j.split.Test.Points[:3*16384]) || j.NeededOn(metric.Val) != 32768 || j.floorPoints() != 32768 {
		t.Errorf("%d test points are scored, and %d training points give the floor", len(j.Points(metric.Test))/3, j.floorPoints())
	}
	if j := judgeOf(m, j.split.Train.Points[:3*150_009]); j.floorPoints() < j.data.Count(j.split.Train) {
		t.Error("all test points are scored, but the floor leaves training points out")
	} else if j.data.Origin = ""; j.floorPoints() != 32768 {
		t.Errorf("%d points of generated data give the floor", j.floorPoints())
	}
}

func TestSamplesFromElsewhere(t *testing.T) {
	j := labelled()
	sorted := j.gather(slices.Repeat(j.split.Train.Points, 8), slices.Concat(j.byClass(slices.Repeat(j.split.Train.Labels, 8))...))
	got := must(j.EvaluateSamples(t.Context(), sorted, onTest, nil)).Metrics
	near(t, "rows sorted by class", got["mmd"], got["mmd_floor"], 0.2*got["mmd_floor"])

	if _, err := j.EvaluateSamples(t.Context(), sorted[:2*99], onTest, nil); !fault.IsInput(err) {
		t.Errorf("99 samples for 100 test points: %v", err)
	}
	sorted[7] = math.Inf(1)
	if _, err := j.EvaluateSamples(t.Context(), sorted, onTest, nil); !errors.Is(err, ErrNotFinite) {
		t.Errorf("an infinite sample: %v", err)
	}
}

func TestFailuresLeaveTheJudgeSound(t *testing.T) {
	j, broken := labelled(), errors.New("broken")
	for want, after := range map[error]func([]float64) error{
		ErrNotFinite: func(dst []float64) error { dst[len(dst)-1] = math.NaN(); return nil },
		broken:       func([]float64) error { return broken },
	} {
		if _, err := j.Evaluate(t.Context(), replay{judge: j, after: after}, onTest, 0, nil); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	// Cancel later and later, until the evaluation gets to its end.
	for last := 1; ; last += 1 + last/2 {
		ctx, cancel := context.WithCancel(t.Context())
		calls := 0
		got, err := j.Evaluate(ctx, replay{judge: j, conditional: true}, onTest, 0, func() int {
			if calls++; calls == last {
				cancel()
			}
			return 1
		})
		if cancel(); errors.Is(err, context.Canceled) {
			continue
		}
		if want := untimed(labelled().Evaluate(t.Context(), replay{judge: j, conditional: true}, onTest, 0, nil)); last < 100 || !reflect.DeepEqual(untimed(got, err), want) {
			t.Errorf("after cancellations up to call %d, got %v, want %v", last, got.Metrics, want.Metrics)
		}
		return
	}
}
