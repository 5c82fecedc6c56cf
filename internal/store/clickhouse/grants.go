package clickhouse

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
)

// AnalystViews lists all that the read-only login may select from.
func AnalystViews() []string {
	return []string{
		"entities", "scores", "score_contributions", "score_history", "scores_as_of", "windows", "windows_as_of", "prices", "offers",
		"services", "entity_links", "entity_tasks", "sign_in_needs", "models", "benchmark_percentiles", "unmatched_benchmarks", "connection_checks", "corrections",
		"leaderboard", "benchmark_definitions", "index_moves",
		"probes", "schedules", "readings", "benchmark_results", "evidence", "document_changes", "payment_terms", "registry_usage",
		"tools", "tool_changes",
		"source_runs", "index_members", "changes", "report_figures",
		"incidents", "deliveries",
	}
}

// analystLimits are those of the embedded engine's analyst. readonly = 2 lets BI tools change settings within them.
const analystLimits = `readonly = 2 CONST, allow_ddl = 0 CONST, max_execution_time = 60 MIN 0.001 MAX 60,
  max_memory_usage = 4000000000 MIN 1 MAX 4000000000, max_memory_usage_for_user = 4000000000 CONST,
  max_concurrent_queries_for_user = 8 CONST, timeout_overflow_mode = 'throw' CONST, skip_unavailable_shards = 0 CONST`

// sqlSettings hold SQL. A view takes them over from its caller and runs them with its definer's rights,
// unless the definer may not change them. A constraint on the caller does not reach a subquery's settings.
var sqlSettings = []string{"additional_table_filters", "additional_result_filter", "parallel_replicas_custom_key"}

// AnalystGrants are the statements that make a read-only login on an outside server. They hold only the password's hash.
func (db *DB) AnalystGrants(ctx context.Context, user, password string) ([]string, error) {
	return db.analystGrants(ctx, db.database, user, password)
}

func (db *DB) analystGrants(ctx context.Context, database, user, password string) (statements []string, err error) {
	var definer string
	var open uint64
	err = db.ScanOne(ctx, Query{
		SQL:  `SELECT currentUser(), count() FROM system.settings WHERE has({names:Array(String)}, name) AND NOT readonly`,
		Args: Args{"names": sqlSettings},
	}, &definer, &open)
	if open > 0 {
		statements = append(statements, "-- Without this, the login could read every table through the views.\n"+
			"ALTER USER "+identifier(definer)+" ADD SETTINGS "+strings.Join(sqlSettings, " CONST, ")+" CONST")
	}
	var mayCancel bool
	if err == nil {
		err = db.ScanOne(ctx, Query{SQL: `CHECK GRANT KILL QUERY ON *.*`}, &mayCancel)
	}
	if !mayCancel {
		statements = append(statements, "-- So that Assay can stop a query that is outside the login's limits.\nGRANT KILL QUERY ON *.* TO "+identifier(definer))
	}
	user = identifier(user)
	database = identifier(database)
	statements = append(statements, fmt.Sprintf("CREATE USER OR REPLACE %s IDENTIFIED WITH sha256_hash BY '%x' DEFAULT DATABASE %s SETTINGS\n  %s",
		user, sha256.Sum256([]byte(password)), database, analystLimits))
	for _, view := range AnalystViews() {
		statements = append(statements, fmt.Sprintf("GRANT SELECT ON %s.%s TO %s", database, view, user))
	}
	return statements, err
}

// ApplyAnalystGrants runs AnalystGrants on every host, and stops at the first that fails.
func (db *DB) ApplyAnalystGrants(ctx context.Context, user, password string) error {
	_, err := fromHosts(ctx, db, func(ctx context.Context, host *DB) (bool, error) {
		statements, err := host.analystGrants(ctx, db.database, user, password)
		for i := 0; i < len(statements) && err == nil; i++ {
			err = host.conn.Exec(ctx, statements[i])
		}
		return true, err
	})
	return err
}
