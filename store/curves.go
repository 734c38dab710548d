package store

import "database/sql"

// Curves returns a run's curves of those names, or all of them if none is given.
func (s *Store) Curves(runID int64, names ...string) (curves Curves, err error) {
	err = s.readAsIs(func(tx *sql.Tx) error {
		curves, err = selectCurves(tx, runID, names)
		return err
	})
	return curves, err
}

func selectCurves(tx *sql.Tx, runID int64, names []string) (_ Curves, err error) {
	if len(names) == 0 {
		if names, err = column[string](tx, `SELECT DISTINCT name FROM curves WHERE run = ?`, runID); err != nil {
			return nil, err
		}
	}
	curves := Curves{}
	for _, name := range names {
		var (
			points []Point
			step   int64
			value  measured
		)
		if err := each(tx, `SELECT step, value FROM curves WHERE run = ? AND name = ? ORDER BY step`, []any{runID, name}, []any{&step, &value}, func() {
			points = append(points, Point{int(step), float64(value)})
		}); err != nil {
			return nil, err
		}
		if points != nil {
			curves[name] = points
		}
	}
	return curves, nil
}

func putCurves(tx *sql.Tx, runID int64, curves Curves) error {
	var values []any
	for name, points := range curves {
		run, curve := any(runID), any(name) // boxed once
		for _, p := range points {
			values = append(values, run, curve, int64(p.Step), p.Value)
		}
	}
	return insert(tx, "curves", "run, name, step, value", values)
}
