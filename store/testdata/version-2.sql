-- A store of format version 2. Never edit this file: every release must open it.
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE data_metrics ( -- the floors and noise levels of a split
  data   TEXT NOT NULL, -- data.key
  scorer TEXT NOT NULL,
  name   TEXT NOT NULL,
  value  REAL,
  PRIMARY KEY (data, scorer, name)
) WITHOUT ROWID;
INSERT INTO data_metrics VALUES('480ba13ba7eb7dae69b5c02da755599d','synthetic','mmd_floor',0.050000000000000002775);
INSERT INTO data_metrics VALUES('480ba13ba7eb7dae69b5c02da755599d','synthetic','mmd_noise',0.5);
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
INSERT INTO runs VALUES(1,'17b44d4335a9c79caf199b6912e565c9','first','rmf','volcano',0,'done','',0,6000,8.5080768153337604786,6.9619955575432816985,'2026-01-01T10:00:00.000000Z','2026-01-01T10:00:09.000000Z','480ba13ba7eb7dae69b5c02da755599d','{"engine":"cpu","network.kind":"plain","network.layers":6,"network.width":96,"score.nfe":[1],"train.batch":512,"train.equal":0.5,"train.lr":0.005,"train.steps":6000,"train.times":"pair"}','synthetic','synthetic','',0,'cpu','portable','synthetic',1,'node1',NULL);
INSERT INTO runs VALUES(2,'213f38e21ac9748e6205a0a884ed8f70','first','rmf','volcano',1,'diverged','diverged at step 6000',0,6000,8.2707805932574363083,6.1703441298483268084,'2026-01-01T10:00:00.000000Z','2026-01-01T10:00:09.000000Z','480ba13ba7eb7dae69b5c02da755599d','{"engine":"cpu","network.kind":"plain","network.layers":6,"network.width":96,"score.nfe":[1],"train.batch":512,"train.equal":0.5,"train.lr":0.005,"train.steps":6000,"train.times":"pair"}','synthetic','synthetic','',0,'cpu','portable','synthetic',1,'node1',NULL);
INSERT INTO runs VALUES(3,'7a06dcae803ce69ae19567bd5d3a8956','first','rmf','volcano',2,'interrupted','',0,6000,8.9687439165474707181,6.3981250545080188274,'2026-01-01T10:00:00.000000Z',NULL,'480ba13ba7eb7dae69b5c02da755599d','{"engine":"cpu","network.kind":"plain","network.layers":6,"network.width":96,"score.nfe":[1],"train.batch":512,"train.equal":0.5,"train.lr":0.005,"train.steps":6000,"train.times":"pair"}','synthetic','synthetic','',0,'cpu','portable','synthetic',1,'node1',NULL);
INSERT INTO runs VALUES(4,'trial','tuned','rmf','walk',0,'done','',0,0,0.0,0.0,'2025-12-01T10:00:00.000000Z','2025-12-01T10:00:09.000000Z','walk','{}','','later','',0,'','','',0,'node1',NULL);
INSERT INTO runs VALUES(5,'winner','tuned','rmf','walk',0,'done','',0,0,0.0,0.0,'2025-12-01T10:00:00.000000Z','2025-12-01T10:00:09.000000Z','walk','{}','','later','',0,'','','',0,'node1',NULL);
CREATE TABLE curves (
  run   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  name  TEXT NOT NULL,
  step  INTEGER NOT NULL,
  value REAL,
  PRIMARY KEY (run, name, step)
) WITHOUT ROWID;
INSERT INTO curves VALUES(1,'cosine',3000,-0.90204160830530244474);
INSERT INTO curves VALUES(1,'cosine',6000,-0.053803048022675881156);
INSERT INTO curves VALUES(1,'loss',3000,2.0057299730897488743);
INSERT INTO curves VALUES(1,'loss',6000,1.1184819515908555054);
INSERT INTO curves VALUES(2,'cosine',3000,0.14808005602704285563);
INSERT INTO curves VALUES(2,'cosine',6000,0.04430610831148922013);
INSERT INTO curves VALUES(2,'loss',3000,2.038412194283951262);
INSERT INTO curves VALUES(2,'loss',6000,NULL);
INSERT INTO curves VALUES(3,'cosine',3000,0.36984446142025428905);
INSERT INTO curves VALUES(3,'cosine',6000,0.28814331385942981711);
INSERT INTO curves VALUES(3,'loss',3000,2.0093615005427558628);
INSERT INTO curves VALUES(3,'loss',6000,1.1265641488304698469);
CREATE TABLE data ( -- one split of one dataset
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
INSERT INTO data VALUES('480ba13ba7eb7dae69b5c02da755599d','volcano','volcano','a456431fca36d2d457023baecd515141',42,'sphere',3,'latlon',800,100,100,0,'[]','[]',0,'','');
INSERT INTO data VALUES('walk','walk','','',0,'',0,'',0,0,0,0,'[]','[]',0,'blocks','{}');
CREATE TABLE evaluations ( -- a run's training, and each measurement of its model
  run      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  scorer   TEXT NOT NULL, -- empty for 'training'
  name     TEXT NOT NULL, -- such as 'test', 'val_nfe4' or 'test_nll'
  seconds  REAL NOT NULL,
  finished TEXT,
  PRIMARY KEY (run, scorer, name)
) WITHOUT ROWID;
INSERT INTO evaluations VALUES(1,'','training',6.9619955575432816985,'2026-01-01T10:00:09.000000Z');
INSERT INTO evaluations VALUES(1,'synthetic','test',0.0,'2026-01-01T10:00:09.000000Z');
INSERT INTO evaluations VALUES(1,'synthetic','test_nll',0.0,'2026-01-01T10:00:09.000000Z');
INSERT INTO evaluations VALUES(1,'synthetic','val',0.0,'2026-01-01T10:00:09.000000Z');
INSERT INTO evaluations VALUES(4,'','training',5.0,'2025-12-01T10:00:08.000000Z');
INSERT INTO evaluations VALUES(4,'earlier','val',1.0,'2025-12-01T10:00:08.000000Z');
INSERT INTO evaluations VALUES(4,'later','val',1.0,'2025-12-01T10:00:09.000000Z');
INSERT INTO evaluations VALUES(5,'','training',5.0,'2025-12-01T10:00:08.000000Z');
INSERT INTO evaluations VALUES(5,'earlier','val',1.0,'2025-12-01T10:00:08.000000Z');
INSERT INTO evaluations VALUES(5,'later','val',1.0,'2025-12-01T10:00:09.000000Z');
CREATE TABLE scores ( -- the metrics that an evaluation gave
  run        INTEGER NOT NULL,
  scorer     TEXT NOT NULL,
  evaluation TEXT NOT NULL,
  name       TEXT NOT NULL,
  value      REAL,
  jackknife  TEXT NOT NULL, -- the values with each group of test points left out in turn
  PRIMARY KEY (run, scorer, evaluation, name),
  FOREIGN KEY (run, scorer, evaluation) REFERENCES evaluations ON DELETE CASCADE
) WITHOUT ROWID;
INSERT INTO scores VALUES(1,'synthetic','test','mmd',0.125,'[]');
INSERT INTO scores VALUES(1,'synthetic','test','mmd_floor',0.050000000000000002775,'[]');
INSERT INTO scores VALUES(1,'synthetic','test','mmd_noise',0.5,'[]');
INSERT INTO scores VALUES(1,'synthetic','test_nll','nll',1e999,'[]');
INSERT INTO scores VALUES(1,'synthetic','val','val_mmd',0.084084133056874538203,'[]');
INSERT INTO scores VALUES(4,'','training','gflop',3.0,'[]');
INSERT INTO scores VALUES(4,'earlier','val','val_mmd',0.25,'[0.25,"Infinity"]');
INSERT INTO scores VALUES(4,'later','val','val_mmd',0.5,'[0.5,"Infinity"]');
INSERT INTO scores VALUES(5,'','training','gflop',3.0,'[]');
INSERT INTO scores VALUES(5,'earlier','val','val_mmd',0.25,'[0.25,"Infinity"]');
INSERT INTO scores VALUES(5,'later','val','val_mmd',0.5,'[0.5,"Infinity"]');
CREATE TABLE sweeps ( -- one plan of an experiment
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
INSERT INTO sweeps VALUES(1,'bcb7817f6125adcde86d7dd414e2f06b','first','bench run first','[1]','[]','mmd','2026-01-01T10:00:00.000000Z','synthetic','[]');
INSERT INTO sweeps VALUES(2,'de94135e77f1d5000e6e8a2705eb7f93','tuned','bench run tuned --set ''seeds=[0]''','[]','[]','','2025-12-01T10:00:00.000000Z','earlier','["seeds=[0]"]');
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
  trial     INTEGER NOT NULL, -- 1 for a tuning run
  tuned     INTEGER NOT NULL, -- 1 if it is run only when the trial of its variant wins
  evaluations TEXT NOT NULL,  -- what the sweep asks of the run
  PRIMARY KEY (sweep, position)
) WITHOUT ROWID;
INSERT INTO entries VALUES(1,0,'17b44d4335a9c79caf199b6912e565c9','rmf','volcano',0,'480ba13ba7eb7dae69b5c02da755599d','RMF','','train.lr=0.005',0,0,0,'[]');
INSERT INTO entries VALUES(1,1,'213f38e21ac9748e6205a0a884ed8f70','rmf','volcano',1,'480ba13ba7eb7dae69b5c02da755599d','RMF','','train.lr=0.005',0,0,0,'[]');
INSERT INTO entries VALUES(1,2,'7a06dcae803ce69ae19567bd5d3a8956','rmf','volcano',2,'480ba13ba7eb7dae69b5c02da755599d','RMF','','train.lr=0.005',0,0,0,'[]');
INSERT INTO entries VALUES(1,3,'e2fc5828de9e7c046354d1b8552b4841','rmf','volcano',3,'480ba13ba7eb7dae69b5c02da755599d','RMF','','train.lr=0.005',0,0,0,'[]');
INSERT INTO entries VALUES(2,0,'trial','rmf','walk',0,'walk','RMF','','',0,1,0,'["val"]');
INSERT INTO entries VALUES(2,1,'winner','rmf','walk',0,'walk','RMF','','',0,0,1,'["val"]');
INSERT INTO entries VALUES(2,2,'loser','rmf','walk',0,'walk','RMF','','',0,0,1,'["val"]');
CREATE TABLE sources ( -- the data and experiment files that were read, which no command may replace
  path   TEXT NOT NULL,
  size   INTEGER NOT NULL,
  sha256 TEXT NOT NULL,
  PRIMARY KEY (path, sha256)
) WITHOUT ROWID;
INSERT INTO sources VALUES('/data/walk.txt',0,'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855');
CREATE TABLE removed ( -- the runs and splits whose rows are gone, until their files are too
  kind TEXT NOT NULL CHECK (kind IN ('runs', 'data')),
  key  TEXT NOT NULL
);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('runs',5);
INSERT INTO sqlite_sequence VALUES('sweeps',2);
CREATE INDEX runs_outside ON runs (id) WHERE outside;
CREATE INDEX runs_by_lock ON runs (lock, host) WHERE lock IS NOT NULL;
CREATE INDEX entries_by_run ON entries (run_key);
CREATE VIEW metrics AS -- each run's metrics, from its training and its latest scorer
SELECT s.run, s.name, s.value FROM scores s JOIN runs r ON r.id = s.run
WHERE s.scorer IN ('', r.scorer) GROUP BY s.run, s.name
;
CREATE VIEW planned AS -- the runs that each sweep reports; those not begun are 'missing'
SELECT s.id AS sweep, s.experiment, e.method, e.table_row, e.variant, e.dataset, e.seed,
       r.id AS run, coalesce(r.status, 'missing') AS status
FROM sweeps s JOIN entries e ON e.sweep = s.id LEFT JOIN runs r ON r.key = e.run_key
WHERE NOT e.teacher AND NOT e.trial AND NOT (e.tuned AND r.id IS NULL)
;
CREATE VIEW results AS -- one row for each metric of each run
SELECT r.id AS run, r.experiment, r.method, r.dataset, r.seed, r.status, m.name AS metric, m.value
FROM runs r LEFT JOIN metrics m ON m.run = r.id
;
COMMIT;
PRAGMA application_id = 1380795970;
PRAGMA user_version = 2;
