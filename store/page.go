package store

import (
	"database/sql"
	"slices"
)

// An Order sorts runs by "id", "experiment", "method", "dataset", "seed",
// "status", "steps" or "seconds", or else by the metric of that name. Runs that
// lack the metric come last in either direction, and ties go by id.
type Order struct {
	By         string
	Descending bool
}

// Page returns up to limit of the runs that match, from offset on, and how many
// match in all. It reads only that page's settings and metrics, so it ignores f.Settings.
func (s *Store) Page(f Filter, order Order, offset, limit int) (runs []Run, total int, err error) {
	dead, err := s.deadBeforeReading()
	if err != nil {
		return nil, 0, err
	}
	condition, args := f.where()
	from := ` FROM (SELECT *, iif(status = 'running' AND lock` + among + `, 'interrupted', status) AS state FROM runs) runs WHERE ` + condition
	args = append([]any{jsonText{dead}}, args...)
	if len(f.Statuses) > 0 {
		from, args = from+` AND state`+among, append(args, jsonText{f.Statuses})
	}
	by, byArgs := order.clause()
	err = s.read(func(tx *sql.Tx) error {
		if err := tx.QueryRow(`SELECT count(*)`+from, args...).Scan(&total); err != nil {
			return err
		}
		ids, err := column[int64](tx, `SELECT id`+from+by+` LIMIT ? OFFSET ?`, slices.Concat(args, byArgs, []any{limit, offset})...)
		if err != nil || len(ids) == 0 {
			return err
		}
		runs, err = selectRuns(tx, Filter{IDs: ids}, allBut(dead), scope{})
		slices.SortFunc(runs, func(a, b Run) int { return slices.Index(ids, a.ID) - slices.Index(ids, b.ID) })
		return err
	})
	return runs, total, err
}

func (o Order) clause() (clause string, args []any) {
	switch o.By {
	case "id", "experiment", "method", "dataset", "seed", "steps", "seconds":
		clause = o.By
	case "status":
		clause = "state"
	default:
		clause, args = `(SELECT value FROM scores WHERE run = runs.id AND scorer IN ('', runs.scorer) AND name = ?)`, []any{o.By}
	}
	if o.Descending {
		clause += ` DESC`
	}
	return ` ORDER BY ` + clause + ` NULLS LAST, id`, args
}

// MethodsAndDatasets returns the names of those that have a run, sorted.
func (s *Store) MethodsAndDatasets() (methods, datasets []string, err error) {
	err = s.read(func(tx *sql.Tx) error {
		if methods, err = column[string](tx, `SELECT DISTINCT method FROM runs`); err == nil {
			datasets, err = column[string](tx, `SELECT DISTINCT dataset FROM runs`)
		}
		return err
	})
	slices.Sort(methods)
	slices.Sort(datasets)
	return methods, datasets, err
}
