package store

import (
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	sweepColumns = `experiment, command, tables, figures, decided_by, updated, scorer, overrides`
	entryColumns = `run_key, method, dataset, seed, data, label, table_row, variant, teacher, trial, tuned, evaluations`
)

func (w *Sweep) fields() []any {
	return []any{&w.Experiment, &w.Command, jsonText{&w.Tables}, jsonText{&w.Figures}, &w.Select, timeText{&w.Updated}, &w.Scorer, jsonText{&w.Overrides}}
}

func (e *Entry) fields() []any {
	return []any{&e.Run, &e.Method, &e.Dataset, &e.Seed, &e.Data, &e.Label, &e.Row, &e.Variant, &e.Teacher, &e.Trial, &e.Tuned, jsonText{&e.Evaluations}}
}

// key leaves out what a run's key implies, the scorer, the labels and the order.
func (w *Sweep) key() string {
	lines := make([]string, len(w.Entries))
	for i, e := range w.Entries {
		lines[i] = fmt.Sprintf("%q %q %q %t %t %t %q", e.Run, e.Row, e.Variant, e.Teacher, e.Trial, e.Tuned, slices.Sorted(slices.Values(e.Evaluations)))
	}
	slices.Sort(lines)
	return digest(strconv.Quote(w.Experiment) + strings.Join(slices.Compact(lines), "\n"))
}

// SaveSweep stores a plan as the latest, in place of any with the same
// experiment and set of entries. It sets the sweep's Key, ID and Updated. Its
// experiment becomes the latest of its runs, and so does its scorer where it has scored them.
func (s *Store) SaveSweep(w *Sweep) error {
	w.Key = w.key()
	return s.write(func(tx *sql.Tx) error {
		var latest time.Time
		if err := tx.QueryRow(`SELECT max(updated) FROM sweeps`).Scan(timeText{&latest}); err != nil {
			return err
		}
		if w.Updated = now(); !w.Updated.After(latest) { // clocks are coarse, and differ between hosts
			w.Updated = latest.Add(time.Microsecond)
		}
		if err := putSweep(tx, w); err != nil {
			return err
		}
		_, err := tx.Exec(`UPDATE runs SET experiment = ?,
			scorer = coalesce((SELECT scorer FROM evaluations WHERE run = id AND scorer = nullif(?, '')), scorer)
			WHERE key IN (SELECT run_key FROM entries WHERE sweep = ?)`, w.Experiment, w.Scorer, w.ID)
		return err
	})
}

func putSweep(tx *sql.Tx, w *Sweep) (err error) {
	if w.ID, err = upsert(tx, "sweeps", w.Key, sweepColumns, w.fields()); err != nil {
		return err
	}
	if _, err := tx.Exec(`DELETE FROM entries WHERE sweep = ?`, w.ID); err != nil {
		return err
	}
	var values []any
	for i := range w.Entries {
		values = append(append(values, w.ID, i), w.Entries[i].fields()...)
	}
	return insert(tx, "entries", "sweep, position, "+entryColumns, values)
}

// Sweeps returns every sweep, the latest first.
func (s *Store) Sweeps() (sweeps []Sweep, err error) {
	err = s.read(func(tx *sql.Tx) error {
		var w Sweep
		place := map[int64]int{}
		if err := each(tx, `SELECT `+sweepColumns+`, id, key FROM sweeps ORDER BY updated DESC, id DESC`, nil, append(w.fields(), &w.ID, &w.Key), func() {
			place[w.ID] = len(sweeps)
			sweeps = append(sweeps, w)
			w = Sweep{} // or the next row's JSON would reuse its slices
		}); err != nil {
			return err
		}
		var e Entry
		var id int64
		return each(tx, `SELECT `+entryColumns+`, sweep FROM entries ORDER BY sweep, position`, nil, append(e.fields(), &id), func() {
			if i, ok := place[id]; ok {
				sweeps[i].Entries = append(sweeps[i].Entries, e)
			}
			e = Entry{}
		})
	})
	return sweeps, err
}
