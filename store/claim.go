package store

import (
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
	Metrics map[string]float64
	Outside bool
}

// A Claim is the sole right to work on a run. It lasts until Finish or Close, or
// until the store is closed or the process dies.
type Claim struct {
	store *Store
	run   Run
	lock  *flock.Flock
}

// Claim begins a run, or takes up one that was interrupted or failed. The error
// wraps ErrBusy if a live process has the run, this one included, and is
// ErrFinished if it has a result.
func (s *Store) Claim(identity Identity, provenance Provenance, experiment string) (*Claim, error) {
	c := &Claim{store: s}
	err := s.write(func(tx *sql.Tx) error {
		earlier, found, err := s.current(tx, identity.Key)
		switch {
		case err != nil:
			return err
		case earlier.Status.IsResult():
			return ErrFinished
		case earlier.Status == Running:
			return busy(earlier)
		case !found:
			earlier.Started = now()
			_ = os.Remove(s.CheckpointPath(identity.Key)) // of a run whose curves are gone
		}
		c.run = earlier
		c.run.Identity, c.run.Provenance, c.run.Experiment = identity, provenance, experiment
		c.run.Status, c.run.Error, c.run.Finished, c.run.Host = Running, "", time.Time{}, s.host
		if err := putRun(tx, &c.run); err != nil {
			return err
		}
		if c.lock, err = s.lock(c.run.ID); err != nil {
			return err
		}
		s.tidy(identity.Key, Running)
		_, err = tx.Exec(`UPDATE runs SET lock = ? WHERE id = ?`, c.lockName(), c.run.ID)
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

func busy(r Run) error { return fmt.Errorf("run %d is %w on %s", r.ID, ErrBusy, r.Host) }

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

// Rewind takes the run back to a checkpoint: it drops the curves' points after that step.
func (c *Claim) Rewind(step int) error {
	return c.write(func(tx *sql.Tx) error {
		if _, err := tx.Exec(`DELETE FROM curves WHERE run = ? AND step > ?`, c.run.ID, step); err != nil {
			return err
		}
		_, err := tx.Exec(`UPDATE runs SET steps = max(0, ?) WHERE id = ?`, step, c.run.ID)
		return err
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

// SaveSamples keeps points for figures. Call it before Finish.
func (c *Claim) SaveSamples(p Points) error {
	return c.store.explain(writePoints(c.store.samplesPath(c.run.Key), p))
}

// Finish stores the outcome in one transaction and ends the claim, even if it
// fails: the run then reads as interrupted. A result removes the run's checkpoint.
func (c *Claim) Finish(o Outcome) error {
	return c.end(o.Status, func(tx *sql.Tx) error {
		if o.Status == Running {
			return errors.New("a run cannot finish as running")
		}
		var finished time.Time
		if o.Status != Interrupted {
			finished = now()
		}
		if err := c.log(tx, o.Progress); err != nil {
			return err
		}
		if err := putMetrics(tx, c.run.ID, o.Metrics); err != nil {
			return err
		}
		_, err := tx.Exec(`UPDATE runs SET status = ?, error = ?, outside = ?, finished = ?, lock = NULL WHERE id = ?`,
			o.Status, o.Error, o.Outside, timeText{&finished}, c.run.ID)
		return err
	})
}

// end runs the claim's last transaction, which gives the run that status.
func (c *Claim) end(status Status, last func(*sql.Tx) error) error {
	c.store.claims.Delete(c)
	if err := c.write(last); err != nil {
		_ = c.lock.Close() // its file stays, as a killed process's would
		return err
	}
	if status.IsResult() { // any other run may have its next claim already
		c.store.tidy(c.run.Key, status)
	}
	return unlock(c.lock)
}

// Close leaves the run interrupted. After Finish it does nothing, so it can be deferred.
func (c *Claim) Close() error {
	if _, open := c.store.claims.LoadAndDelete(c); !open {
		return nil
	}
	return c.Finish(Outcome{Status: Interrupted})
}
