package score

import (
	"context"
	"errors"
	"maps"
	"math"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/stream"
)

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
		return p
	}
	d := &datasets.Dataset{
		Name: "toy", Manifold: geometry.NewTorus(2), Classes: []string{"common", "scarce", "untested", "unseen"},
		Inside: func(x []float64) bool { return x[0] < math.Pi },
	}
	return New(d, datasets.Split{Train: part(719, 80, 1), Val: part(90, 10), Test: part(90, 9, 0, 1)})
}

// replay is a perfect model: it draws training points.
type replay struct {
	*Judge
	conditional bool
	after       func(dst []float64) error
}

func (r replay) Conditional() bool          { return r.conditional }
func (r replay) HasLikelihood() bool        { return false }
func (r replay) LogPrior([]float64) float64 { return 0 }
func (r replay) Flow(_, _, _, _ []float64)  {}

func (r replay) Sample(_ context.Context, dst []float64, labels []int, _ int, seed int64) error {
	rng, classes := stream.New(seed, "replay"), r.byClass(r.split.Train)
	for i := range len(dst) / 2 {
		from := r.split.Train.Points
		if labels != nil && classes[labels[i]] != nil {
			from = classes[labels[i]]
		}
		copy(row(dst, i, 2), resample(from, 2, 1, rng))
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

func TestPerfectModelsLandOnTheFloor(t *testing.T) {
	j := labelled()
	references := must(j.References(t.Context(), nil))
	hasNames(t, references, "mmd_floor", "mmd_noise", "mmd_fine_floor", "mmd_fine_noise", "mmd_marginal_floor", "mmd_marginal_noise",
		"in_band_floor", "in_band_noise", "mmd_class_common_floor", "mmd_class_common_noise",
		"mmd_class_scarce_floor", "mmd_class_scarce_noise", "mmd_class_unseen_noise")
	near(t, "in_band_floor", references["in_band_floor"], 0.9, 1e-12)
	near(t, "in_band_noise", references["in_band_noise"], 0.5, 0.01)

	request := Request{NFE: []int{4, 1, 4}, NLL: true}
	plain := must(j.Model(t.Context(), replay{Judge: j}, request))
	guided := must(j.Model(t.Context(), replay{Judge: j, conditional: true}, request))
	names := []string{
		"mmd", "mmd_fine", "mmd_marginal", "in_band", "memorisation", "val_mmd", "val_mmd_fine", "mmd_nfe4", "mmd_fine_nfe4",
		"mmd_class_common", "mmd_class_scarce", "mmd_class_unseen",
	}
	hasNames(t, plain.Metrics, names...)
	hasNames(t, guided.Metrics, append(names, "mmd_unguided", "mmd_unguided_class_common", "mmd_unguided_class_scarce", "mmd_unguided_class_unseen")...)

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

func TestThreadsChangeNoBit(t *testing.T) {
	var calls atomic.Int64
	wavering := func() int { return int(calls.Add(1)%5) + 1 }
	m := geometry.SO3{}
	x, y := clusters(m, 1500, 1, 1), clusters(m, 1500, 1, 2)
	all := func(threads func() int) []any {
		j := labelled()
		return []any{
			oneSet(crew{t.Context(), threads}, m, x, y),
			must(j.References(t.Context(), threads)),
			must(j.Validate(t.Context(), replay{Judge: j}, 3, threads)),
			must(j.Model(t.Context(), replay{Judge: j, conditional: true}, Request{Seed: 3, Threads: threads})),
		}
	}
	if !reflect.DeepEqual(all(cores(1)), all(wavering)) {
		t.Error("the results depend on the number of threads")
	}
}

func TestSamplesFromElsewhere(t *testing.T) {
	j := labelled()
	sorted := slices.Concat(j.byClass(datasets.Part{
		Points: slices.Repeat(j.split.Train.Points, 8), Labels: slices.Repeat(j.split.Train.Labels, 8),
	})...)
	floor := must(j.References(t.Context(), nil))["mmd_floor"]
	near(t, "rows sorted by class", must(j.Samples(t.Context(), sorted, nil)).Metrics["mmd"], floor, 0.2*floor)

	near(t, "the test set itself", must(j.Samples(t.Context(), j.split.Test.Points, nil)).Metrics["mmd"], 0, 1e-4)
	if _, err := j.Samples(t.Context(), sorted[:2*99], nil); !fault.IsInput(err) {
		t.Errorf("99 samples for 100 test points: %v", err)
	}
	sorted[7] = math.Inf(1)
	if _, err := j.Samples(t.Context(), sorted, nil); !errors.Is(err, ErrNotFinite) {
		t.Errorf("an infinite sample: %v", err)
	}
}

func TestFailuresLeaveTheJudgeSound(t *testing.T) {
	j, broken := labelled(), errors.New("broken")
	for want, after := range map[error]func([]float64) error{
		ErrNotFinite: func(dst []float64) error { dst[len(dst)-1] = math.NaN(); return nil },
		broken:       func([]float64) error { return broken },
	} {
		if _, err := j.Model(t.Context(), replay{Judge: j, after: after}, Request{}); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := j.References(ctx, func() int { cancel(); return 2 }); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled midway: %v", err)
	}
	if !maps.Equal(must(j.References(t.Context(), nil)), must(labelled().References(t.Context(), nil))) {
		t.Error("a cancelled computation was remembered")
	}
}
