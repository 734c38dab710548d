package store

import (
	"database/sql"
	_ "embed" // for the views
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mattn/go-sqlite3"

	"github.com/rmfbench/rmfbench/internal/fault"
	"github.com/rmfbench/rmfbench/internal/metric"
)

// One set of views translates format 1. A reader looks through them and changes
// nothing, and an upgrade copies what they show.

//go:embed format1.sql
var format1 string

// ifOld puts first before f, for as long as the store is in format 1. Another
// process may upgrade it at any time.
func (s *Store) ifOld(first, f func(*sql.Tx) error) func(*sql.Tx) error {
	if !s.old {
		return f
	}
	return func(tx *sql.Tx) error {
		version, err := s.identify(tx)
		if version == 1 {
			err = first(tx)
		}
		if err != nil {
			return err
		}
		return f(tx)
	}
}

// overlay makes the views, which last until the transaction is rolled back.
func overlay(tx *sql.Tx) error {
	_, err := tx.Exec(format1)
	return err
}

// upgrade rebuilds the tables that differ. The runs and their curves stay in place.
func (s *Store) upgrade(tx *sql.Tx) error {
	locks, err := column[string](tx, `SELECT lock FROM runs WHERE lock IS NOT NULL`)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(locks, s.held) {
		return fault.Input("an older bench is still running in the store %s, and could not go on once this one had upgraded it; wait for it to end, or name another store with --db", s.name)
	}
	rebuilt := []string{"data", "evaluations", "scores", "sweeps", "entries", "sources"}
	forEach := func(statements string) (all string) {
		for _, table := range rebuilt {
			all += fmt.Sprintf(statements, table)
		}
		return all
	}
	if _, err := tx.Exec(format1 + forEach(`CREATE TEMP TABLE new_%[1]s AS SELECT * FROM temp.%[1]s;`) +
		`CREATE TEMP TABLE last_ids AS SELECT * FROM main.sqlite_sequence;` +
		forEach(`DROP VIEW temp.%[1]s;`) + forEach(`DROP TABLE IF EXISTS %[1]s;`) +
		`DROP VIEW IF EXISTS planned; DROP VIEW IF EXISTS results; DROP TABLE metrics;`); err != nil {
		return err
	}
	if err := writeSchema(tx); err != nil {
		return err
	}
	_, err = tx.Exec(forEach(`INSERT INTO %[1]s SELECT * FROM new_%[1]s; DROP TABLE new_%[1]s;`) +
		`DELETE FROM main.sqlite_sequence; INSERT INTO main.sqlite_sequence SELECT * FROM last_ids; DROP TABLE last_ids;`)
	return err
}

// addFunctions gives a connection those that the views call.
func addFunctions(c *sqlite3.SQLiteConn) error {
	known := map[string]string{} // runs share their metrics' names
	evaluationOf := func(name string) string {
		if known[name] == "" {
			known[name] = metric.Parse(name).Source()
		}
		return known[name]
	}
	return errors.Join(c.RegisterFunc("evaluation_of", evaluationOf, true), c.RegisterFunc("overrides_of", overridesOf, true))
}

// shellWord matches a word as format 1 quoted it: bare, or in single quotes with '"'"' for each of its own.
var shellWord = regexp.MustCompile(`'((?:[^']|'"'"')*)'|(\S+)`)

// overridesOf lists, as JSON, the values of a command's --set flags.
func overridesOf(command string) (string, error) {
	overrides := []string{}
	words := shellWord.FindAllStringSubmatch(command, -1)
	for i := 1; i < len(words); i++ {
		if words[i-1][0] == "--set" {
			overrides = append(overrides, strings.ReplaceAll(words[i][1], `'"'"'`, `'`)+words[i][2])
		}
	}
	text, err := json.Marshal(overrides)
	return string(text), err
}
