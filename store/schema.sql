-- Times are UTC, in ISO 8601. Lists and settings are JSON. A NULL value is NaN.

CREATE TABLE data ( -- one split of one dataset
  key        TEXT PRIMARY KEY, -- hashes name, hash and split_seed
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
  notes      TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE data_metrics ( -- the floors and noise levels of a split
  data   TEXT NOT NULL, -- data.key
  scorer TEXT NOT NULL,
  name   TEXT NOT NULL,
  value  REAL,
  PRIMARY KEY (data, scorer, name)
) WITHOUT ROWID;

CREATE TABLE runs ( -- one model, from the moment that its training begins
  id            INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused; differs between stores
  key           TEXT NOT NULL UNIQUE, -- hashes all that decides its numbers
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
  code          TEXT NOT NULL,        -- hashes the source that trains
  scorer        TEXT NOT NULL,        -- hashes the source that scores
  git_commit    TEXT NOT NULL,
  git_dirty     INTEGER NOT NULL,
  engine        TEXT NOT NULL,
  isa           TEXT NOT NULL,
  cpu           TEXT NOT NULL,
  threads       INTEGER NOT NULL,
  host          TEXT NOT NULL,
  lock          TEXT                  -- while running, the file that its process holds locked
);
CREATE INDEX runs_outside ON runs (id) WHERE outside;
CREATE INDEX runs_by_lock ON runs (lock, host) WHERE lock IS NOT NULL;

CREATE TABLE metrics (
  run   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  name  TEXT NOT NULL,
  value REAL,
  PRIMARY KEY (run, name)
) WITHOUT ROWID;

CREATE TABLE curves (
  run   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  name  TEXT NOT NULL,
  step  INTEGER NOT NULL,
  value REAL,
  PRIMARY KEY (run, name, step)
) WITHOUT ROWID;

CREATE TABLE sweeps ( -- one plan of an experiment
  id         INTEGER PRIMARY KEY AUTOINCREMENT,
  key        TEXT NOT NULL UNIQUE, -- hashes the experiment's name and the set of entries
  experiment TEXT NOT NULL,
  command    TEXT NOT NULL,        -- runs what is missing
  tables     TEXT NOT NULL,
  figures    TEXT NOT NULL,
  decided_by TEXT NOT NULL,        -- the metric whose validation score decides a grid
  updated    TEXT NOT NULL
);

CREATE TABLE entries ( -- the runs that a sweep plans, begun or not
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
  PRIMARY KEY (sweep, position)
) WITHOUT ROWID;
CREATE INDEX entries_by_run ON entries (run_key);

CREATE VIEW planned AS -- every run of every sweep; those not begun are 'missing'
SELECT s.id AS sweep, s.experiment, e.method, e.table_row, e.variant, e.dataset, e.seed,
       r.id AS run, coalesce(r.status, 'missing') AS status
FROM sweeps s JOIN entries e ON e.sweep = s.id LEFT JOIN runs r ON r.key = e.run_key
WHERE NOT e.teacher;

CREATE VIEW results AS -- one row for each metric of each run
SELECT r.id AS run, r.experiment, r.method, r.dataset, r.seed, r.status, m.name AS metric, m.value
FROM runs r LEFT JOIN metrics m ON m.run = r.id;
