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

// A replica is one store's copy of a run. Its ID is 0 if that store lacks the run.
type replica struct {
	Run
	store       *Store
	evaluations []Evaluation        // of every scorer
	files       map[string]*os.File // by name
}

// openReplica reads the rows before it opens the files, which a live run writes first.
func (s *Store) openReplica(key string) (*replica, error) {
	r := &replica{store: s, files: map[string]*os.File{}}
	err := s.read(func(tx *sql.Tx) (err error) {
		if r.Run, err = s.current(tx, key); err != nil {
			return err
		}
		evaluations, err := selectEvaluations(tx, []int64{r.ID}, true)
		r.evaluations = evaluations[r.ID]
		return err
	})
	if err == nil && r.ID != 0 {
		if err = r.openFiles(); err != nil {
			r.close()
			err = fault.Input("cannot read the files of %s: %w", s.name, err)
		}
	}
	return r, err
}

// openFiles opens the complete, regular files of the run's folder. It follows no link,
// which could lead from someone else's store to a private file. On Windows, only a file
// that is opened through a Root can be replaced meanwhile, as a live run's checkpoint is.
func (r *replica) openFiles() error {
	folder := r.store.RunFolder(r.Key)
	if info, err := os.Lstat(folder); err == nil && !info.IsDir() {
		return nil
	}
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if entry.Type().IsRegular() && !isPartial(entry.Name()) {
			if f, err := os.OpenInRoot(folder, entry.Name()); err == nil {
				r.files[entry.Name()] = f
			} else if !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (r *replica) close() {
	for _, f := range r.files {
		_ = f.Close() // it was only read
	}
}

func (s *Store) mergeRun(ctx context.Context, source *Store, key string, counts *Merged) error {
	theirs, err := source.openReplica(key)
	if err != nil || theirs.ID == 0 {
		return err
	}
	defer theirs.close()
	if theirs.Status == Done && len(theirs.files) == 0 {
		counts.Bare++
	}
	g, err := s.weigh(ctx, theirs)
	if err == nil && (g.adopt || len(g.evaluations)+len(g.files) > 0) {
		g, err = s.bring(ctx, theirs, g)
	}
	switch {
	case errors.Is(err, ErrBusy):
		counts.Busy++
	case errors.Is(err, ErrNotFound): // it has been removed from the source meanwhile
	case err != nil:
		return err
	case g.adopt && theirs.Status.IsResult():
		counts.Results++
	case g.adopt:
		counts.Unfinished++
	default:
		counts.Kept++
		if g.different {
			counts.Different++
		}
		if len(g.evaluations) > 0 {
			counts.Extended++
		} else if len(g.files) > 0 {
			counts.Repaired++
		}
	}
	return nil
}

// bring claims the run and takes its gain, in the order that a live run writes: curves,
// files, evaluations and status. It weighs again first, since ours may have moved on.
func (s *Store) bring(ctx context.Context, theirs *replica, g gain) (gain, error) {
	isNew := false
	claim, err := s.take(theirs.Key, func(r *Run) error {
		if isNew = r.ID == 0; isNew {
			*r = Run{Identity: theirs.Identity, Experiment: theirs.Experiment, Status: Interrupted}
		}
		return nil
	})
	if err != nil {
		return g, err
	}
	defer claim.Close()
	if g = theirs.whole(); !isNew {
		if g, err = s.weigh(ctx, theirs); err != nil {
			return g, err
		}
	}
	run := claim.run
	if g.adopt {
		if err := claim.makeRoom(theirs, g); err != nil {
			return g, err
		}
		if run = theirs.Run; run.Status == Running {
			run.Status = Interrupted
		}
	}
	for _, name := range slices.Backward(g.files) { // a checkpoint follows the best model so far, which it counts on
		if name == checkpointFile && run.Status.IsResult() {
			continue
		}
		if err := output.File(filepath.Join(s.RunFolder(run.Key), name), func(w io.Writer) error {
			return copyFile(ctx, w, theirs.files[name])
		}); err != nil {
			return g, err
		}
	}
	run.Scorer, run.Seconds = cmp.Or(g.scorer, run.Scorer), max(run.Seconds, g.seconds)
	return g, claim.end(run.Status, func(tx *sql.Tx) error {
		err := putRun(tx, &run)
		for _, e := range g.evaluations {
			if err == nil {
				err = putEvaluation(tx, run.ID, e)
			}
		}
		return err
	})
}

// makeRoom gives the claimed run their curves, and removes what belongs to a model other than theirs.
func (c *Claim) makeRoom(theirs *replica, g gain) error {
	var curves Curves
	// Read after the files were opened, so that a live source's checkpoint is no later than they.
	if err := theirs.store.read(func(tx *sql.Tx) error {
		ids, err := column[int64](tx, `SELECT id FROM runs WHERE id = ?`, theirs.ID)
		if ids == nil {
			return cmp.Or(err, ErrNotFound)
		}
		curves, err = selectCurves(tx, theirs.ID, nil)
		return err
	}); err != nil {
		return err
	}
	err := c.write(func(tx *sql.Tx) error {
		if !g.sameModel {
			if err := dropEvaluations(tx, c.run.ID); err != nil {
				return err
			}
		}
		if _, err := tx.Exec(`DELETE FROM curves WHERE run = ?`, c.run.ID); err != nil {
			return err
		}
		return putCurves(tx, c.run.ID, curves)
	})
	// Where no work was done, any files are those that a renamed store left behind.
	if worked := c.run.Steps > 0 || c.run.Seconds > 0 || len(c.run.Evaluations) > 0; err != nil || g.sameModel || !worked {
		return err
	}
	return os.RemoveAll(c.store.RunFolder(c.run.Key))
}

// whole is the gain of a store that has nothing of the run.
func (r *replica) whole() gain {
	return gain{adopt: true, evaluations: r.evaluations, files: slices.Sorted(maps.Keys(r.files))}
}
