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

CREATE TEMP VIEW evaluations AS -- format 1 did not time them; in this form, a query for one run reads no other
SELECT r.id AS run, iif(value = 'training', '', scorer) AS scorer, value AS name, iif(value = 'training', train_seconds, 0.0) AS seconds, finished
FROM runs r, json_each((SELECT json_group_array(name) FROM (
  SELECT evaluation_of(name) AS name FROM main.metrics WHERE run = r.id
  UNION SELECT 'training' WHERE r.status = 'done' AND NOT r.outside)));

CREATE TEMP VIEW sweeps AS
SELECT *,
  coalesce((SELECT scorer FROM main.entries JOIN runs ON runs.key = run_key WHERE sweep = s.id), '') AS scorer,
  overrides_of(command) AS overrides
FROM main.sweeps s;

CREATE TEMP VIEW entries AS SELECT *, 0 AS trial, 0 AS tuned, '[]' AS evaluations FROM main.entries;

CREATE TEMP VIEW sources (path, size, sha256) AS SELECT '', 0, '' WHERE false;
