package store

import (
	"database/sql"
	"errors"

	"github.com/rmfbench/rmfbench/internal/fault"
)

const dataColumns = `key, name, title, hash, split_seed, manifold, ambient, coords, train, val, test, skipped, classes, notes, paper, split, format`

func (d *Data) fields() []any {
	return []any{&d.Key, &d.Name, &d.Title, &d.Hash, &d.SplitSeed, &d.Manifold, &d.Ambient, &d.Coords,
		&d.Train, &d.Val, &d.Test, &d.Skipped, jsonText{&d.Classes}, jsonText{&d.Notes}, &d.Paper, &d.Split, &d.Format}
}

// SaveData describes a split, and keeps its test points unless they are there already.
func (s *Store) SaveData(d Data, test Points) error {
	return s.write(func(tx *sql.Tx) error {
		// Written within the transaction, so that reap takes no live file for a left-over one.
		if _, err := s.TestPoints(d.Key); err != nil && len(test.Values) > 0 {
			if err := writePoints(s.testPath(d.Key), test); err != nil {
				return err
			}
		}
		return insert(tx, "data", dataColumns, d.fields())
	})
}

// Data returns the split with that key, or an error that wraps ErrNotFound.
func (s *Store) Data(key string) (d Data, err error) {
	err = s.read(func(tx *sql.Tx) error {
		return tx.QueryRow(`SELECT `+dataColumns+` FROM data WHERE key = ?`, key).Scan(d.fields()...)
	})
	if errors.Is(err, sql.ErrNoRows) {
		err = fault.Input("the data %s is %w %s", key, ErrNotFound, s.name)
	}
	return d, err
}

// References returns the floors and noise levels that a scorer found for a split, or nil.
func (s *Store) References(dataKey, scorer string) (references map[string]float64, err error) {
	var name string
	var value measured
	err = s.read(func(tx *sql.Tx) error {
		return each(tx, `SELECT name, value FROM data_metrics WHERE data = ? AND scorer = ?`, []any{dataKey, scorer}, []any{&name, &value}, func() {
			if references == nil {
				references = map[string]float64{}
			}
			references[name] = float64(value)
		})
	})
	return references, err
}

// SaveReferences adds to what References returns.
func (s *Store) SaveReferences(dataKey, scorer string, references map[string]float64) error {
	var values []any
	for name, value := range references {
		values = append(values, dataKey, scorer, name, value)
	}
	return s.putReferences(values)
}

// putReferences only fills a cache, so it upgrades no store.
func (s *Store) putReferences(values []any) error {
	return s.writeAsIs(func(tx *sql.Tx) error { return insert(tx, "data_metrics", "data, scorer, name, value", values) })
}
