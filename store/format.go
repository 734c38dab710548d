package store

import (
	"database/sql"
	_ "embed" // for the schema
	"fmt"
	"os"
	"time"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// The marks in the file's header. Every later release must open every earlier
// version, which testdata/version-1.sql holds it to.
const (
	applicationID = 0x524d4642 // "RMFB"
	formatVersion = 1
)

//go:embed schema.sql
var schema string

// inspect checks that the file is a store that this release can use, or is still
// empty, and changes none of it. If thorough, it also looks for damage.
func (s *Store) inspect(thorough bool) (empty bool, err error) {
	const smallestDatabase = 512 // SQLite would take a one-byte file for an empty one
	info, err := os.Stat(s.path)
	switch {
	case os.IsPermission(err):
		return false, err
	case err != nil:
		return true, nil // whatever else keeps the file from existing shows when it is created
	case info.IsDir():
		return false, fault.Input("%s is a folder; name the store's file with --db, such as runs/bench.db", s.name)
	case !info.Mode().IsRegular(), info.Size() > 0 && info.Size() < smallestDatabase:
		return false, s.foreign()
	}
	// The last writable connection to close folds a left-over log into the file,
	// while a read-only one would leave a new log behind.
	db := sql.OpenDB(connector(func() string { return s.source("deferred", s.barred != nil || exists(s.path+"-wal")) }))
	defer db.Close()
	err = transact(db, func(tx *sql.Tx) error {
		if empty, err = s.identify(tx); err != nil || empty || !thorough {
			return err
		}
		return s.check(tx, info.Size())
	})
	return empty, err
}

func (s *Store) identify(tx *sql.Tx) (empty bool, err error) {
	var id, version, objects int
	err = tx.QueryRow(`SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&id, &version, &objects)
	switch {
	case err != nil:
		return false, err
	case id == 0 && version == 0 && objects == 0:
		return true, nil
	case id != applicationID:
		return false, s.foreign()
	case version > formatVersion:
		return false, fault.Input("the store %s has format %d, and this bench reads up to %d; install a newer one, or name another store with --db",
			s.name, version, formatVersion)
	}
	for _, table := range tableNames {
		if err := tx.QueryRow(`SELECT count(*) FROM sqlite_schema WHERE name = ?`, table).Scan(&objects); err != nil {
			return false, err
		} else if objects == 0 {
			return false, s.damaged("it has no table " + table)
		}
	}
	return false, nil
}

var tableNames = []string{"data", "data_metrics", "runs", "metrics", "sweeps", "entries", "curves"}

// check walks the file's pages. In a large store it leaves out the curves, which
// are nearly all of it; damage there shows when they are used.
func (s *Store) check(tx *sql.Tx, size int64) error {
	const large = 16 << 20
	for _, table := range tableNames {
		if table == "curves" && size > large {
			continue
		}
		var verdict string
		if err := tx.QueryRow(`PRAGMA quick_check(` + table + `)`).Scan(&verdict); err != nil {
			return err
		}
		if verdict != "ok" {
			return s.damaged("table " + table + " fails SQLite's check")
		}
	}
	return nil
}

// create writes the schema, unless another process gets there first.
func (s *Store) create() error {
	// Lets Remove hand free pages back. It must precede the first transaction.
	if err := patiently(patience, func() error {
		_, err := s.writer.Exec(`PRAGMA auto_vacuum = INCREMENTAL`)
		return err
	}); err != nil {
		return err
	}
	return s.write(func(tx *sql.Tx) error {
		if empty, err := s.identify(tx); err != nil || !empty {
			return err
		}
		_, err := tx.Exec(schema + fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d;", applicationID, formatVersion))
		return err
	})
}

// chooseJournal sets the journal mode. A write-ahead log is indexed in shared
// memory, which hosts cannot share.
func (s *Store) chooseJournal() error {
	set := func(mode string) func() error {
		return func() error { return s.writer.QueryRow(`PRAGMA journal_mode = ` + mode).Scan(new(string)) }
	}
	if !s.remote && !s.shard {
		return patiently(patience, set("wal"))
	}
	// Leaving WAL mode needs the file alone, so let go of it between tries.
	s.writer.SetMaxIdleConns(0)
	defer s.writer.SetMaxIdleConns(1)
	var wait time.Duration
	if s.remote {
		wait = 5 * time.Second
	}
	err := patiently(wait, set("delete"))
	if code, _ := dissect(err); code != codeBusy {
		return err
	} else if s.remote {
		return fault.Input("the store %s is on a network file system and must leave WAL mode; close the programs that have it open", s.name)
	}
	return nil // a shard joins the processes that are using a local store
}
