-- Times are UTC, in ISO 8601. Lists and settings are JSON. A NULL value is NaN.
-- An upgrade runs this file too, over the tables that it has kept.

CREATE TABLE IF NOT EXISTS data ( -- one split of one dataset
  key        TEXT PRIMARY KEY, -- hashes the name and the points of each part
  name       TEXT NOT NULL,
  title      TEXT NOT NULL,
  hash       TEXT NOT NULL,    -- of the points
  split_seed INTEGER NOT NULL,
  manifold   TEXT NOT NULL,
  ambient    INTEGER NOT NULL, -- coordinates of a point
  coords     TEXT NOT NULL,
  train      INTEGER NOT NULL, -- numbers of points
  val        INTEGER NOT NULL,
  test       INTEGER NOT NULL,
  skipped    INTEGER NOT NULL,
  classes    TEXT NOT NULL,
  notes      TEXT NOT NULL,
  paper      INTEGER NOT NULL, -- 1 for one of the paper's datasets
  split      TEXT NOT NULL,    -- how the points were dealt; empty for the paper's split
  format     TEXT NOT NULL     -- turns points back into the user's columns and units
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS data_metrics ( -- the floors and noise levels of a split
  data   TEXT NOT NULL, -- data.key
  scorer TEXT NOT NULL,
  name   TEXT NOT NULL,
  value  REAL,
  PRIMARY KEY (data, scorer, name)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS runs ( -- one model, from the moment that its training begins
  id            INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused; differs between stores
  key           TEXT NOT NULL UNIQUE, -- hashes all that decides its model
  experiment    TEXT NOT NULL,        -- the one that last planned it
  method        TEXT NOT NULL,
  dataset       TEXT NOT NULL,
  seed          INTEGER NOT NULL,
  status        TEXT NOT NULL CHECK (status IN ('done', 'running', 'interrupted', 'diverged', 'failed')),
  error         TEXT NOT NULL,
  outside       INTEGER NOT NULL,     -- 1 for samples that were made elsewhere
  steps         INTEGER NOT NULL,
  seconds       REAL NOT NULL,        -- of work, over all attempts
  train_seconds REAL NOT NULL,
  started       TEXT,
  finished      TEXT,
  data          TEXT NOT NULL,        -- data.key
  settings      TEXT NOT NULL,
  code          TEXT NOT NULL,        -- identifies the code that trains
  scorer        TEXT NOT NULL,        -- the latest to score it
  git_commit    TEXT NOT NULL,
  git_dirty     INTEGER NOT NULL,
  engine        TEXT NOT NULL,
  isa           TEXT NOT NULL,
  cpu           TEXT NOT NULL,
  threads       INTEGER NOT NULL,
  host          TEXT NOT NULL,
  lock          TEXT                  -- while a process has the run, the file that it holds locked
);
CREATE INDEX IF NOT EXISTS runs_outside ON runs (id) WHERE outside;
CREATE INDEX IF NOT EXISTS runs_by_lock ON runs (lock, host) WHERE lock IS NOT NULL;

CREATE TABLE IF NOT EXISTS evaluations ( -- a run's training, and each measurement of its model
  run      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  scorer   TEXT NOT NULL, -- empty for 'training'
  name     TEXT NOT NULL, -- such as 'test', 'val_nfe4' or 'test_nll'
  seconds  REAL NOT NULL,
  finished TEXT,
  PRIMARY KEY (run, scorer, name)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS scores ( -- the metrics that an evaluation gave
  run        INTEGER NOT NULL,
  scorer     TEXT NOT NULL,
  evaluation TEXT NOT NULL,
  name       TEXT NOT NULL,
  value      REAL,
  jackknife  TEXT NOT NULL, -- the values with each group of test points left out in turn
  PRIMARY KEY (run, scorer, evaluation, name),
  FOREIGN KEY (run, scorer, evaluation) REFERENCES evaluations ON DELETE CASCADE
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS curves (
  run   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  name  TEXT NOT NULL,
  step  INTEGER NOT NULL,
  value REAL,
  PRIMARY KEY (run, name, step)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS sweeps ( -- one plan of an experiment
  id         INTEGER PRIMARY KEY AUTOINCREMENT,
  key        TEXT NOT NULL UNIQUE, -- hashes the experiment's name and the set of entries
  experiment TEXT NOT NULL,
  command    TEXT NOT NULL,        -- runs what is missing
  tables     TEXT NOT NULL,
  figures    TEXT NOT NULL,
  decided_by TEXT NOT NULL,        -- the metric whose validation score decides a grid; empty for the leading one
  updated    TEXT NOT NULL,
  scorer     TEXT NOT NULL,
  overrides  TEXT NOT NULL         -- the KEY=VALUE of each --set
);

CREATE TABLE IF NOT EXISTS entries ( -- the runs that a sweep plans, begun or not
  sweep     INTEGER NOT NULL REFERENCES sweeps ON DELETE CASCADE,
  position  INTEGER NOT NULL,
  run_key   TEXT NOT NULL,    -- runs.key
  method    TEXT NOT NULL,
  dataset   TEXT NOT NULL,
  seed      INTEGER NOT NULL,
  data      TEXT NOT NULL,    -- data.key
  label     TEXT NOT NULL,    -- the method's name in tables
  table_row TEXT NOT NULL,    -- settings that get a row of their own
  variant   TEXT NOT NULL,    -- settings that are decided on validation
  teacher   INTEGER NOT NULL, -- 1 if trained only for other runs to start from
  trial     INTEGER NOT NULL, -- 1 for a tuning run
  tuned     INTEGER NOT NULL, -- 1 if it is run only when the trial of its variant wins
  evaluations TEXT NOT NULL,  -- what the sweep asks of the run
  PRIMARY KEY (sweep, position)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS entries_by_run ON entries (run_key);

CREATE TABLE IF NOT EXISTS sources ( -- the data and experiment files that were read, which no command may replace
  path   TEXT NOT NULL,
  size   INTEGER NOT NULL,
  sha256 TEXT NOT NULL,
  PRIMARY KEY (path, sha256)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS removed ( -- the runs and splits whose rows are gone, until their files are too
  kind TEXT NOT NULL CHECK (kind IN ('runs', 'data')),
  key  TEXT NOT NULL
);

CREATE VIEW IF NOT EXISTS metrics AS -- each run's metrics, from its training and its latest scorer
SELECT s.run, s.name, s.value FROM scores s JOIN runs r ON r.id = s.run
WHERE s.scorer IN ('', r.scorer) GROUP BY s.run, s.name;

CREATE VIEW IF NOT EXISTS planned AS -- the runs that each sweep reports; those not begun are 'missing'
SELECT s.id AS sweep, s.experiment, e.method, e.table_row, e.variant, e.dataset, e.seed,
       r.id AS run, coalesce(r.status, 'missing') AS status
FROM sweeps s JOIN entries e ON e.sweep = s.id LEFT JOIN runs r ON r.key = e.run_key
WHERE NOT e.teacher AND NOT e.trial AND NOT (e.tuned AND r.id IS NULL);

CREATE VIEW IF NOT EXISTS results AS -- one row for each metric of each run
SELECT r.id AS run, r.experiment, r.method, r.dataset, r.seed, r.status, m.name AS metric, m.value
FROM runs r LEFT JOIN metrics m ON m.run = r.id;
