-- Counts by day in the rollup, from which grouped pass rates are summed.
-- A week that was rolled up before has none, and is read from the probes until it is rolled up again.

-- +goose NO TRANSACTION
-- +goose Up

ALTER TABLE probe_weeks
    ADD COLUMN IF NOT EXISTS day_probes Array(UInt32) COMMENT 'The number of probes on each day from Monday' CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS day_failures Array(UInt32) COMMENT 'How many of them failed' CODEC(ZSTD(1));
