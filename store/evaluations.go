package store

import (
	"cmp"
	"database/sql"
	"maps"
	"slices"
	"time"

	"github.com/rmfbench/rmfbench/internal/metric"
)

// An Evaluation is one measurement of a run's model, or the record of its training.
type Evaluation struct {
	Name    string // of a metric.Evaluation, or metric.Training
	Scorer  string // empty for metric.Training, which holds for every scorer
	Seconds float64
	Metrics map[string]float64
	// Jackknife holds, for some of the Metrics, the values with each group of test points left out in turn.
	Jackknife map[string][]float64

	finished time.Time
}

// Has reports whether all these evaluations of the run have ended.
func (r Run) Has(evaluations []string) bool {
	for _, name := range evaluations {
		if _, ended := r.Evaluations[name]; !ended {
			return false
		}
	}
	return true
}

// A scope says which evaluations a Run is read with, beside its training.
type scope struct {
	scorer    string              // empty for each run's latest
	asked     map[string][]string // by the run's key; none stands for all
	jackknife bool
	only      []string // if not nil, these metrics of the latest scorer are all that is read
}

// fill reads the runs' Evaluations, Metrics and Jackknife.
func (in scope) fill(tx *sql.Tx, byID map[int64]*Run) error {
	ids := slices.Sorted(maps.Keys(byID))
	for _, r := range byID {
		r.Scorer, r.Evaluations, r.Metrics = cmp.Or(in.scorer, r.Scorer), map[string]float64{}, map[string]float64{}
	}
	if in.only != nil {
		var id int64
		var name string
		var value measured
		return each(tx, `SELECT run, name, value FROM metrics WHERE run`+among+` AND name`+among, []any{jsonText{ids}, jsonText{in.only}},
			[]any{&id, &name, &value}, func() { byID[id].Metrics[name] = float64(value) })
	}
	evaluations, err := selectEvaluations(tx, ids, in.jackknife)
	for id, r := range byID {
		asked := in.asked[r.Key]
		for _, e := range evaluations[id] {
			if e.Name != metric.Training && (e.Scorer != r.Scorer || len(asked) > 0 && !slices.Contains(asked, e.Name)) {
				continue
			}
			r.Evaluations[e.Name] = e.Seconds
			maps.Copy(r.Metrics, e.Metrics)
			if r.Jackknife == nil {
				r.Jackknife = e.Jackknife
			} else {
				maps.Copy(r.Jackknife, e.Jackknife)
			}
		}
	}
	return err
}

// selectEvaluations returns those of every scorer, by the run's id.
func selectEvaluations(tx *sql.Tx, runIDs []int64, jackknife bool) (map[int64][]Evaluation, error) {
	var (
		byRun  = map[int64][]Evaluation{}
		id     int64
		e      Evaluation
		name   string
		value  measured
		groups []Float
	)
	if err := each(tx, `SELECT run, scorer, name, seconds, finished FROM evaluations WHERE run`+among+` ORDER BY 1, 2, 3`,
		[]any{jsonText{runIDs}}, []any{&id, &e.Scorer, &e.Name, &e.Seconds, timeText{&e.finished}}, func() {
			e.Metrics = map[string]float64{}
			byRun[id] = append(byRun[id], e)
		}); err != nil {
		return nil, err
	}
	return byRun, each(tx, `SELECT run, scorer, evaluation, name, value, iif(?, nullif(jackknife, '[]'), NULL) FROM scores WHERE run`+among,
		[]any{jackknife, jsonText{runIDs}}, []any{&id, &e.Scorer, &e.Name, &name, &value, jsonText{&groups}}, func() {
			i := slices.IndexFunc(byRun[id], e.sameAs)
			if i < 0 { // its row was deleted by hand
				return
			}
			of := &byRun[id][i]
			if of.Metrics[name] = float64(value); groups != nil {
				if of.Jackknife == nil {
					of.Jackknife = map[string][]float64{}
				}
				of.Jackknife[name], groups = convert[float64](groups), nil
			}
		})
}

// sameAs reports whether the two have one name and scorer.
func (e *Evaluation) sameAs(other Evaluation) bool {
	return e.Name == other.Name && e.Scorer == other.Scorer
}

// putEvaluation replaces any of that name and scorer, whose scores go with it.
func putEvaluation(tx *sql.Tx, runID int64, e Evaluation) error {
	if err := insert(tx, "evaluations", "run, scorer, name, seconds, finished", []any{runID, e.Scorer, e.Name, e.Seconds, timeText{&e.finished}}); err != nil {
		return err
	}
	var values []any
	for name, value := range e.Metrics {
		values = append(values, runID, e.Scorer, e.Name, name, value, jsonText{convert[Float](e.Jackknife[name])})
	}
	return insert(tx, "scores", "run, scorer, evaluation, name, value, jackknife", values)
}

func dropEvaluations(tx *sql.Tx, runID int64) error {
	_, err := tx.Exec(`DELETE FROM evaluations WHERE run = ?`, runID)
	return err
}
