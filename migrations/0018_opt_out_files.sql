-- Opt-outs. One on the host's own word lasts while the host serves its file. Those that are stored already have none, and stay in force.

-- +goose NO TRANSACTION
-- +goose Up

ALTER TABLE opt_out_events ADD COLUMN IF NOT EXISTS file_url String COMMENT 'The file by which the host agreed, or empty if only an administrator can end it';
