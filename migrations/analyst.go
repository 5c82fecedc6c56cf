package migrations

// AnalystViews lists all that the read-only login may select from.
func AnalystViews() []string {
	return []string{"entities", "scores", "windows", "score_history", "probes", "schedules", "readings", "benchmark_results"}
}
