package store

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Progress is how far a run has come.
type Progress struct {
	// Steps, Seconds and TrainSeconds are totals over all attempts. A value below
	// the stored one, such as zero, changes nothing.
	Steps                 int
	Seconds, TrainSeconds float64
	// Curves holds the points since the last call. They replace any at the same step.
	Curves Curves
}

// An Outcome ends an attempt at a run.
type Outcome struct {
	Progress
	Status  Status // anything but Running
	Error   string
	Outside bool
}

// A Claim is the sole right to work on a run. It lasts until Finish or Close, or
// until the store is closed or the process dies.
type Claim struct {
	store *Store
	run   Run
	lock  *flock.Flock
}

// Claim begins a run, or takes up one that was interrupted or failed, which keeps
// its evaluations. The error is ErrFinished if the run has a result, and wraps
// ErrBusy if a live process has it, this one included.
func (s *Store) Claim(identity Identity, provenance Provenance, experiment string) (*Claim, error) {
	return s.take(identity.Key, func(r *Run) error {
		if r.Status.IsResult() {
			return ErrFinished
		}
		identity.Scorer = cmp.Or(identity.Scorer, r.Scorer)
		r.Identity, r.Provenance, r.Experiment = identity, provenance, experiment
		r.Status, r.Error, r.Finished, r.Host = Running, "", time.Time{}, s.host
		return nil
	})
}

// Reopen claims a done run for more evaluations. It stays done, however the claim
// ends. The error wraps ErrBusy if a live process has the run, and ErrNotFound if
// there is no such done run.
func (s *Store) Reopen(key string) (*Claim, error) {
	return s.take(key, func(r *Run) error {
		if r.Status != Done {
			return fmt.Errorf("a done run with the key %s is %w %s", key, ErrNotFound, s.name)
		}
		return nil
	})
}

// take claims a run, once begin has accepted it and made its changes. A new run has the ID 0 there.
func (s *Store) take(key string, begin func(*Run) error) (*Claim, error) {
	c := &Claim{store: s}
	err := s.write(func(tx *sql.Tx) error {
		earlier, err := s.current(tx, key)
		if err != nil {
			return err
		}
		c.run = earlier
		if err := begin(&c.run); err != nil {
			return err
		}
		if earlier.claimed {
			return fmt.Errorf("run %d is %w on %s", earlier.ID, ErrBusy, earlier.Host)
		}
		if earlier.ID == 0 {
			c.run.Started = now()
			_ = os.Remove(s.CheckpointPath(key)) // of a run whose curves are gone
			if _, err := s.removeFiles(tx); err != nil {
				return err
			}
		}
		if err := putRun(tx, &c.run); err != nil {
			return err
		}
		if c.lock, err = s.lock(c.run.ID); err != nil {
			return err
		}
		s.tidy(key, c.run.Status)
		_, err = tx.Exec(`UPDATE runs SET lock = ?, host = ? WHERE id = ?`, c.lockName(), s.host, c.run.ID)
		return err
	})
	if err != nil {
		if c.lock != nil {
			_ = unlock(c.lock)
		}
		return nil, err
	}
	s.claims.Store(c, nil)
	return c, nil
}

func (c *Claim) lockName() string { return filepath.Base(c.lock.Path()) }

// Run is the run as it was claimed, with the steps and seconds of earlier attempts.
func (c *Claim) Run() Run { return c.run }

// write runs f in a transaction, provided that the run is still this claim's.
func (c *Claim) write(f func(*sql.Tx) error) error {
	return c.store.write(func(tx *sql.Tx) error {
		ids, err := column[int64](tx, `SELECT id FROM runs WHERE lock = ?`, c.lockName())
		if err != nil {
			return err
		}
		if len(ids) == 0 {
			return fmt.Errorf("run %d no longer belongs to this process", c.run.ID)
		}
		return f(tx)
	})
}

// Rewind takes the run back to a checkpoint, or to step 0, before its model is made
// again. It drops the curves' points after that step, and every evaluation.
func (c *Claim) Rewind(step int) error {
	return c.write(func(tx *sql.Tx) error {
		if _, err := tx.Exec(`DELETE FROM curves WHERE run = ? AND step > ?`, c.run.ID, step); err != nil {
			return err
		}
		if _, err := tx.Exec(`UPDATE runs SET steps = max(0, ?) WHERE id = ?`, step, c.run.ID); err != nil {
			return err
		}
		return dropEvaluations(tx, c.run.ID)
	})
}

// Log stores progress. Call it before writing a checkpoint, so that the curves reach that far.
func (c *Claim) Log(p Progress) error {
	return c.write(func(tx *sql.Tx) error { return c.log(tx, p) })
}

func (c *Claim) log(tx *sql.Tx, p Progress) error {
	_, err := tx.Exec(`UPDATE runs SET steps = max(steps, ?), seconds = max(seconds, ?), train_seconds = max(train_seconds, ?) WHERE id = ?`,
		p.Steps, p.Seconds, p.TrainSeconds, c.run.ID)
	if err != nil {
		return err
	}
	return putCurves(tx, c.run.ID, p.Curves)
}

// SaveSamples keeps points for figures. Call it before Evaluated, for the evaluation that drew them.
func (c *Claim) SaveSamples(p Points) error {
	return c.store.explain(writePoints(c.store.samplesPath(c.run.Key), p))
}

// SavePoints keeps points that stand for the model of an outside run, so that any
// scorer can score them. Call it before Evaluated.
func (c *Claim) SavePoints(name string, p Points) error {
	return c.store.explain(writePoints(c.store.pointsPath(c.run.Key, name), p))
}

// Evaluated stores an evaluation, in place of any of that name and scorer, and makes
// that scorer the run's latest. The model must be on disk by then.
func (c *Claim) Evaluated(e Evaluation) error {
	e.finished = now()
	return c.write(func(tx *sql.Tx) error {
		if err := putEvaluation(tx, c.run.ID, e); err != nil || e.Scorer == "" {
			return err
		}
		_, err := tx.Exec(`UPDATE runs SET scorer = ? WHERE id = ?`, e.Scorer, c.run.ID)
		return err
	})
}

// Finish stores the outcome in one transaction and ends the claim, even if it
// fails: the run then reads as interrupted. A result removes the run's checkpoint,
// and a diverged run keeps no evaluations. A reopened run takes only the Progress.
func (c *Claim) Finish(o Outcome) error {
	return c.end(o.Status, func(tx *sql.Tx) error {
		if o.Status == Running {
			return errors.New("a run cannot finish as running")
		}
		if err := c.log(tx, o.Progress); err != nil || c.run.Status != Running {
			return err
		}
		if o.Status == Diverged {
			if err := dropEvaluations(tx, c.run.ID); err != nil {
				return err
			}
		}
		var finished time.Time
		if o.Status != Interrupted {
			finished = now()
		}
		_, err := tx.Exec(`UPDATE runs SET status = ?, error = ?, outside = ?, finished = ? WHERE id = ?`,
			o.Status, o.Error, o.Outside, timeText{&finished}, c.run.ID)
		return err
	})
}

// end runs the claim's last transaction, which gives the run that status.
func (c *Claim) end(status Status, last func(*sql.Tx) error) error {
	c.store.claims.Delete(c)
	if err := c.write(func(tx *sql.Tx) error {
		if _, err := tx.Exec(`UPDATE runs SET lock = NULL, host = ? WHERE id = ?`, c.run.Host, c.run.ID); err != nil {
			return err
		}
		return last(tx)
	}); err != nil {
		_ = c.lock.Close() // its file stays, as a killed process's would
		return err
	}
	if status.IsResult() { // any other run may have its next claim already
		_ = os.Remove(c.store.CheckpointPath(c.run.Key)) // it only wastes space
	}
	return unlock(c.lock)
}

// Close leaves the run interrupted, unless it was reopened. After Finish it does
// nothing, so it can be deferred.
func (c *Claim) Close() error {
	if _, open := c.store.claims.LoadAndDelete(c); !open {
		return nil
	}
	return c.Finish(Outcome{Status: Interrupted})
}
