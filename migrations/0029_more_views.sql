-- Views of what only the API had. Like the other analysts' views, they show no private text.

-- +goose NO TRANSACTION
-- +goose Up

CREATE VIEW IF NOT EXISTS services (
    entity String COMMENT 'Id of the service',
    kind String COMMENT 'MCP_SERVER, X402_SERVICE or API_SERVICE',
    provider Nullable(String) COMMENT 'Registrable domain or owner',
    sources Array(String) COMMENT 'The sources that list it',
    tags Array(String) COMMENT 'Tags in lower case',
    tasks Array(String) COMMENT 'Ids of the tasks that it documents',
    networks Array(String) COMMENT 'The networks on which it takes payment',
    protocols Array(String) COMMENT 'The payment protocols that it offers: X402, MPP or L402',
    health String COMMENT 'PASSING, FAILING, STALE, UNCHECKED or NO_VERDICT',
    endpoint Nullable(String) COMMENT 'The URL that is checked',
    listed Nullable(Bool) COMMENT 'Whether a registry still has it; NULL if none ever did',
    calls Nullable(UInt32) COMMENT 'Calls in 30 days, as a registry counts them',
    payers Nullable(UInt32) COMMENT 'Payers in 30 days, as a registry counts them',
    terms_changes_90d Nullable(UInt32) COMMENT 'Changes of its payment terms in 90 days; NULL until they are tracked'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
WITH JSONExtractRaw(traits, 'service') AS service
SELECT p.entity AS entity, kind, nullIf(provider, '') AS provider, sources, tags,
    JSONExtract(traits, 'evidence', 'matches', 'Array(Tuple(task String))').task AS tasks,
    JSONExtract(service, 'networks', 'Array(String)') AS networks,
    arrayFilter((protocol, bit) -> bitTest(JSONExtractUInt(service, 'protocols'), bit), ['X402', 'MPP', 'L402'], [0, 1, 2]) AS protocols,
    health, nullIf(JSONExtractString(service, 'endpoint'), '') AS endpoint, JSONExtract(service, 'listed', 'Nullable(Bool)') AS listed,
    JSONExtract(service, 'usage', 'calls', 'Nullable(UInt32)') AS calls, JSONExtract(service, 'usage', 'payers', 'Nullable(UInt32)') AS payers,
    JSONExtract(service, 'termsChanges', 'Nullable(UInt32)') AS terms_changes_90d
FROM current_windows AS w JOIN current_profiles AS p USING (entity_hash)
WHERE kind NOT IN ('APPLICATION', 'FOUNDATION_MODEL')
COMMENT 'What describes each service now, to group and filter its probes by';

CREATE VIEW IF NOT EXISTS entity_links (
    entity String COMMENT 'Id of the entity',
    link String COMMENT 'Id of its repository, package, Hugging Face model or MCP listing, which need not be an entity'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT entity, arrayJoin(JSONExtract(traits, 'project', 'links', 'Array(String)')) AS link FROM current_profiles
COMMENT 'What belongs to each entity elsewhere';

CREATE VIEW IF NOT EXISTS entity_tasks (
    entity String COMMENT 'Id of the entity',
    task String COMMENT 'Id of the task',
    reason String COMMENT 'Why it matches',
    source String COMMENT 'Whose record matches',
    source_url Nullable(String) COMMENT 'Where that was published',
    documented_at DateTime64(3, 'UTC') COMMENT 'Date of that record',
    action Nullable(String) COMMENT 'The operation or tool; NULL for a description of the whole product'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT entity, JSONExtractString(found, 'task') AS task, JSONExtractString(found, 'reason') AS reason, JSONExtractString(found, 'from') AS source,
    nullIf(JSONExtractString(found, 'url'), '') AS source_url, parseDateTime64BestEffortOrZero(JSONExtractString(found, 'at'), 3, 'UTC') AS documented_at,
    nullIf(JSONExtractString(found, 'action'), '') AS action
FROM current_profiles ARRAY JOIN JSONExtractArrayRaw(traits, 'evidence', 'matches') AS found
COMMENT 'The tasks that each entity documents';

CREATE VIEW IF NOT EXISTS sign_in_needs (
    entity String COMMENT 'Id of the entity',
    sign_in String COMMENT 'REQUIRED, NOT_REQUIRED or UNKNOWN'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT entity, transform(JSONExtractRaw(traits, 'evidence', 'signIn'), ['true', 'false'], ['REQUIRED', 'NOT_REQUIRED'], 'UNKNOWN') AS sign_in
FROM current_profiles
COMMENT 'Whether the caller of each entity must sign in';

CREATE VIEW IF NOT EXISTS connection_checks (
    entity String COMMENT 'Id of the MCP server',
    at DateTime64(3, 'UTC') COMMENT 'When the check began',
    outcome String COMMENT 'CONNECTED, SIGN_IN_REQUIRED, PAYMENT_REQUIRED, FAILED or NO_VERDICT',
    reason String COMMENT 'Code of the outcome',
    endpoint String COMMENT 'The URL dialled',
    version Nullable(String) COMMENT 'The listed version at the time',
    status Nullable(UInt16) COMMENT 'Status of the last HTTP reply; NULL without one',
    protocol Nullable(String) COMMENT 'The MCP version agreed; NULL without a handshake',
    tools Array(String) COMMENT 'Names of the tools; empty unless CONNECTED'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT entity, at, outcome, reason, endpoint, nullIf(version, '') AS version, nullIf(status, 0) AS status,
    nullIf(CAST(protocol, 'String'), '') AS protocol, if(outcome = 'CONNECTED', tools, []) AS tools
FROM connection_facts FINAL
COMMENT 'Every stored connection check';

CREATE VIEW IF NOT EXISTS models (
    entity String COMMENT 'Id of the model',
    context_length Nullable(UInt64) COMMENT 'The longest context, in tokens',
    input_modalities Array(String) COMMENT 'What it takes in, such as text and image',
    output_modalities Array(String) COMMENT 'What it puts out',
    input_price Nullable(Float64) COMMENT 'USD per million input tokens',
    output_price Nullable(Float64) COMMENT 'USD per million output tokens',
    variants Array(String) COMMENT 'Other ids that the catalogue has for it'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
WITH JSONExtractRaw(traits, 'project', 'model') AS model
SELECT entity, JSONExtract(model, 'contextLength', 'Nullable(UInt64)') AS context_length,
    JSONExtract(model, 'inputModalities', 'Array(String)') AS input_modalities, JSONExtract(model, 'outputModalities', 'Array(String)') AS output_modalities,
    JSONExtract(model, 'inputPrice', 'Nullable(Float64)') AS input_price, JSONExtract(model, 'outputPrice', 'Nullable(Float64)') AS output_price,
    JSONExtract(model, 'variants', 'Array(String)') AS variants
FROM current_profiles WHERE model != ''
COMMENT 'What the catalogue states of each model';

-- The rules of benchmark.Results, its ties by rounding too. A deleted entity is still an entrant, and is not shown.
CREATE VIEW IF NOT EXISTS benchmark_percentiles (
    entity String COMMENT 'Id of the entity, with the results of its former ids',
    benchmark String COMMENT 'Name of the benchmark',
    source Nullable(String) COMMENT 'Who published the result',
    variant Nullable(String) COMMENT 'The setting that was run',
    at DateTime64(3, 'UTC') COMMENT 'Date of the result',
    score Float64 COMMENT 'The best of its newest results',
    entrants UInt64 COMMENT 'How many entities have a result on the benchmark',
    percentile Nullable(Float64) COMMENT 'The share of the other entrants that did worse, 0 to 100; NULL for a sole entrant'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
WITH counting AS (
    SELECT if(alias_of = '', entity, alias_of) AS id, CAST(benchmark, 'String') AS name,
        if(name IN (SELECT benchmark FROM benchmark_definitions WHERE direction = 'LOWER'), -1, 1) AS sign,
        max((at, sign * score, CAST(source, 'String'), variant, score)) AS best,
        if(best.3 = '', best.5, toFloat64(printf('%.11e', best.5))) AS exact
    FROM (SELECT * FROM benchmarks_in_force WHERE at <= (SELECT any(at) FROM current_generation)) AS results
    LEFT JOIN (
        SELECT entity, alias_of FROM derived_profiles
        WHERE base = (SELECT any(base) FROM current_generation) AND generation <= (SELECT any(number) FROM current_generation)
        ORDER BY generation DESC LIMIT 1 BY entity_hash
    ) AS renames USING (entity)
    GROUP BY id, name, sign
), published AS (
    SELECT name, exact, groupUniqArray(best.3) AS sources FROM counting WHERE best.3 != '' GROUP BY name, exact
), copies AS (
    SELECT fine.name AS name, fine.exact AS exact, toNullable(argMin(coarse.exact, fine.place)) AS copied
    FROM (
        SELECT name, exact, sources, arrayJoin([1, 2, 3, 4]) AS place, roundings[place] AS rounded, roundings[4] != exact AS unrounded
        FROM (
            SELECT *, arrayMap(text -> toFloat64(text), [printf('%.2e', exact), printf('%.3e', exact), printf('%.4e', exact), printf('%.5e', exact)]) AS roundings
            FROM published)
    ) AS fine
    JOIN published AS coarse ON coarse.name = fine.name AND coarse.exact = fine.rounded
    WHERE fine.unrounded OR NOT hasAll(fine.sources, coarse.sources)
    GROUP BY fine.name, fine.exact
)
SELECT id AS entity, name AS benchmark, nullIf(best.3, '') AS source, nullIf(best.4, '') AS variant, best.1 AS at, best.5 AS score,
    entrants, 100 * worse / nullIf(entrants - 1, 0) AS percentile
FROM (
    SELECT id, name, best, count() OVER (PARTITION BY name) AS entrants,
        rank() OVER (PARTITION BY name ORDER BY sign * if(best.3 = '', exact, ifNull(copied, exact))) - 1 AS worse
    FROM counting LEFT JOIN copies USING (name, exact)
) AS ranked
JOIN (SELECT entity AS id FROM current_profiles) AS shown USING (id)
COMMENT 'The current standing of each entity on each benchmark that it has entered';

CREATE VIEW IF NOT EXISTS unmatched_benchmarks (
    source String COMMENT 'The leaderboard',
    benchmark String COMMENT 'Name of the benchmark',
    model String COMMENT 'The model, as the leaderboard spells it',
    score Float64 COMMENT 'The result; higher is better',
    at DateTime64(3, 'UTC') COMMENT 'When the leaderboard was read'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT source, benchmark, model, score, at FROM board_rows FINAL
WHERE (source, benchmark, at) GLOBAL IN (SELECT source, benchmark, max(at) FROM board_rows GROUP BY source, benchmark)
    AND model GLOBAL NOT IN (SELECT name FROM board_matches FINAL WHERE entity != '')
COMMENT 'The rows of the newest reading of each leaderboard that match no model';

-- The values of other facts can hold text that is never shown.
CREATE VIEW IF NOT EXISTS corrections (
    entity String COMMENT 'Id under which the fact was stored; see entities.aliases',
    fact String COMMENT 'Type of the fact, such as probe or reading',
    at DateTime64(3, 'UTC') COMMENT 'Date of the fact',
    key Array(String) COMMENT 'The rest of its key, such as the name of the signal',
    retracted Bool COMMENT 'Whether the fact was withdrawn',
    added Bool COMMENT 'Whether the fact is new, and came with the correction',
    new_values Nullable(String) COMMENT 'For a replaced probe, schedule, reading or benchmark result: its values by column, as a JSON object',
    reason String COMMENT 'Why the original was wrong',
    made_at DateTime64(3, 'UTC') COMMENT 'When the correction was made'
) DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT entity, fact, at, key_parts AS key, retracted, toBool(superseded != '') AS added,
    if(fact IN ('probe', 'schedule', 'reading', 'benchmark') AND NOT retracted, replacement, NULL) AS new_values, reason, stored_at AS made_at
FROM correction_facts
COMMENT 'Every correction. The newest under a key is in force';
