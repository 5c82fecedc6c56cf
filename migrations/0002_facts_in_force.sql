-- The facts as figures use them: one per key, with corrections applied.

-- +goose NO TRANSACTION
-- +goose Up

CREATE VIEW IF NOT EXISTS corrections_in_force AS
SELECT entity_hash, fact, at, key_parts, any(c.entity) AS entity, argMax(c.retracted, c.stored_at) AS retracted,
    argMax(c.replacement, c.stored_at) AS replacement, argMax(c.reason, c.stored_at) AS reason, max(c.stored_at) AS stored_at
FROM correction_facts AS c
GROUP BY entity_hash, fact, at, key_parts
COMMENT 'The newest correction under each key';

CREATE VIEW IF NOT EXISTS listings_in_force AS
SELECT entity_hash, entity, at, source, record_id, name, description, search_text, url, version, tags, status, details, stored_at, false AS corrected
FROM listing_facts FINAL
WHERE (entity_hash, at, source, record_id) NOT IN (SELECT entity_hash, at, key_parts[1], key_parts[2] FROM correction_facts WHERE fact = 'listing')
UNION ALL
SELECT entity_hash, entity, at, toLowCardinality(key_parts[1]), key_parts[2],
    JSONExtract(replacement, 'name', 'String'),
    JSONExtract(replacement, 'description', 'String'),
    JSONExtract(replacement, 'search_text', 'String'),
    JSONExtract(replacement, 'url', 'String'),
    JSONExtract(replacement, 'version', 'String'),
    JSONExtract(replacement, 'tags', 'Array(String)'),
    JSONExtract(replacement, 'status', 'LowCardinality(String)'),
    JSONExtract(replacement, 'details', 'String'),
    stored_at, true
FROM corrections_in_force WHERE fact = 'listing' AND NOT retracted
COMMENT 'Listings, corrected';

-- The first test spares most probes the second, which would double the time of a scan. ClickHouse puts the second off only because of its hash.
CREATE VIEW IF NOT EXISTS probes_in_force AS
SELECT entity_hash, entity, at, location, passed, status, latency_ms, method, verb, reason, protocols, stored_at, false AS corrected
FROM probe_facts FINAL
WHERE entity_hash NOT IN (SELECT entity_hash FROM correction_facts WHERE fact = 'probe')
    OR (entity_hash, at, sipHash64(location)) NOT IN (SELECT entity_hash, at, sipHash64(key_parts[1]) FROM correction_facts WHERE fact = 'probe')
UNION ALL
SELECT entity_hash, toLowCardinality(entity), at, toLowCardinality(key_parts[1]),
    JSONExtract(replacement, 'passed', 'Bool'),
    JSONExtract(replacement, 'status', 'Nullable(UInt16)'),
    JSONExtract(replacement, 'latency_ms', 'Nullable(UInt32)'),
    JSONExtract(replacement, 'method', 'LowCardinality(String)'),
    JSONExtract(replacement, 'verb', 'LowCardinality(String)'),
    JSONExtract(replacement, 'reason', 'LowCardinality(String)'),
    JSONExtract(replacement, 'protocols', 'UInt8'),
    stored_at, true
FROM corrections_in_force WHERE fact = 'probe' AND NOT retracted
COMMENT 'Probes, corrected';

CREATE VIEW IF NOT EXISTS schedules_in_force AS
SELECT entity_hash, entity, at, check_interval, rule, stored_at, false AS corrected
FROM schedule_facts FINAL
WHERE (entity_hash, at) NOT IN (SELECT entity_hash, at FROM correction_facts WHERE fact = 'schedule')
UNION ALL
SELECT entity_hash, entity, at,
    JSONExtract(replacement, 'check_interval', 'LowCardinality(String)'),
    JSONExtract(replacement, 'rule', 'LowCardinality(String)'),
    stored_at, true
FROM corrections_in_force WHERE fact = 'schedule' AND NOT retracted
COMMENT 'Schedule changes, corrected';

CREATE VIEW IF NOT EXISTS readings_in_force AS
SELECT entity_hash, entity, at, signal, value, stored_at, false AS corrected
FROM reading_facts FINAL
WHERE (entity_hash, at, signal) NOT IN (SELECT entity_hash, at, key_parts[1] FROM correction_facts WHERE fact = 'reading')
UNION ALL
SELECT entity_hash, toLowCardinality(entity), at, toLowCardinality(key_parts[1]),
    JSONExtract(replacement, 'value', 'Float64'),
    stored_at, true
FROM corrections_in_force WHERE fact = 'reading' AND NOT retracted
COMMENT 'Signal readings, corrected';

CREATE VIEW IF NOT EXISTS benchmarks_in_force AS
SELECT entity_hash, entity, at, benchmark, source, variant, score, stored_at, false AS corrected
FROM benchmark_facts FINAL
WHERE (entity_hash, at, benchmark, source, variant) NOT IN (SELECT entity_hash, at, key_parts[1], key_parts[2], key_parts[3] FROM correction_facts WHERE fact = 'benchmark')
UNION ALL
SELECT entity_hash, entity, at, toLowCardinality(key_parts[1]), toLowCardinality(key_parts[2]), key_parts[3],
    JSONExtract(replacement, 'score', 'Float64'),
    stored_at, true
FROM corrections_in_force WHERE fact = 'benchmark' AND NOT retracted
COMMENT 'Benchmark results, corrected';

CREATE VIEW IF NOT EXISTS aliases_in_force AS
SELECT entity_hash, entity, at, target, reason, stored_at, false AS corrected
FROM alias_facts FINAL
WHERE (entity_hash, at) NOT IN (SELECT entity_hash, at FROM correction_facts WHERE fact = 'alias')
UNION ALL
SELECT entity_hash, entity, at,
    JSONExtract(replacement, 'target', 'String'),
    JSONExtract(replacement, 'reason', 'String'),
    stored_at, true
FROM corrections_in_force WHERE fact = 'alias' AND NOT retracted
COMMENT 'Aliases, corrected';
