package clickhouse

import "context"

// overrunsSQL finds the analyst's queries that are past one of analystLimits, or that have none.
// ClickHouse 26.7.3 lets `SET x = DEFAULT` past a setting's constraints, and then no longer lists the setting as changed.
const overrunsSQL = `
	SELECT query_id FROM (
		SELECT query_id, elapsed, Settings, count() OVER older AS place, sum(memory_usage) OVER smaller AS memory
		FROM system.processes WHERE user = {user:String} AND user != currentUser() AND is_initial_query
		WINDOW older AS (ORDER BY elapsed DESC ROWS UNBOUNDED PRECEDING), smaller AS (ORDER BY memory_usage ROWS UNBOUNDED PRECEDING))
	WHERE elapsed > 60 OR memory > 4000000000 OR place > 8
		OR arrayExists(name -> toFloat64OrZero(Settings[name]) = 0,
			['readonly', 'max_execution_time', 'max_memory_usage', 'max_memory_usage_for_user', 'max_concurrent_queries_for_user'])`

// StopAnalystOverruns cancels, on every host, the queries of the read-only login that are outside its limits.
func (db *DB) StopAnalystOverruns(ctx context.Context, user string) error {
	_, err := fromHosts(ctx, db, func(ctx context.Context, host *DB) (bool, error) {
		ids, err := SelectAll(ctx, host, Query{SQL: overrunsSQL, Args: Args{"user": user}}, func(id *string) []any { return []any{id} })
		if err != nil || len(ids) == 0 {
			return false, err
		}
		return true, host.Exec(ctx, Query{
			SQL:  `KILL QUERY WHERE user = {user:String} AND has({ids:Array(String)}, query_id) ASYNC`,
			Args: Args{"user": user, "ids": ids},
		})
	})
	return err
}
