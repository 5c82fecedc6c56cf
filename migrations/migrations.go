// Package migrations holds the ClickHouse schema as numbered goose migrations.
//
// ClickHouse has no transactions for DDL, so every statement must be safe to run twice.
package migrations

import "embed"

// Files are the migrations.
//
//go:embed *.sql
var Files embed.FS
