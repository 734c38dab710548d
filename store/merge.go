package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/output"
)

// Merged counts what became of a source's runs.
type Merged struct {
	Results    int // brought over, done or diverged
	Unfinished int // brought over, with any checkpoint
	Kept       int // the destination had them already, or had got further
	Different  int // those of Kept for which the source has other numbers
	Busy       int // left out, because a live process has them in the destination
	Bare       int // done in the source, whose folder has no files for them
}

// Merge copies runs from source, with their curves, files and data, and leaves
// source as it is. With nil keys it copies all runs and the sweeps too.
//
// A result is never replaced and beats an unfinished run. Of two unfinished runs
// the one with a checkpoint wins, then the one with more steps. A merge that was
// cut short, even by a kill, leaves a sound store, and a repeat completes it.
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
		if err := s.mergeSweeps(source); err != nil {
			return counts, err
		}
	}
	present, err := s.Runs(Filter{Keys: keys})
	if err != nil {
		return counts, err
	}
	ours := make(map[string]*Run, len(present))
	for i := range present {
		ours[present[i].Key] = &present[i]
	}
	for _, theirs := range runs {
		if err := ctx.Err(); err != nil {
			return counts, err
		}
		if err := s.mergeRun(source, theirs, ours[theirs.Key], &counts); err != nil {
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

// mergeRun weighs the source's run against ours, which is nil if we lack it.
func (s *Store) mergeRun(source *Store, theirs Run, ours *Run, counts *Merged) error {
	// Opened before the curves are read, so that a live source's checkpoint is no later than they.
	files, err := openFiles(source.RunFolder(theirs.Key))
	defer func() {
		for _, f := range files {
			_ = f.Close()
		}
	}()
	if err != nil {
		return err
	}
	if theirs.Status == Done && len(files) == 0 {
		counts.Bare++
	}
	switch {
	case ours == nil:
	case ours.Status.IsResult() && theirs.Status.IsResult():
		counts.Kept++
		same := func(a, b float64) bool { return cmp.Compare(a, b) == 0 } // NaN included
		if ours.Status != theirs.Status || !maps.EqualFunc(ours.Metrics, theirs.Metrics, same) {
			counts.Different++
			return nil
		}
		return s.copyFiles(theirs, files, false) // an earlier merge may have lacked them
	case slices.Compare(source.rank(theirs), s.rank(*ours)) <= 0:
		counts.Kept++
		return nil
	}
	switch err := s.adopt(source, theirs, files); {
	case errors.Is(err, ErrBusy):
		counts.Busy++
	case errors.Is(err, ErrFinished):
		counts.Kept++
	case err != nil:
		return err
	case theirs.Status.IsResult():
		counts.Results++
	default:
		counts.Unfinished++
	}
	return nil
}

// rank orders the copies of a run by how much work they would save.
func (s *Store) rank(r Run) []float64 {
	tier := 0.0
	if r.Status.IsResult() {
		tier = 2
	} else if exists(s.CheckpointPath(r.Key)) {
		tier = 1
	}
	return []float64{tier, float64(r.Steps), r.Seconds}
}

// adopt replaces a run in the order that a live one writes: curves, files, status.
func (s *Store) adopt(source *Store, r Run, files []*os.File) error {
	curves, err := source.Curves(r.ID)
	if err != nil {
		return err
	}
	claim, err := s.Claim(r.Identity, r.Provenance, r.Experiment)
	if err != nil {
		return err
	}
	defer claim.Close()
	if err := claim.write(func(tx *sql.Tx) error {
		if _, err := tx.Exec(`DELETE FROM curves WHERE run = ?`, claim.run.ID); err != nil {
			return err
		}
		return putCurves(tx, claim.run.ID, curves)
	}); err != nil {
		return err
	}
	if err := s.copyFiles(r, files, true); err != nil {
		return err
	}
	if r.Status == Running {
		r.Status = Interrupted
	}
	return claim.end(r.Status, func(tx *sql.Tx) error {
		if err := putRun(tx, &r); err != nil {
			return err
		}
		return putMetrics(tx, r.ID, r.Metrics)
	})
}

// openFiles opens the complete, regular files of a run's folder. It follows no
// link, which could lead from someone else's store to a private file.
func openFiles(folder string) (files []*os.File, err error) {
	if info, err := os.Lstat(folder); err == nil && !info.IsDir() {
		return nil, nil
	}
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Input("cannot read the source's files: %w", err)
	}
	for _, entry := range entries {
		if !entry.Type().IsRegular() || isPartial(entry.Name()) {
			continue
		}
		if f, err := os.Open(filepath.Join(folder, entry.Name())); err == nil {
			files = append(files, f)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return files, fault.Input("cannot read the source's files: %w", err)
		}
	}
	return files, nil
}

// copyFiles goes backwards, so that a checkpoint follows the best model so far, which it counts on.
func (s *Store) copyFiles(r Run, files []*os.File, replace bool) error {
	for _, f := range slices.Backward(files) {
		path := filepath.Join(s.RunFolder(r.Key), filepath.Base(f.Name()))
		if !replace && exists(path) || r.Status.IsResult() && path == s.CheckpointPath(r.Key) {
			continue
		}
		if err := output.File(path, func(w io.Writer) error {
			_, err := io.Copy(w, f)
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}
