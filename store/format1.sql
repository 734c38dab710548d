-- Views that show a store of format 1 as format 2 has it. Their names hide the
-- store's own tables, and their columns are in the order of schema.sql.

CREATE TEMP VIEW data AS
SELECT *,
  title != name -- a user's own dataset may have one of these names, but has no title
  AND (name GLOB 'band-*' OR name IN ('volcano', 'earthquake', 'flood', 'fire', 'general', 'glycine', 'proline',
    'prepro', 'rna', 'cone', 'fisher', 'line', 'swiss-roll', 'so3-mixture')) AS paper,
  '' AS split, '' AS format
FROM main.data;

CREATE TEMP VIEW scores AS
SELECT run, iif(evaluation_of(name) = 'training', '', scorer) AS scorer, evaluation_of(name) AS evaluation, name, value, '[]' AS jackknife
FROM main.metrics JOIN runs ON id = run;

CREATE TEMP VIEW evaluations AS -- format 1 did not time them
SELECT id AS run, '' AS scorer, 'training' AS name, train_seconds AS seconds, finished FROM runs
WHERE status = 'done' AND NOT outside OR EXISTS (SELECT 1 FROM scores WHERE run = id AND evaluation = 'training')
UNION ALL
SELECT DISTINCT run, scores.scorer, evaluation, 0.0, finished FROM scores JOIN runs ON id = run WHERE evaluation != 'training';

CREATE TEMP VIEW sweeps AS
SELECT *,
  coalesce((SELECT scorer FROM main.entries JOIN runs ON runs.key = run_key WHERE sweep = s.id), '') AS scorer,
  overrides_of(command) AS overrides
FROM main.sweeps s;

CREATE TEMP VIEW entries AS
SELECT *, 0 AS trial, 0 AS tuned,
  (SELECT json_group_array(DISTINCT evaluation) FROM scores JOIN runs ON id = run WHERE key = run_key AND evaluation != 'training') AS evaluations
FROM main.entries;

CREATE TEMP VIEW sources (path, size, sha256) AS SELECT '', 0, '' WHERE false;
