package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/mattn/go-sqlite3"
)

// patience is how long to wait for other processes' transactions. Ours take milliseconds.
const patience = 5 * time.Minute

// A connector asks for the data source anew for each connection.
type connector func() string

func (c connector) Connect(context.Context) (driver.Conn, error) { return c.Driver().Open(c()) }

func (connector) Driver() driver.Driver { return &sqlite3.SQLiteDriver{ConnectHook: addFunctions} }

// pool returns connections whose transactions begin in that way.
func (s *Store) pool(begin string) *sql.DB {
	db := sql.OpenDB(connector(func() string { return s.source(begin, s.readOnly != nil) }))
	if s.readOnly != nil {
		db.SetMaxIdleConns(0) // an immutable connection would never see the owner's next write
	}
	return db
}

func (s *Store) source(begin string, onlyRead bool) string {
	query := url.Values{
		"_txlock":       {begin},
		"_busy_timeout": {strconv.FormatInt(patience.Milliseconds(), 10)},
		"_foreign_keys": {"on"},
		"_synchronous":  {"full"}, // a checkpoint on disk must not outlive the curves before it
	}
	if onlyRead {
		query.Set("mode", "ro")
	}
	// Reading in WAL mode needs a log and its index beside the file. If nothing is
	// in a log, nobody is writing, and the file is complete.
	if s.readOnly != nil && isEmpty(s.path+"-wal") && isEmpty(s.path+"-journal") {
		query.Set("immutable", "1")
	}
	path := "/" + strings.TrimPrefix(filepath.ToSlash(s.path), "/") // a drive letter needs the slash too
	return (&url.URL{Scheme: "file", Path: path, RawQuery: query.Encode()}).String()
}

func isEmpty(path string) bool {
	info, err := os.Stat(path)
	return err != nil || info.Size() == 0
}

// read runs f on one snapshot of the store, which it sees in the present format.
func (s *Store) read(f func(*sql.Tx) error) error { return s.readAsIs(s.ifOld(overlay, f)) }

// readAsIs is quicker on an older store, for the tables that every format shares.
func (s *Store) readAsIs(f func(*sql.Tx) error) error {
	return s.explain(transact(s.readers, (*sql.Tx).Rollback, f))
}

// write runs f as the store's only writer, and commits unless it fails. An older
// store is upgraded in the same transaction.
func (s *Store) write(f func(*sql.Tx) error) error { return s.writeAsIs(s.ifOld(s.upgrade, f)) }

func (s *Store) writeAsIs(f func(*sql.Tx) error) error {
	if s.readOnly != nil {
		return s.explain(s.readOnly)
	}
	return s.explain(transact(s.writer, (*sql.Tx).Commit, f))
}

func transact(db *sql.DB, end, f func(*sql.Tx) error) error {
	var tx *sql.Tx
	if err := patiently(patience, func() (err error) {
		tx, err = db.Begin()
		return err
	}); err != nil {
		return err
	}
	if err := f(tx); err != nil {
		_ = tx.Rollback() // SQLite has often done so already
		return err
	}
	return end(tx)
}

// patiently repeats f while the file is busy. SQLite does not wait by itself
// where that could deadlock, as when two processes change the journal mode.
func patiently(wait time.Duration, f func() error) error {
	deadline := time.Now().Add(wait)
	for {
		err := f()
		if code, _ := resultCode(err); code != codeBusy || !time.Now().Before(deadline) {
			return err
		}
		time.Sleep(time.Millisecond + rand.N(20*time.Millisecond))
	}
}

// each scans every row of a query into fields, and calls visit after each.
func each(tx *sql.Tx, query string, args, fields []any, visit func()) error {
	rows, err := tx.Query(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		visit()
	}
	return rows.Err()
}

// column returns the values of a query that has one column.
func column[T any](tx *sql.Tx, query string, args ...any) (values []T, err error) {
	var value T
	err = each(tx, query, args, []any{&value}, func() { values = append(values, value) })
	return values, err
}

// insert writes rows, given one after another in values, to a table's columns
// and replaces any with the same key. Rows go in batches, since each statement
// costs several calls into C.
func insert(tx *sql.Tx, table, columns string, values []any) error {
	const batch = 128
	width := strings.Count(columns, ",") + 1
	var statement *sql.Stmt
	for prepared := 0; len(values) > 0; values = values[prepared:] {
		if n := min(len(values), batch*width); n != prepared {
			rows := strings.Repeat(",("+marks(width)+")", n/width)[1:]
			var err error // the transaction closes its statements
			if statement, err = tx.Prepare(`INSERT OR REPLACE INTO ` + table + ` (` + columns + `) VALUES ` + rows); err != nil {
				return err
			}
			prepared = n
		}
		if _, err := statement.Exec(values[:prepared]...); err != nil {
			return err
		}
	}
	return nil
}

// upsert writes one row of a table that has an id and a unique key. The row keeps
// the id that the key had, and with it the rows that refer to it.
func upsert(tx *sql.Tx, table, key, columns string, values []any) (id int64, err error) {
	args := append(values[:len(values):len(values)], key)
	err = tx.QueryRow(`UPDATE `+table+` SET (`+columns+`) = (`+marks(len(values))+`) WHERE key = ? RETURNING id`, args...).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		err = tx.QueryRow(`INSERT INTO `+table+` (`+columns+`, key) VALUES (`+marks(len(args))+`) RETURNING id`, args...).Scan(&id)
	}
	return id, err
}

func marks(n int) string { return strings.Repeat(",?", n)[1:] }

// among ends a condition on membership of a list, which is passed as jsonText.
const among = ` IN (SELECT value FROM json_each(?))`
