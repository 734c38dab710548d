package store

import (
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// A Store is safe for concurrent use, by goroutines and by processes.
type Store struct {
	name     string // as the user gave it, for messages
	path     string // absolute and without links, so that all processes agree on its folder of files
	host     string
	remote   bool // on a network file system
	shard    bool
	old      bool  // in format 1 when it was opened
	readOnly error // why nothing can be written, or nil

	readers, writer *sql.DB
	claims          sync.Map // *Claim: those that Close must release
}

// Open opens the store at path for writing, and creates or upgrades it if need be. It
// uses a write-ahead log unless the file is on a network file system. A file that
// is foreign, damaged, newer or unwritable is a fault.Input and stays as it was.
func Open(path string) (*Store, error) {
	return open(path, (*Store).prepare)
}

// OpenShard is Open for a store that one cluster task owns. It takes over the
// runs that the task left on another host, and uses no write-ahead log, unless
// the store is on a local disk and other processes are using one.
func OpenShard(path string) (*Store, error) {
	return open(path, func(s *Store) error {
		s.shard = true
		return s.prepare()
	})
}

// OpenExisting opens a store without creating or changing anything, so it works
// in a read-only folder and on a full disk. An older store keeps its format until
// something is written to it. If there is no store, the error wraps ErrMissing.
func OpenExisting(path string) (*Store, error) {
	return open(path, func(s *Store) error {
		empty, err := s.inspect(false)
		if isFull(err) { // no room for the index of a log, but results can still be read and rescued
			s.readOnly = err
			empty, err = s.inspect(false)
		}
		if err == nil && empty {
			return fault.Input("%w at %s; bench run makes one, or name another with --db", ErrMissing, s.name)
		}
		return err
	})
}

func open(path string, start func(*Store) error) (*Store, error) {
	if path == "" {
		return nil, fault.Input("the store's path is empty; name a file with --db")
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	s := &Store{name: path, path: resolve(absolute)}
	s.host, _ = os.Hostname() // only ever compared and shown, so it may be empty
	s.remote = onNetwork(nearest(s.path))
	if !writable(nearest(s.path)) || !writable(nearest(filepath.Dir(s.path))) {
		s.readOnly = s.unwritable(errReadOnly)
	}
	s.readers, s.writer = s.pool("deferred"), s.pool("immediate")
	s.writer.SetMaxOpenConns(1)
	if err := start(s); err != nil {
		_ = s.Close()
		if err = s.explain(err); !fault.IsInput(err) {
			err = fault.Input("%w", err)
		}
		return nil, err
	}
	return s, nil
}

// prepare makes the store ready for writing.
func (s *Store) prepare() error {
	empty, err := s.inspect(true)
	if err != nil {
		return err
	}
	if s.readOnly != nil {
		return s.readOnly
	}
	makeIgnored(filepath.Dir(s.path))
	for _, folder := range []string{s.lockFolder(), s.runFolders(), s.dataFolder()} {
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return s.unwritable(err)
		}
		if !writable(folder) {
			return s.unwritable(&fs.PathError{Op: "write", Path: folder, Err: fs.ErrPermission})
		}
	}
	if empty {
		if err := s.create(); err != nil {
			return err
		}
	}
	if err := s.chooseJournal(); err != nil {
		return err
	}
	return s.write(s.reap)
}

// makeIgnored creates a folder named runs, where the default store lies, and keeps it out
// of Git. One that exists or has another name may hold the user's own files.
func makeIgnored(folder string) {
	if filepath.Base(folder) == "runs" && os.MkdirAll(filepath.Dir(folder), 0o777) == nil && os.Mkdir(folder, 0o777) == nil {
		_ = os.WriteFile(filepath.Join(folder, ".gitignore"), []byte("*\n"), 0o666) // the store works without it
	}
}

// Path is the store's file as it was named to Open.
func (s *Store) Path() string { return s.name }

// Close ends all use of the store. Runs that are still claimed become interrupted.
func (s *Store) Close() error {
	var errs []error
	for claim := range s.claims.Range {
		errs = append(errs, claim.(*Claim).Close())
	}
	return errors.Join(append(errs, s.readers.Close(), s.writer.Close())...)
}

// nearest is path, or its closest ancestor that exists.
func nearest(path string) string {
	for !exists(path) && filepath.Dir(path) != path {
		path = filepath.Dir(path)
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// resolve follows a link to the store, even one whose target is yet to be made.
func resolve(path string) string {
	const mostLinks = 40
	for range mostLinks {
		if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
			path = filepath.Join(folder, filepath.Base(path))
		}
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		path = target
	}
	return path
}
