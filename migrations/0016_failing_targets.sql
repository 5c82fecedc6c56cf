-- The targets that a source has set aside.

-- +goose NO TRANSACTION
-- +goose Up

ALTER TABLE source_run_log
    ADD COLUMN IF NOT EXISTS failing_targets String DEFAULT '[]' COMMENT 'The targets that stand set aside, as a JSON array' CODEC(ZSTD(1));
