package store

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// A Removal is what Remove did, or would do.
type Removal struct {
	Runs   []Run // removed
	Live   []Run // matched, but a live process has them
	Shared []Run // matched by experiment, but another experiment plans them too
	Sweeps int   // removed
}

// Remove deletes the runs that match, with their curves and files, and gives the
// space back. It refuses an empty filter and spares live runs. A filter on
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
	if s.remote && s.barred == nil { // it may have been copied here in WAL mode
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
	return removal, s.write(s.reclaim)
}

func (s *Store) planRemoval(tx *sql.Tx, f Filter) (removal Removal, sweeps []int64, err error) {
	runs, err := selectRuns(tx, f, s.alive)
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
		} else if r.Status == Running {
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
	if _, err := tx.Exec(`DELETE FROM runs WHERE id`+among, jsonText{idsOf(removal.Runs)}); err != nil || len(sweeps) == 0 {
		return err
	}
	data, err := column[string](tx, `SELECT DISTINCT data FROM entries WHERE sweep`+among, jsonText{sweeps})
	if err != nil {
		return err
	}
	const unused = ` IN (SELECT value FROM json_each(?) EXCEPT SELECT data FROM runs EXCEPT SELECT data FROM entries)`
	for _, step := range []struct {
		statement string
		list      any
	}{
		{`DELETE FROM sweeps WHERE id` + among, sweeps},
		{`UPDATE runs SET experiment = coalesce((SELECT s.experiment FROM entries JOIN sweeps s ON s.id = sweep
			WHERE run_key = runs.key ORDER BY updated DESC), experiment) WHERE experiment` + among, f.Experiments},
		{`DELETE FROM data WHERE key` + unused, data},
		{`DELETE FROM data_metrics WHERE data` + unused, data},
	} {
		if _, err := tx.Exec(step.statement, jsonText{step.list}); err != nil {
			return err
		}
	}
	return nil
}

// reclaim removes the files that no row refers to, and shrinks the database.
func (s *Store) reclaim(tx *sql.Tx) error {
	for _, kind := range []struct {
		table, folder string
		path          func(key string) string
	}{{"runs", s.runFolders(), s.RunFolder}, {"data", s.dataFolder(), s.testPath}} {
		keys, err := column[string](tx, `SELECT key FROM `+kind.table)
		if err != nil {
			return err
		}
		wanted := make(map[string]bool, len(keys))
		for _, key := range keys {
			wanted[kind.path(key)] = true
		}
		names, err := list(kind.folder)
		if err != nil {
			return err
		}
		for _, name := range names {
			if path := filepath.Join(kind.folder, name); !wanted[path] {
				if err := os.RemoveAll(path); err != nil {
					return err
				}
			}
		}
	}
	return each(tx, `PRAGMA incremental_vacuum`, nil, nil, func() {}) // each step frees a page
}

func idsOf(runs []Run) []int64 {
	ids := make([]int64, len(runs))
	for i, r := range runs {
		ids[i] = r.ID
	}
	return ids
}
