-- A store of format version 1. Never edit this file: every release must open it.
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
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
INSERT INTO data VALUES('480ba13ba7eb7dae69b5c02da755599d','volcano','volcano','a456431fca36d2d457023baecd515141',42,'sphere',3,'latlon',800,100,100,0,'[]','[]');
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
INSERT INTO runs VALUES(3,'7a06dcae803ce69ae19567bd5d3a8956','first','rmf','volcano',2,'running','',0,6000,8.9687439165474707181,6.3981250545080188274,'2026-01-01T10:00:00.000000Z',NULL,'480ba13ba7eb7dae69b5c02da755599d','{"engine":"cpu","network.kind":"plain","network.layers":6,"network.width":96,"score.nfe":[1],"train.batch":512,"train.equal":0.5,"train.lr":0.005,"train.steps":6000,"train.times":"pair"}','synthetic','synthetic','',0,'cpu','portable','synthetic',1,'node1','3-j2n4pqkn4bj7dy6f6tgy5jjgxf');
CREATE TABLE metrics (
  run   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  name  TEXT NOT NULL,
  value REAL,
  PRIMARY KEY (run, name)
) WITHOUT ROWID;
INSERT INTO metrics VALUES(1,'mmd',0.125);
INSERT INTO metrics VALUES(1,'mmd_floor',0.050000000000000002775);
INSERT INTO metrics VALUES(1,'mmd_noise',0.5);
INSERT INTO metrics VALUES(1,'nll',1e999);
INSERT INTO metrics VALUES(1,'val_mmd',0.084084133056874538203);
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
INSERT INTO sweeps VALUES(1,'bcb7817f6125adcde86d7dd414e2f06b','first','bench run first','[1]','[]','mmd','2026-01-01T10:00:00.000000Z');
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
INSERT INTO entries VALUES(1,0,'17b44d4335a9c79caf199b6912e565c9','rmf','volcano',0,'480ba13ba7eb7dae69b5c02da755599d','RMF','','train.lr=0.005',0);
INSERT INTO entries VALUES(1,1,'213f38e21ac9748e6205a0a884ed8f70','rmf','volcano',1,'480ba13ba7eb7dae69b5c02da755599d','RMF','','train.lr=0.005',0);
INSERT INTO entries VALUES(1,2,'7a06dcae803ce69ae19567bd5d3a8956','rmf','volcano',2,'480ba13ba7eb7dae69b5c02da755599d','RMF','','train.lr=0.005',0);
INSERT INTO entries VALUES(1,3,'e2fc5828de9e7c046354d1b8552b4841','rmf','volcano',3,'480ba13ba7eb7dae69b5c02da755599d','RMF','','train.lr=0.005',0);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('runs',3);
INSERT INTO sqlite_sequence VALUES('sweeps',1);
CREATE INDEX runs_outside ON runs (id) WHERE outside;
CREATE INDEX runs_by_lock ON runs (lock, host) WHERE lock IS NOT NULL;
CREATE INDEX entries_by_run ON entries (run_key);
CREATE VIEW planned AS -- every run of every sweep; those not begun are 'missing'
SELECT s.id AS sweep, s.experiment, e.method, e.table_row, e.variant, e.dataset, e.seed,
       r.id AS run, coalesce(r.status, 'missing') AS status
FROM sweeps s JOIN entries e ON e.sweep = s.id LEFT JOIN runs r ON r.key = e.run_key
WHERE NOT e.teacher
;
CREATE VIEW results AS -- one row for each metric of each run
SELECT r.id AS run, r.experiment, r.method, r.dataset, r.seed, r.status, m.name AS metric, m.value
FROM runs r LEFT JOIN metrics m ON m.run = r.id
;
COMMIT;
PRAGMA application_id = 1380795970;
PRAGMA user_version = 1;
