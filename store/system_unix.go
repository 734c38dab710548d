//go:build unix

package store

import "golang.org/x/sys/unix"

// writable must not open the file: closing it would drop SQLite's POSIX locks.
func writable(path string) bool { return unix.Access(path, unix.W_OK) == nil }
