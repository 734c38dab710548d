package sweep

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/rmfbench/rmfbench/bench/score"
	"github.com/rmfbench/rmfbench/datasets"
	"github.com/rmfbench/rmfbench/experiments"
	"github.com/rmfbench/rmfbench/internal/metric"
	"github.com/rmfbench/rmfbench/internal/words"
	"github.com/rmfbench/rmfbench/store"
)

// Samples are points that were made elsewhere, to be measured as a sweep's runs are.
type Samples struct {
	// Format is that of the split, which says how to read a file of Points.
	Format     datasets.Format
	Points     []float64
	Evaluation metric.Evaluation

	data *data
}

// NewSamples returns no samples yet, for the split of a dataset that the plan gives a seed.
func NewSamples(d *datasets.Dataset, plan *experiments.Plan, seed int64, e metric.Evaluation) (*Samples, error) {
	dealt, err := newData(d, plan, seed)
	if err != nil {
		return nil, err
	}
	return &Samples{Format: dealt.split.Format, Evaluation: e, data: dealt}, nil
}

// Sets counts the whole sets that the samples fill, those that the protocol asks for, and the samples in one.
func (s *Samples) Sets() (filled, wanted, size int) {
	held := len(s.data.judge.Points(s.Evaluation.Split))
	size = held / s.data.record.Ambient
	return len(s.Points) / held, s.data.judge.NeededOn(s.Evaluation.Split) / size, size
}

// Score measures the samples. If st is not nil it caches the references; a store
// that cannot do that only costs time.
func (s *Samples) Score(ctx context.Context, st *store.Store) (score.Result, error) {
	if st != nil {
		_, _ = s.data.references(ctx, st, s.Evaluation.Split)
	}
	return s.data.judge.EvaluateSamples(ctx, s.Points, s.Evaluation, everyCore)
}

// Save stores the samples and their result under a name and seed. They join that seed's run,
// unless it has other samples for their evaluation: they then begin a run that takes its place.
func (s *Samples) Save(ctx context.Context, st *store.Store, name string, seed int64, result score.Result) (store.Run, error) {
	runs, err := outsideRuns(st, store.Filter{Methods: []string{name}, Seeds: []int64{seed}})
	if err := cmp.Or(err, s.data.save(st)); err != nil {
		return store.Run{}, err
	}
	var claim *store.Claim
	if i := slices.IndexFunc(runs, func(run store.Run) bool { return run.Data == s.data.record.Key }); i >= 0 && s.fit(st, runs[i]) {
		claim, err = st.Reopen(runs[i].Key)
	} else {
		claim, err = s.begin(st, name, seed)
	}
	if err != nil {
		return store.Run{}, err
	}
	defer claim.Close()
	if err := claim.SavePoints(s.Evaluation.String(), s.data.points(datasets.Part{Points: s.Points})); err != nil {
		return store.Run{}, err
	}
	if _, err := s.data.evaluate(ctx, st, claim, s.Evaluation, func(context.Context, metric.Evaluation) (score.Result, error) { return result, nil }); err != nil {
		return store.Run{}, err
	}
	return claim.Run(), claim.Finish(store.Outcome{Status: store.Done, Outside: true})
}

// outsideRuns lists the stored samples that match, the latest first.
func outsideRuns(st *store.Store, filter store.Filter) ([]store.Run, error) {
	filter.Outside, filter.Statuses = true, []store.Status{store.Done}
	runs, err := st.Runs(filter)
	slices.SortFunc(runs, func(a, b store.Run) int { return cmp.Or(b.Finished.Compare(a.Finished), cmp.Compare(b.ID, a.ID)) })
	return runs, err
}

// fit tells whether a run has these very samples for their evaluation, or none.
func (s *Samples) fit(st *store.Store, run store.Run) bool {
	stored, err := st.RunPoints(run.Key, s.Evaluation.String())
	return slices.Equal(stored.Values, s.Points) || errors.Is(err, fs.ErrNotExist) && !run.Has([]string{s.Evaluation.String()})
}

// begin claims a new run, which is the latest even if the same samples were stored before.
func (s *Samples) begin(st *store.Store, name string, seed int64) (*store.Claim, error) {
	content, err := binary.Append(nil, binary.LittleEndian, s.Points)
	if err != nil {
		return nil, err
	}
	sets, _, _ := s.Sets()
	identity := store.Identity{
		Method: name, Dataset: s.data.Name, Seed: seed, Data: s.data.record.Key, Scorer: score.Version(),
		Settings: map[string]any{"samples.sha256": fmt.Sprintf("%x", sha256.Sum256(content)), "samples.sets": float64(sets)},
	}
	identity.Key = hashOf(name, identity.Data, seed, identity.Settings)
	if _, err := st.Remove(store.Filter{Keys: []string{identity.Key}}, false); err != nil {
		return nil, err
	}
	return st.Claim(identity, here(), "")
}

// rescoreSamples gives the sweep's scores to the outside samples of its splits.
func (s *Sweep) rescoreSamples(ctx context.Context, st *store.Store) error {
	runs, err := outsideRuns(st, store.Filter{})
	if err != nil {
		return err
	}
	for _, d := range s.data {
		seen := map[slot]bool{}
		for _, run := range runs {
			at := slot{run.Method, run.Dataset, run.Seed}
			if run.Dataset != d.Name || seen[at] || run.Data != d.record.Key && !d.wasStoredAs(st, run.Data) {
				continue
			}
			seen[at] = true
			if err := d.rescore(ctx, st, run, s.options.Log); ctx.Err() != nil {
				return ctx.Err()
			} else if err != nil {
				fmt.Fprintf(s.options.Log, "The samples of run %d (%s) cannot be scored again, so give their file to bench score: %v\n", run.ID, run.Method, err)
			}
		}
	}
	return nil
}

// wasStoredAs tells whether another key names the same points, split in the same way.
func (d *data) wasStoredAs(st *store.Store, key string) bool {
	record, err := st.Data(key)
	if err != nil || record.Hash != d.Hash || record.SplitSeed != d.record.SplitSeed || record.Split != d.record.Split {
		return false
	}
	test, err := st.TestPoints(key)
	return err == nil && len(test.Values) == len(d.split.Test.Points) && floats.EqualApprox(test.Values, d.split.Test.Points, 1e-9)
}

// rescore scores each of an outside run's sets of samples that the scorer has not.
func (d *data) rescore(ctx context.Context, st *store.Store, run store.Run, log io.Writer) error {
	current, err := st.LookupAt([]string{run.Key}, score.Version())
	names, errNames := st.RunPointNames(run.Key)
	if err := cmp.Or(err, errNames); err != nil {
		return err
	}
	names = slices.AppendSeq(names, maps.Keys(run.Evaluations)) // whose files may be missing
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if name == metric.Training || run.Data == d.record.Key && current[run.Key].Has([]string{name}) {
			continue
		}
		e := metric.ParseEvaluation(name)
		points, err := st.RunPoints(run.Key, name)
		if errors.Is(err, fs.ErrNotExist) && run.Data != d.record.Key && e == oneStepTest {
			points, err = st.Samples(run.Key) // format 1 kept only these
		}
		if err != nil {
			return err
		}
		samples := &Samples{Points: points.Values, Evaluation: e, data: d}
		result, err := samples.Score(ctx, st)
		if err == nil {
			_, err = samples.Save(ctx, st, run.Method, run.Seed, result)
		}
		if err != nil {
			return err
		}
		filled, wanted, _ := samples.Sets()
		fmt.Fprintf(log, "%s on %s, seed %d: its %s samples are scored again; they fill %s, and the protocol takes %d\n",
			run.Method, d.Name, run.Seed, name, words.Count(filled, "set"), wanted)
	}
	return nil
}
