-- What analysts query. The views run with their definer's rights, so the analyst needs none on the tables.

-- +goose NO TRANSACTION
-- +goose Up

CREATE VIEW IF NOT EXISTS current_generation AS
SELECT number, base, at, watermark FROM generations ORDER BY number DESC LIMIT 1
COMMENT 'The newest published generation';

CREATE VIEW IF NOT EXISTS current_profiles AS
SELECT * FROM (
    SELECT entity_hash, * FROM derived_profiles
    WHERE base = (SELECT any(base) FROM current_generation) AND generation <= (SELECT any(number) FROM current_generation)
    ORDER BY generation DESC LIMIT 1 BY entity_hash
)
WHERE NOT absent AND alias_of = '' AND status != 'deleted'
COMMENT 'The row in derived_profiles of each entity that is shown now';

CREATE VIEW IF NOT EXISTS entities DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT entity, kind, name, nullIf(description, '') AS description, nullIf(url, '') AS url, nullIf(version, '') AS version,
    status, tags, nullIf(provider, '') AS provider, sources, aliases, first_seen_at, corrected
FROM current_profiles
COMMENT 'Every entity that the API shows now';

CREATE VIEW IF NOT EXISTS scores DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT p.entity AS entity, kind, name, score,
    if(score IS NULL OR status != 'active', NULL,
        row_number() OVER (PARTITION BY kind, status ORDER BY score DESC NULLS LAST, p.entity)) AS rank,
    adoption, quality, momentum, community, efficiency, flag_rules
FROM derived_scores AS s JOIN current_profiles AS p USING (base, generation, entity_hash)
COMMENT 'The current score, rank and pillars of each application and model';

CREATE VIEW IF NOT EXISTS windows DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT p.entity AS entity, kind, health, began_at, last_checked_at, passed, failed, expected, missed,
    pass_rate, pass_rate_lower_bound, latency_p50_ms, latency_p95_ms
FROM derived_windows AS w JOIN current_profiles AS p USING (base, generation, entity_hash)
COMMENT 'The current 30-day window of each service';

CREATE VIEW IF NOT EXISTS score_history DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT entity, kind, at, method_version, score, rank, adoption, quality, momentum, community, efficiency, flag_rules
FROM recorded_scores FINAL
COMMENT 'Scores and ranks for every hour of the last 35 days, and every midnight before';

CREATE VIEW IF NOT EXISTS probes DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT entity, at, location, passed, status, latency_ms, method, verb, reason, stored_at, corrected FROM probes_in_force
COMMENT 'Every check of a service';

CREATE VIEW IF NOT EXISTS schedules DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT entity, at, check_interval, rule, stored_at, corrected FROM schedules_in_force
COMMENT 'Every change of a check interval';

CREATE VIEW IF NOT EXISTS readings DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT entity, at, signal, value, stored_at, corrected FROM readings_in_force
COMMENT 'Every reading of a signal';

CREATE VIEW IF NOT EXISTS benchmark_results DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT entity, at, benchmark, source, variant, score, stored_at, corrected FROM benchmarks_in_force
COMMENT 'Every result on a benchmark';
