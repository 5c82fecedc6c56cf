package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/pressly/goose/v3"
)

const (
	codeBackupNotFound      = 599
	codeBackupEntryNotFound = 605
)

// ErrOtherDatabase means that the backup has none of the databases that were looked for.
var ErrOtherDatabase = errors.New("it was made of a database with another name: give that with --from-database")

// backupContents is what is known of a backup before its rows are loaded.
type backupContents struct {
	path, database string
	version        int64 // its last migration
}

// load fills the absent database from a backup.
func (s server) load(ctx context.Context, from BackupFile) error {
	if err := s.createDatabase(ctx, s.database, ""); err != nil {
		return err
	}
	contents, err := s.readContents(ctx, from.Path, from.databasesToTry(s.database))
	if err != nil {
		return err
	}
	return s.loadTables(ctx, contents, false)
}

// loadTables fills the empty database. ClickHouse cannot restore views under another name, nor those of
// another login, so the migrations make the schema that the backup had, and only the rows come from the file.
func (s server) loadTables(ctx context.Context, from backupContents, replicated bool) error {
	if err := migrateTo(ctx, s.options, from.version, replicated); err != nil {
		return err
	}
	tables, err := SelectAll(ctx, s.DB, Query{
		SQL:  `SELECT name FROM system.tables WHERE database = {name:String} AND endsWith(engine, 'MergeTree') AND name != {versions:String}`,
		Args: Args{"name": s.database, "versions": goose.DefaultTablename},
	}, func(name *string) []any { return []any{name} })
	if err != nil {
		return err
	}
	var parts []string
	for _, table := range tables {
		// A migration may have put rows there, which the backup has too.
		if err := s.Exec(ctx, Query{SQL: `TRUNCATE TABLE ` + qualified(s.database, table)}); err != nil {
			return err
		}
		parts = append(parts, "TABLE "+qualified(from.database, table)+" AS "+qualified(s.database, table))
	}
	return s.restoreRows(ctx, from.path, parts...)
}

// restoreRows fills tables that exist. It creates none, since a replicated table's definition would bring its path in Keeper.
func (s server) restoreRows(ctx context.Context, path string, tables ...string) error {
	return s.Exec(ctx, Query{SQL: fmt.Sprintf(`RESTORE %s FROM File(%s) SETTINGS create_table = 0, allow_different_table_def = 1`,
		strings.Join(tables, ", "), Literal(path))})
}

// readContents finds the first of the databases that the backup has.
func (s server) readContents(ctx context.Context, path string, databases []string) (backupContents, error) {
	scratch := qualified(s.database, "backup_version")
	err := s.Exec(ctx, Query{SQL: `CREATE TABLE ` + scratch + ` (version_id Int64, is_applied UInt8, date Date, tstamp DateTime) ENGINE = MergeTree ORDER BY date`})
	if err != nil {
		return backupContents{}, err
	}
	for _, database := range databases {
		err := s.restoreRows(ctx, path, "TABLE "+qualified(database, goose.DefaultTablename)+" AS "+scratch)
		if hasCode(err, codeBackupEntryNotFound) {
			continue
		}
		found := backupContents{path: path, database: database}
		if err == nil {
			err = s.ScanOne(ctx, Query{SQL: `SELECT max(version_id) FROM ` + scratch}, &found.version)
		}
		if err == nil {
			err = s.Exec(ctx, Query{SQL: `DROP TABLE ` + scratch + ` SYNC`})
		}
		return found, err
	}
	return backupContents{}, ErrOtherDatabase
}

func hasCode(err error, code int32) bool {
	refusal, ok := errors.AsType[*clickhouse.Exception](err)
	return ok && refusal.Code == code
}

func migrateTo(ctx context.Context, options clickhouse.Options, version int64, replicated bool) error {
	provider, err := newMigrator(options, replicated)
	if err != nil {
		return err
	}
	defer func() { _ = provider.Close() }()
	_, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if version > known {
		return newerDataError(version, known)
	}
	_, err = provider.UpTo(ctx, version)
	return err
}

// keptAcrossRestore are the rows that a restore must not undo. A revoked key's issue is kept with it, so that it can be listed.
var keptAcrossRestore = []struct{ table, identity, which string }{
	{"key_events", "id, revoked", "id IN (SELECT id FROM replaced WHERE revoked)"},
	{"opt_out_events", "host, at, reversed", "true"},
}

// keepRevocations copies the revoked keys and the opt-outs of the database that is being replaced, whatever its schema.
func (s server) keepRevocations(ctx context.Context) error {
	replaced := s.database + asideSuffix
	for _, kept := range keptAcrossRestore {
		columns, err := SelectAll(ctx, s.DB, Query{
			SQL:  `SELECT name FROM system.columns WHERE has({both:Array(String)}, database) AND table = {table:String} GROUP BY name HAVING count() = 2`,
			Args: Args{"both": []string{s.database, replaced}, "table": kept.table},
		}, func(name *string) []any { return []any{name} })
		if err == nil && slices.Contains(columns, "at") {
			err = s.Exec(ctx, Query{SQL: fmt.Sprintf(
				`INSERT INTO %[1]s (%[3]s) WITH replaced AS (SELECT * FROM %[2]s) SELECT %[3]s FROM replaced WHERE %[4]s AND (%[5]s) NOT IN (SELECT %[5]s FROM %[1]s)`,
				qualified(s.database, kept.table), qualified(replaced, kept.table), strings.Join(Mapped(columns, identifier), ", "), kept.which, kept.identity)})
		}
		if err != nil {
			return fmt.Errorf("carrying over %s: %w", kept.table, err)
		}
	}
	return nil
}

func qualified(database, table string) string { return identifier(database) + "." + identifier(table) }
