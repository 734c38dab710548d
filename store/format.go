package store

import (
	"cmp"
	"database/sql"
	_ "embed" // for the schema
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// The marks in the file's header. Every later release must open every earlier
// version, which the frozen stores in testdata hold it to.
const (
	applicationID = 0x524d4642 // "RMFB"
	formatVersion = 2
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
	db := sql.OpenDB(connector(func() string { return s.source("deferred", s.readOnly != nil || exists(s.path+"-wal")) }))
	defer db.Close()
	err = transact(db, (*sql.Tx).Rollback, func(tx *sql.Tx) error {
		version, err := s.identify(tx)
		if empty, s.old = version == 0, version == 1; err != nil || !thorough {
			return err
		}
		return s.check(tx, tables[version], info.Size())
	})
	return empty, err
}

// tables lists those of each format version.
var tables = map[int][]string{
	1: {"data", "data_metrics", "runs", "metrics", "sweeps", "entries", "curves"},
	2: {"data", "data_metrics", "runs", "evaluations", "scores", "sweeps", "entries", "sources", "removed", "curves"},
}

// identify returns the store's format version, or 0 if the file is still empty.
func (s *Store) identify(tx *sql.Tx) (version int, err error) {
	var id int
	var objects []string
	err = tx.QueryRow(`SELECT application_id, user_version, (SELECT json_group_array(name) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&id, &version, jsonText{&objects})
	switch {
	case err != nil, id == 0 && version == 0 && objects == nil:
		return 0, err
	case id != applicationID, version < 1:
		return 0, s.foreign()
	case version > formatVersion:
		return 0, fault.Input("the store %s has format %d, and this bench reads up to %d; install a newer one, or name another store with --db",
			s.name, version, formatVersion)
	}
	for _, table := range tables[version] {
		if !slices.Contains(objects, table) {
			return 0, s.damaged("it has no table " + table)
		}
	}
	return version, nil
}

// check walks the file's pages. In a large store it leaves out the curves, which
// are nearly all of it; damage there shows when they are used.
func (s *Store) check(tx *sql.Tx, tables []string, size int64) error {
	const large = 16 << 20
	for _, table := range tables {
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
		version, err := s.identify(tx)
		if s.old = version == 1; err != nil || version > 0 {
			return err
		}
		return cmp.Or(s.listInherited(), writeSchema(tx))
	})
}

func writeSchema(tx *sql.Tx) error {
	_, err := tx.Exec(schema + fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d;", applicationID, formatVersion))
	return err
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
	if code, _ := resultCode(err); code != codeBusy {
		return err
	} else if s.remote {
		return fault.Input("the store %s is on a network file system and must leave WAL mode; close the programs that have it open", s.name)
	}
	return nil // a shard joins the processes that are using a local store
}
