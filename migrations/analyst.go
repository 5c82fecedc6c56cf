package migrations

// AnalystViews lists all that the read-only login may select from.
func AnalystViews() []string {
	return []string{
		"entities", "scores", "score_contributions", "score_history", "scores_as_of", "windows", "windows_as_of", "prices", "offers",
		"probes", "schedules", "readings", "benchmark_results", "evidence", "document_changes", "payment_terms", "registry_usage",
		"source_runs", "index_members", "changes", "report_figures",
	}
}
