package store

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// Merged counts what became of a source's runs.
type Merged struct {
	Results    int // brought over, done or diverged
	Unfinished int // brought over, with any checkpoint
	Kept       int // the destination had them already, or had got further
	Different  int // those of Kept for which the source has another model or other numbers
	Extended   int // those of Kept that gained evaluations
	Repaired   int // those of Kept that gained no evaluation, but files that were missing or damaged
	Busy       int // left out, because a live process has them in the destination
	Bare       int // done in the source, whose folder has no files for them
}

// Merge copies runs from source, with their evaluations, curves, files and data, and
// leaves source as it is. With nil keys it copies all runs, and the sweeps and sources too.
//
// A result is never replaced and beats an unfinished run. Of two unfinished runs the
// trained one wins, then the one with a checkpoint, then the one with more steps.
// Where both hold the same model, the run gets the evaluations of both. A merge that
// was cut short, even by a kill, leaves a sound store, and a repeat completes it.
func (s *Store) Merge(ctx context.Context, source *Store, keys []string) (Merged, error) {
	var counts Merged
	if s.SameFile(source.path) {
		return counts, fault.Input("%s is the store that is being merged into; leave it out, or name another with --db", source.name)
	}
	if keys != nil && len(keys) == 0 {
		return counts, nil
	}
	runs, err := source.Runs(Filter{Keys: keys})
	if err != nil {
		return counts, err
	}
	if err := s.mergeData(source, runs, keys == nil); err != nil {
		return counts, err
	}
	if keys == nil {
		if err := errors.Join(s.mergeSweeps(source), s.mergeSources(source)); err != nil {
			return counts, err
		}
	}
	for _, r := range runs {
		if err := ctx.Err(); err != nil {
			return counts, err
		}
		if err := s.mergeRun(ctx, source, r.Key, &counts); err != nil {
			return counts, s.explain(err)
		}
	}
	return counts, nil
}

// SameFile reports whether path names the store's own file.
func (s *Store) SameFile(path string) bool {
	own, err := os.Stat(s.path)
	if err != nil {
		return false
	}
	other, err := os.Stat(path)
	return err == nil && os.SameFile(own, other)
}

// mergeData copies the splits of these runs, or all splits.
func (s *Store) mergeData(source *Store, runs []Run, all bool) error {
	var keys []string
	var references []any
	if err := source.read(func(tx *sql.Tx) (err error) {
		if keys, err = column[string](tx, `SELECT key FROM data`); err != nil {
			return err
		}
		keys = slices.DeleteFunc(keys, func(key string) bool {
			return !all && !slices.ContainsFunc(runs, func(r Run) bool { return r.Data == key })
		})
		var key, scorer, name string
		var value measured
		return each(tx, `SELECT data, scorer, name, value FROM data_metrics WHERE data`+among, []any{jsonText{keys}},
			[]any{&key, &scorer, &name, &value}, func() { references = append(references, key, scorer, name, float64(value)) })
	}); err != nil {
		return err
	}
	for _, key := range keys {
		data, err := source.Data(key)
		if err != nil {
			return err
		}
		test, err := source.TestPoints(key)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := s.SaveData(data, test); err != nil {
			return err
		}
	}
	return s.putReferences(references)
}

// mergeSweeps keeps the later of two copies of a sweep, with its own time.
func (s *Store) mergeSweeps(source *Store) error {
	sweeps, err := source.Sweeps()
	if err != nil {
		return err
	}
	return s.write(func(tx *sql.Tx) error {
		for _, w := range slices.Backward(sweeps) {
			later, err := column[int64](tx, `SELECT id FROM sweeps WHERE key = ? AND updated >= ?`, w.Key, timeText{&w.Updated})
			if err == nil && later == nil {
				err = putSweep(tx, &w)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
