package store

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"github.com/rmfbench/rmfbench/internal/fault"
)

var (
	// ErrMissing is wrapped by the error of OpenExisting when there is no store.
	ErrMissing = errors.New("there is no store")
	// ErrNotFound is wrapped by the errors about a run or data that the store lacks.
	ErrNotFound = errors.New("not in the store")
	// ErrBusy is wrapped by the errors about a run that a live process has claimed.
	ErrBusy = errors.New("still running")
	// ErrFinished is the error of Claim for a run that is done or diverged.
	ErrFinished = errors.New("the run has a result already")
)

var errReadOnly = errors.New("it or its folder is read-only")

// SQLite's result codes.
const (
	codeBusy     = 5
	codeReadOnly = 8
	codeCorrupt  = 11
	codeFull     = 13
	codeCantOpen = 14
	codeNotADB   = 26
)

func isFull(err error) bool {
	code, cause := resultCode(err)
	return code == codeFull || errors.Is(cause, syscall.ENOSPC) || errors.Is(cause, syscall.EDQUOT) || errors.Is(cause, syscall.EFBIG)
}

// explain turns the errors of SQLite and the file system into advice.
func (s *Store) explain(err error) error {
	code, cause := resultCode(err)
	switch {
	case err == nil, fault.IsInput(err):
		return err
	case isFull(err):
		return fmt.Errorf("the disk or quota that holds the store %s is full; free some space and run the command again: what was stored before is safe", s.name)
	case code == codeNotADB:
		return s.foreign()
	case code == codeCorrupt:
		return s.damaged(err.Error())
	case code == codeReadOnly:
		return s.unwritable(errReadOnly)
	case code == codeCantOpen, errors.Is(err, fs.ErrPermission):
		return fault.Input("cannot open the store %s (%v); check its permissions, or name another with --db", s.name, cause)
	case code == codeBusy:
		return fmt.Errorf("another program has held a transaction on the store %s for %v; end it and run the command again", s.name, patience)
	case code != 0:
		return fmt.Errorf("the store %s: %v", s.name, err) //nolint:errorlint // explained once
	}
	return err
}

func (s *Store) foreign() error {
	return fault.Input("%s is not a store of bench, or its header is damaged; it was left as it is, so name another file with --db", s.name)
}

func (s *Store) damaged(how string) error {
	return fault.Input("the store %s is damaged (%s); restore it from a backup, or name another with --db", s.name, how)
}

func (s *Store) unwritable(why error) error {
	return fault.Input("cannot write the store %s (%v); name another with --db", s.name, why)
}
