//go:build cgo

package store

import (
	"errors"

	"github.com/mattn/go-sqlite3"
)

// resultCode returns SQLite's result code, or 0 if err is not from SQLite, and the
// operating system's error behind it, or else err itself.
func resultCode(err error) (code int, cause error) {
	failure, _ := errors.AsType[sqlite3.Error](err)
	if failure.SystemErrno != 0 {
		return int(failure.Code), failure.SystemErrno
	}
	return int(failure.Code), err
}
