package store

import (
	"cmp"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// A Removal is what Remove did, or would do.
type Removal struct {
	Runs   []Run // removed
	Live   []Run // matched, but a live process has them
	Shared []Run // matched by experiment, but another experiment plans them too
	Sweeps int   // removed
}

// Remove deletes the runs that match, with their evaluations, curves and files, and
// gives the space back. It refuses an empty filter and spares live runs. A filter on
// experiments also spares the runs that another experiment plans, and if it
// filters on nothing else, the experiments' sweeps go as well. If dry, nothing changes.
func (s *Store) Remove(f Filter, dry bool) (removal Removal, err error) {
	if f.IsEmpty() {
		return removal, fault.Input("name the runs to remove, by id or with a filter such as --status failed or --experiment NAME")
	}
	var sweeps []int64
	plan := func(tx *sql.Tx) (err error) {
		removal, sweeps, err = s.planRemoval(tx, f)
		return err
	}
	if dry {
		err = s.read(plan)
		return removal, err
	}
	if s.remote && s.readOnly == nil { // it may have been copied here in WAL mode
		if err := s.chooseJournal(); err != nil {
			return removal, s.explain(err)
		}
	}
	if err := s.write(func(tx *sql.Tx) error {
		if err := errors.Join(s.reap(tx), plan(tx)); err != nil {
			return err
		}
		return removeRows(tx, f, removal, sweeps)
	}); err != nil {
		return Removal{}, err
	}
	// Files go once their rows are gone for good, so that no result is left without its model.
	var stuck error
	err = s.write(func(tx *sql.Tx) (err error) {
		if stuck, err = s.removeFiles(tx); err != nil {
			return err
		}
		return each(tx, `PRAGMA incremental_vacuum`, nil, nil, func() {}) // each step frees a page
	})
	return removal, cmp.Or(err, stuck)
}

func (s *Store) planRemoval(tx *sql.Tx, f Filter) (removal Removal, sweeps []int64, err error) {
	runs, err := selectRuns(tx, f, s.alive, scope{})
	if err != nil {
		return removal, nil, err
	}
	var shared []int64
	if len(f.Experiments) > 0 {
		if shared, err = column[int64](tx, `SELECT DISTINCT r.id FROM runs r JOIN entries ON run_key = r.key JOIN sweeps s ON s.id = sweep
			WHERE s.experiment NOT`+among+` ORDER BY 1`, jsonText{f.Experiments}); err != nil {
			return removal, nil, err
		}
	}
	for _, r := range runs {
		if _, isShared := slices.BinarySearch(shared, r.ID); isShared {
			removal.Shared = append(removal.Shared, r)
		} else if r.claimed {
			removal.Live = append(removal.Live, r)
		} else {
			removal.Runs = append(removal.Runs, r)
		}
	}
	rest := f
	if rest.Experiments = nil; rest.IsEmpty() && len(removal.Live) == 0 {
		sweeps, err = column[int64](tx, `SELECT id FROM sweeps WHERE experiment`+among, jsonText{f.Experiments})
	}
	removal.Sweeps = len(sweeps)
	return removal, sweeps, err
}

func removeRows(tx *sql.Tx, f Filter, removal Removal, sweeps []int64) error {
	data, err := column[string](tx, `SELECT DISTINCT data FROM entries WHERE sweep`+among, jsonText{sweeps})
	if err != nil {
		return err
	}
	runs := make([]string, len(removal.Runs))
	for i, r := range removal.Runs {
		runs[i] = r.Key
	}
	exec := func(statement string, list any) {
		if err == nil {
			_, err = tx.Exec(statement, jsonText{list})
		}
	}
	exec(`INSERT INTO removed SELECT 'runs', value FROM json_each(?)`, runs)
	exec(`DELETE FROM runs WHERE key`+among, runs)
	if len(sweeps) == 0 {
		return err
	}
	const unused = ` IN (SELECT value FROM json_each(?) EXCEPT SELECT data FROM runs EXCEPT SELECT data FROM entries)`
	exec(`DELETE FROM sweeps WHERE id`+among, sweeps)
	exec(`UPDATE runs SET experiment = coalesce((SELECT s.experiment FROM entries JOIN sweeps s ON s.id = sweep
		WHERE run_key = runs.key ORDER BY updated DESC), experiment) WHERE experiment`+among, f.Experiments)
	exec(`INSERT INTO removed SELECT 'data', key FROM data WHERE key`+unused, data)
	exec(`DELETE FROM data WHERE key`+unused, data)
	exec(`DELETE FROM data_metrics WHERE data`+unused, data)
	if err == nil {
		_, err = tx.Exec(`DELETE FROM sources WHERE NOT EXISTS (SELECT 1 FROM data)`)
	}
	return err
}

// listInherited records the files that a new store finds in its folder. They belong to a
// store that had its name before, even where this one comes to have a run with the same key.
func (s *Store) listInherited() error {
	runs, runsErr := list(s.runFolders())
	data, err := list(s.dataFolder())
	if err = cmp.Or(runsErr, err); err != nil || len(runs)+len(data) == 0 {
		return err
	}
	return os.WriteFile(s.inheritedPath(), []byte(strings.Join(append(runs, data...), "\n")), 0o666)
}

// removeFiles deletes the files of the rows that were removed, unless they are inherited.
// A file that cannot be deleted is stuck, which must not keep the store from being used.
func (s *Store) removeFiles(tx *sql.Tx) (stuck, err error) {
	for table, path := range map[string]func(key string) string{"runs": s.RunFolder, "data": s.testPath} {
		keys, err := column[string](tx, `SELECT key FROM removed WHERE kind = ? AND key NOT IN (SELECT key FROM `+table+`)`, table)
		if err != nil {
			return stuck, err
		}
		if keys == nil {
			continue
		}
		names, err := os.ReadFile(s.inheritedPath())
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return stuck, err
		}
		inherited := slices.Sorted(strings.FieldsSeq(string(names)))
		for _, key := range keys {
			if _, kept := slices.BinarySearch(inherited, filepath.Base(path(key))); !kept {
				stuck = cmp.Or(stuck, os.RemoveAll(path(key)))
			}
		}
	}
	_, err = tx.Exec(`DELETE FROM removed WHERE true`) // without a condition, it would write even if there were no rows
	return stuck, err
}
