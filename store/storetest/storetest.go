// Package storetest fills stores with synthetic sweeps, for the tests of the
// packages that read them. It goes through the calls that a real sweep makes.
package storetest

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rmfbench/rmfbench/geometry"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/internal/stream"
	"github.com/rmfbench/rmfbench/store"
)

// Scorer is the Scorer of every synthetic run.
const Scorer = "synthetic"

// TrialSeed is the seed of every trial.
const TrialSeed = 1000

// A Dataset is a synthetic one. Without a Manifold it lies on the 2-sphere.
type Dataset struct {
	Name, Manifold string
	Ambient        int
	Classes        []string
	Notes          []string
	Paper          bool
	Split          string
}

// A Spec plans a run for each dataset, method, row, variant and seed. Every field has a default.
type Spec struct {
	Experiment      string            // "test"
	Methods         []string          // rmf and rfm
	Labels          map[string]string // of methods; otherwise their names in capitals
	Datasets        []Dataset         // volcano
	Rows, Variants  []string          // none
	Seeds           []int64           // 0, 1 and 2
	Tables, Figures []int
	Overrides       []string
	// Tuned gives each variant a trial with the seed TrialSeed, and marks its other entries as Tuned.
	Tuned   bool
	Resplit bool // gives each seed a split of its own
	// Metrics names what each run measures, with values that depend on its key:
	// mmd, mmd_fine, val_mmd and val_mmd_fine. The distances on the test set also get
	// a floor of 0.05 and a noise level of 0.5.
	Metrics []string
	Points  int // in each run's curves "loss" and "cosine"; none
	Samples int // for each run, and test points for each dataset; none
	// Edit may change a run before it is stored: its Status, Error, Metrics, Jackknife,
	// Settings or Provenance, say. A Running run stays claimed until the store is closed, and
	// one whose Status is empty is planned but not begun.
	Edit func(e *store.Entry, r *store.Run, curves store.Curves)
}

// Open returns an empty store that lasts as long as the test.
func Open(t testing.TB) *store.Store {
	t.Helper()
	st, err := store.Open(filepath.Join(t.TempDir(), "bench.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = st.Close() })
	return st
}

// Fill is Write for a test, which it ends on an error.
func Fill(t testing.TB, st *store.Store, spec Spec) store.Sweep {
	t.Helper()
	sweep, err := Write(st, spec)
	if err != nil {
		t.Fatal(err)
	}
	return sweep
}

// Write stores a sweep with its data and runs. Specs that plan the same dataset,
// method, row, variant, seed and overrides share that run, which stays as it was first stored.
func Write(st *store.Store, spec Spec) (store.Sweep, error) {
	spec.setDefaults()
	sweep := store.Sweep{Experiment: spec.Experiment, Command: "bench run " + spec.Experiment, Tables: spec.Tables, Figures: spec.Figures, Scorer: Scorer, Overrides: spec.Overrides}
	for _, dataset := range spec.Datasets {
		saved := map[string]store.Data{}
		manifold, err := geometry.BuiltIn().New(cmp.Or(dataset.Manifold, "sphere"), cmp.Or(dataset.Ambient, 3))
		if err != nil {
			return sweep, err
		}
		for _, e := range spec.entries(dataset.Name) {
			data, known := saved[e.Data]
			if !known {
				if data, err = spec.writeData(st, dataset, e.Data, manifold); err != nil {
					return sweep, err
				}
				saved[e.Data] = data
			}
			if err := spec.writeRun(st, &e, data, manifold); err != nil {
				return sweep, err
			}
			sweep.Entries = append(sweep.Entries, e)
		}
	}
	err := st.SaveSweep(&sweep)
	return sweep, err
}

func (s *Spec) setDefaults() {
	if s.Experiment == "" {
		s.Experiment = "test"
	}
	orElse(&s.Methods, "rmf", "rfm")
	orElse(&s.Datasets, Dataset{Name: "volcano"})
	orElse(&s.Rows, "")
	orElse(&s.Variants, "")
	orElse(&s.Seeds, 0, 1, 2)
	orElse(&s.Metrics, "mmd", "mmd_fine", "val_mmd", "val_mmd_fine")
}

func orElse[T any](list *[]T, otherwise ...T) {
	if len(*list) == 0 {
		*list = otherwise
	}
}

func hash(parts ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v", parts)))[:32]
}

func (s *Spec) entries(dataset string) (entries []store.Entry) {
	seeds := s.Seeds
	if s.Tuned {
		seeds = append([]int64{TrialSeed}, seeds...)
	}
	for _, method := range s.Methods {
		label, ok := s.Labels[method]
		if !ok {
			label = strings.ToUpper(method)
		}
		for _, row := range s.Rows {
			for _, variant := range s.Variants {
				for _, seed := range seeds {
					e := store.Entry{Method: method, Dataset: dataset, Seed: seed, Data: hash("split", dataset), Label: label, Row: row, Variant: variant}
					if e.Trial, e.Tuned = s.Tuned && seed == TrialSeed, s.Tuned && seed != TrialSeed; s.Resplit {
						e.Data = hash(e.Data, seed)
					}
					e.Run = hash(e.Data, method, row, variant, seed)
					if s.Overrides != nil {
						e.Run = hash(e.Run, s.Overrides)
					}
					entries = append(entries, e)
				}
			}
		}
	}
	return entries
}

func (s *Spec) references() map[string]float64 {
	references := map[string]float64{}
	for _, name := range s.Metrics {
		if m := metric.Parse(name); m.Distance() && m.Split == metric.Test {
			references[m.Of(metric.Floor).String()], references[m.Of(metric.Noise).String()] = 0.05, 0.5
		}
	}
	return references
}

func (s *Spec) writeData(st *store.Store, d Dataset, key string, manifold geometry.Manifold) (store.Data, error) {
	d.Manifold, d.Ambient = manifold.Name(), manifold.Ambient()
	coords := map[string]string{"sphere": "unit-vector", "torus": "degrees", "so3": "matrix"}[d.Manifold]
	if d.Manifold == "sphere" && d.Ambient == 3 {
		coords = "latlon"
	}
	data := store.Data{Key: key, Name: d.Name, Title: d.Name, Hash: hash("points", d.Name), SplitSeed: 42,
		Manifold: d.Manifold, Ambient: d.Ambient, Coords: coords, Train: 800, Val: 100, Test: 100, Classes: d.Classes, Notes: d.Notes, Paper: d.Paper, Split: d.Split}
	if err := st.SaveData(data, clusters(manifold, data.Key, data.Key, s.Samples, len(d.Classes))); err != nil {
		return data, err
	}
	return data, st.SaveReferences(data.Key, Scorer, s.references())
}

// clusters draws n points around centres that depend on the data alone. With
// labels, each has a centre of its own.
func clusters(m geometry.Manifold, dataKey, purpose string, n, labels int) store.Points {
	p := store.Points{Ambient: m.Ambient(), Values: make([]float64, n*m.Ambient())}
	centres, rng := stream.New(0, dataKey), stream.New(1, purpose)
	centre, raw, tangent := make([]float64, p.Ambient), make([]float64, p.Ambient), make([]float64, p.Ambient)
	for i := range n {
		cluster := i % 4
		if labels > 0 {
			cluster = i % labels
			p.Labels = append(p.Labels, cluster)
		}
		centres.Jump(cluster)
		m.Sample(centre, centres.Rand)
		for j := range raw {
			raw[j] = 0.2 * rng.NormFloat64()
		}
		m.Project(tangent, centre, raw)
		m.Exp(p.Values[i*p.Ambient:][:p.Ambient], centre, tangent)
	}
	return p
}

func (s *Spec) run(e *store.Entry) (store.Run, store.Curves) {
	rng := stream.New(0, e.Run)
	r := store.Run{
		Identity: store.Identity{Key: e.Run, Method: e.Method, Dataset: e.Dataset, Seed: e.Seed, Data: e.Data, Code: "synthetic", Scorer: Scorer,
			Settings: map[string]any{"engine": "cpu", "network.kind": "plain", "network.layers": 6.0, "network.width": 96.0,
				"train.steps": 6000.0, "train.batch": 512.0, "train.lr": 0.005, "train.equal": 0.5, "train.times": "pair", "score.nfe": []any{1.0}}},
		Provenance: store.Provenance{Engine: "cpu", ISA: "portable", CPU: "synthetic", Threads: 1},
		Status:     store.Done, Steps: 6000, Seconds: 8 + rng.Float64(), TrainSeconds: 6 + rng.Float64(), Metrics: s.references(),
	}
	for _, name := range s.Metrics {
		r.Metrics[name] = 0.05 + 0.05*rng.Float64()
	}
	curves := store.Curves{}
	for i := range s.Points {
		step := (i + 1) * max(r.Steps/s.Points, 1)
		curves["loss"] = append(curves["loss"], store.Point{Step: step, Value: 1 + math.Exp(-5*float64(i)/float64(s.Points)) + 0.05*rng.Float64()})
		curves["cosine"] = append(curves["cosine"], store.Point{Step: step, Value: math.Tanh(0.5*rng.NormFloat64() - 0.2)})
	}
	return r, curves
}

func (s *Spec) writeRun(st *store.Store, e *store.Entry, data store.Data, m geometry.Manifold) error {
	r, curves := s.run(e)
	if s.Edit != nil {
		s.Edit(e, &r, curves)
	}
	evaluations := evaluationsOf(r)
	if e.Evaluations == nil {
		e.Evaluations = slices.Sorted(maps.Keys(evaluations))
	}
	if r.Status == "" {
		return nil
	}
	claim, err := st.Claim(r.Identity, r.Provenance, s.Experiment)
	if errors.Is(err, store.ErrFinished) || errors.Is(err, store.ErrBusy) {
		return nil
	} else if err != nil {
		return err
	}
	progress := store.Progress{Steps: r.Steps, Seconds: r.Seconds, TrainSeconds: r.TrainSeconds, Curves: curves}
	switch {
	case r.Status == store.Running:
		return claim.Log(progress)
	case r.Status != store.Done:
		evaluations = nil
	case s.Samples > 0:
		labels := len(data.Classes)
		if labels > 0 {
			labels++ // for "no label"
		}
		if err := claim.SaveSamples(clusters(m, data.Key, r.Key, s.Samples, labels)); err != nil {
			return err
		}
	}
	for _, evaluation := range evaluations {
		if err := claim.Evaluated(evaluation); err != nil {
			return err
		}
	}
	return claim.Finish(store.Outcome{Progress: progress, Status: r.Status, Error: r.Error, Outside: r.Outside})
}

// evaluationsOf deals a run's metrics to the evaluations that give them.
func evaluationsOf(r store.Run) map[string]store.Evaluation {
	all := map[string]store.Evaluation{metric.Training: {Name: metric.Training, Seconds: r.TrainSeconds, Metrics: map[string]float64{}}}
	for name, value := range r.Metrics {
		source := metric.Parse(name).Source()
		if _, begun := all[source]; !begun {
			all[source] = store.Evaluation{Name: source, Scorer: r.Scorer, Metrics: map[string]float64{}, Jackknife: map[string][]float64{}}
		}
		if all[source].Metrics[name] = value; r.Jackknife[name] != nil {
			all[source].Jackknife[name] = r.Jackknife[name]
		}
	}
	return all
}
