package store

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gofrs/flock"
)

// Each claim on a run holds a lock on a file of its own, named in the run's
// row, which the kernel releases however the process ends. The file is created
// and locked inside the transaction that names it and is never used again, so a
// reader that tests the lock cannot get in the way of a claim.

// lock creates and locks a new file for an attempt at a run.
func (s *Store) lock(runID int64) (*flock.Flock, error) {
	if err := os.MkdirAll(s.lockFolder(), 0o777); err != nil {
		return nil, err
	}
	path := filepath.Join(s.lockFolder(), fmt.Sprintf("%d-%s", runID, strings.ToLower(rand.Text())))
	lock := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	if err := lock.Lock(); err != nil {
		return nil, fmt.Errorf("cannot lock %s (%w); keep the store on a file system that has locks", path, err)
	}
	return lock, nil
}

func unlock(lock *flock.Flock) error {
	err := lock.Close()
	_ = os.Remove(lock.Path()) // or else reap will
	return err
}

// held reports whether a process holds the lock of that name. In doubt, one does.
func (s *Store) held(name string) bool {
	probe := flock.New(filepath.Join(s.lockFolder(), fileName(name)), flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, err := probe.TryRLock()
	return !free && !errors.Is(err, fs.ErrNotExist)
}

// alive reports whether the attempt with that lock may still be at work. Many
// network file systems keep locks on each host, so there a lock that seems free
// says nothing of another host's process.
func (s *Store) alive(lock, host string) bool {
	return s.remote && !s.shard && host != s.host || s.held(lock)
}

// deadLocks returns the locks of the runs that are stored as claimed but whose process is gone.
func (s *Store) deadLocks(tx *sql.Tx) (dead []string, err error) {
	var lock, host string
	err = each(tx, `SELECT lock, host FROM runs WHERE lock IS NOT NULL`, nil, []any{&lock, &host}, func() {
		if !s.alive(lock, host) {
			dead = append(dead, lock)
		}
	})
	return dead, err
}

// deadBeforeReading is deadLocks for a reader, who must call it before taking a
// snapshot: a run that finished after the snapshot would seem to have died.
func (s *Store) deadBeforeReading() (dead []string, err error) {
	err = s.readAsIs(func(tx *sql.Tx) error {
		dead, err = s.deadLocks(tx)
		return err
	})
	return dead, err
}

// allBut is alive for a reader who knows the dead locks.
func allBut(dead []string) func(lock, host string) bool {
	return func(lock, _ string) bool { return !slices.Contains(dead, lock) }
}

const interrupt = `UPDATE runs SET status = iif(status = 'running', 'interrupted', status), lock = NULL WHERE `

// reap marks the runs of dead processes as interrupted and removes what those
// processes left half done. It needs a write transaction.
func (s *Store) reap(tx *sql.Tx) error {
	dead, err := s.deadLocks(tx)
	if err != nil {
		return err
	}
	if _, err := tx.Exec(interrupt+`lock`+among, jsonText{dead}); err != nil {
		return err
	}
	removePartials(s.dataFolder())
	names, err := list(s.lockFolder())
	if err != nil {
		return err
	}
	for _, name := range names {
		prefix, _, _ := strings.Cut(name, "-")
		id, _ := strconv.ParseInt(prefix, 10, 64)
		var key, lock string
		var status Status
		err := tx.QueryRow(`SELECT key, status, coalesce(lock, '') FROM runs WHERE id = ?`, id).Scan(&key, &status, &lock)
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		if name == lock || s.held(name) {
			continue
		}
		if err == nil && lock == "" {
			s.tidy(key, status)
		}
		_ = os.Remove(filepath.Join(s.lockFolder(), name)) // it only wastes an inode
	}
	_, err = s.removeFiles(tx)
	return err
}

// tidy removes the files that a run of that status has no use for.
func (s *Store) tidy(runKey string, status Status) {
	removePartials(s.RunFolder(runKey))
	if status.IsResult() {
		_ = os.Remove(s.CheckpointPath(runKey)) // it only wastes space
	}
}

// Release marks as interrupted the runs that a host left running, and counts
// them. It is for a store on a network file system, where only the user can tell
// that another host's process is gone. Runs whose lock is visibly held stay.
func (s *Store) Release(host string) (released int, err error) {
	err = s.write(func(tx *sql.Tx) error {
		locks, err := column[string](tx, `SELECT lock FROM runs WHERE lock IS NOT NULL AND host = ?`, host)
		if err != nil {
			return err
		}
		for _, lock := range locks {
			if s.held(lock) {
				continue
			}
			if _, err := tx.Exec(interrupt+`lock = ?`, lock); err != nil {
				return err
			}
			released++
		}
		return s.reap(tx)
	})
	return released, err
}
