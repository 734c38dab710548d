package store

import (
	"database/sql"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/rmfbench/rmfbench/internal/fault"
)

// Runs returns the runs that match, oldest first. One whose process has died is
// Interrupted, whatever its row says.
func (s *Store) Runs(f Filter) ([]Run, error) { return s.runs(f, scope{}) }

// RunsWith is Runs with only these metrics and no Evaluations, which is quicker. Nil stands for everything.
func (s *Store) RunsWith(f Filter, metrics []string) ([]Run, error) {
	return s.runs(f, scope{only: metrics})
}

func (s *Store) runs(f Filter, in scope) (runs []Run, err error) {
	dead, err := s.deadBeforeReading()
	if err != nil {
		return nil, err
	}
	err = s.read(func(tx *sql.Tx) error {
		runs, err = selectRuns(tx, f, allBut(dead), in)
		return err
	})
	return runs, err
}

// Lookup returns, by key, those of the runs that have begun, each with its latest scorer's evaluations.
func (s *Store) Lookup(keys []string) (map[string]Run, error) { return s.lookup(keys, scope{}) }

// LookupAt is Lookup with the evaluations of that scorer, and their Jackknife.
func (s *Store) LookupAt(keys []string, scorer string) (map[string]Run, error) {
	return s.lookup(keys, scope{scorer: scorer, jackknife: true})
}

// SweepRuns is LookupAt for a sweep's runs and scorer, with only their training and
// the evaluations that its entries ask for.
func (s *Store) SweepRuns(w Sweep) (map[string]Run, error) {
	asked := map[string][]string{}
	for _, e := range w.Entries {
		asked[e.Run] = append(asked[e.Run], e.Evaluations...)
	}
	return s.lookup(slices.Collect(maps.Keys(asked)), scope{scorer: w.Scorer, asked: asked, jackknife: true})
}

func (s *Store) lookup(keys []string, in scope) (map[string]Run, error) {
	found := make(map[string]Run, len(keys))
	if len(keys) == 0 {
		return found, nil
	}
	runs, err := s.runs(Filter{Keys: keys}, in)
	for _, r := range runs {
		found[r.Key] = r
	}
	return found, err
}

// Find returns the run with that id, or the only one whose key starts so. A
// short number is always an id, lest a mistyped one match some key.
func (s *Store) Find(idOrKeyPrefix string) (Run, error) {
	const longestID = 7
	var ids []int64
	if id, err := strconv.ParseInt(idOrKeyPrefix, 10, 64); idOrKeyPrefix == "" || err == nil && len(idOrKeyPrefix) <= longestID {
		ids = []int64{id}
	} else if err := s.read(func(tx *sql.Tx) error {
		ids, err = column[int64](tx, `SELECT id FROM runs WHERE key = ?1
			OR substr(key, 1, length(?1)) = ?1 AND NOT EXISTS (SELECT 1 FROM runs WHERE key = ?1)`, idOrKeyPrefix)
		return err
	}); err != nil {
		return Run{}, err
	}
	if len(ids) > 1 {
		return Run{}, fault.Input("the keys of %d runs start with %q; give more of the key, or the run's id", len(ids), idOrKeyPrefix)
	}
	if len(ids) == 1 {
		if runs, err := s.Runs(Filter{IDs: ids}); err != nil {
			return Run{}, err
		} else if len(runs) == 1 {
			return runs[0], nil
		}
	}
	return Run{}, fault.Input("run %.100q is %w %s; bench runs lists the ids", idOrKeyPrefix, ErrNotFound, s.name)
}

// current returns a run as it stands within a transaction. Its ID is 0 if the store lacks it.
func (s *Store) current(tx *sql.Tx, key string) (Run, error) {
	runs, err := selectRuns(tx, Filter{Keys: []string{key}}, s.alive, scope{})
	if len(runs) == 0 {
		return Run{}, err
	}
	return runs[0], err
}

// Experiments returns the names of all that have a sweep or a run, sorted.
func (s *Store) Experiments() (names []string, err error) {
	err = s.read(func(tx *sql.Tx) error {
		names, err = column[string](tx, `SELECT experiment FROM sweeps UNION SELECT experiment FROM runs WHERE experiment != '' ORDER BY 1`)
		return err
	})
	return names, err
}

const runColumns = `experiment, method, dataset, seed, status, error, outside, steps, seconds, train_seconds,
	started, finished, data, code, scorer, git_commit, git_dirty, engine, isa, cpu, threads, host`

// fields points to what runColumns names, for reading and for writing.
func (r *Run) fields() []any {
	return []any{&r.Experiment, &r.Method, &r.Dataset, &r.Seed, (*string)(&r.Status), &r.Error, &r.Outside, &r.Steps, &r.Seconds, &r.TrainSeconds,
		timeText{&r.Started}, timeText{&r.Finished}, &r.Data, &r.Code, &r.Scorer, &r.Commit, &r.Dirty, &r.Engine, &r.ISA, &r.CPU, &r.Threads, &r.Host}
}

// putRun writes a run's own row, but for its lock, and sets its ID.
func putRun(tx *sql.Tx, r *Run) (err error) {
	if r.Settings == nil {
		r.Settings = map[string]any{}
	}
	r.ID, err = upsert(tx, "runs", r.Key, runColumns+", settings", append(r.fields(), jsonText{r.Settings}))
	return err
}

func selectRuns(tx *sql.Tx, f Filter, alive func(lock, host string) bool, in scope) ([]Run, error) {
	var (
		runs           []Run
		texts          []string
		r              Run
		settings, lock string
	)
	condition, args := f.where()
	err := each(tx, `SELECT `+runColumns+`, id, key, settings, coalesce(lock, '') FROM runs WHERE `+condition+` ORDER BY id`,
		args, append(r.fields(), &r.ID, &r.Key, &settings, &lock), func() {
			if r.claimed = lock != "" && alive(lock, r.Host); r.Status == Running && !r.claimed {
				r.Status = Interrupted
			}
			if len(f.Statuses) == 0 || slices.Contains(f.Statuses, r.Status) {
				runs, texts = append(runs, r), append(texts, settings)
			}
		})
	if err != nil || len(runs) == 0 {
		return nil, err
	}
	parsed := map[string]map[string]any{} // seeds share their settings
	for i, text := range texts {
		settings, ok := parsed[text]
		if !ok {
			if err := json.Unmarshal([]byte(text), &settings); err != nil {
				return nil, fault.Input("the settings of run %d are damaged: %w", runs[i].ID, err)
			}
			parsed[text] = settings
		}
		runs[i].Settings = maps.Clone(settings)
	}
	runs = slices.DeleteFunc(runs, func(r Run) bool { return !f.admits(r.Settings) })
	byID := make(map[int64]*Run, len(runs))
	for i := range runs {
		byID[runs[i].ID] = &runs[i]
	}
	if err := in.fill(tx, byID); err != nil {
		return nil, err
	}
	return runs, fillExperiments(tx, byID)
}

// fillExperiments reads the runs' Experiments, LatestIn and Trial.
func fillExperiments(tx *sql.Tx, byID map[int64]*Run) error {
	for _, r := range byID {
		if r.Experiment != "" {
			r.Experiments = []string{r.Experiment}
		}
	}
	var (
		id            int64
		name          string
		latest, trial bool
		reported      = map[int64]bool{}
	)
	args := []any{jsonText{slices.Collect(maps.Keys(byID))}}
	return each(tx, `SELECT r.id, s.experiment, max(`+isLatest+`), min(trial) FROM runs r JOIN entries ON run_key = r.key JOIN sweeps s ON s.id = sweep
		WHERE r.id`+among+` GROUP BY 1, 2 ORDER BY 1, 2`, args, []any{&id, &name, &latest, &trial}, func() {
		r := byID[id]
		reported[id] = reported[id] || !trial
		r.Trial = !reported[id]
		if name != r.Experiment {
			r.Experiments = append(r.Experiments, name)
		}
		if latest {
			r.LatestIn = append(r.LatestIn, name)
		}
	})
}
