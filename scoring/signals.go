package scoring

// signals is the one place that says what each signal counts for.
var signals = []Signal{
	{
		Name: "github_stars", Family: Count, Anchor: 1000, MaxAge: 30 * day, Refresh: Hourly,
		ApplicationPillars: []Pillar{Adoption, Momentum}, ModelPillars: []Pillar{Adoption},
		Meaning: "Stars of the GitHub repository",
	},
	{
		Name: "github_forks", Family: Count, Anchor: 200, MaxAge: 30 * day, Refresh: Hourly,
		ApplicationPillars: []Pillar{Community},
		Meaning:            "Forks of the GitHub repository",
	},
	{
		Name: "github_contributors", Family: Count, Anchor: 30, MaxAge: 30 * day, Refresh: Hourly,
		ApplicationPillars: []Pillar{Community}, ModelPillars: []Pillar{Community},
		Meaning: "People who have contributed to the repository",
	},
	{
		Name: "github_commits_7d", MaxAge: 30 * day, Refresh: Hourly,
		Meaning: "Commits in the last 7 days",
	},
	{
		Name: "github_releases_90d", MaxAge: 30 * day, Refresh: Daily,
		ApplicationPillars: []Pillar{Momentum},
		Meaning:            "Releases in the last 90 days",
	},
	{
		Name: "github_issue_close_rate_30d", Family: Count, Anchor: 100, MaxAge: 30 * day, Refresh: Daily,
		ApplicationPillars: []Pillar{Quality},
		Meaning:            "Issues closed per 100 opened in the last 30 days, capped at 200",
	},
	{
		Name: "github_first_response_hours_30d", Family: Inverted, Anchor: 24, MaxAge: 30 * day, Refresh: Daily,
		ApplicationPillars: []Pillar{Quality},
		Meaning:            "Median hours before a person other than its author answers an issue, over 30 days",
	},
	{
		Name: "github_mentions_7d", Family: Count, Anchor: 20, MaxAge: 30 * day, Refresh: Pushed,
		ApplicationPillars: []Pillar{Adoption}, ModelPillars: []Pillar{Adoption, Momentum},
		Meaning: "Public code that named it in the last 7 days",
	},
	{
		Name: "github_repos_using_model", Family: Count, Anchor: 1000, MaxAge: 30 * day, Refresh: Daily,
		ModelPillars: []Pillar{Adoption},
		Meaning:      "Repositories that name the model in their title or README",
	},
	{
		Name: "hf_downloads_30d", Family: Count, Anchor: 100_000, MaxAge: 30 * day, Refresh: Hourly,
		ApplicationPillars: []Pillar{Adoption, Momentum}, ModelPillars: []Pillar{Adoption, Momentum},
		Meaning: "Downloads from Hugging Face in the last 30 days",
	},
	{
		Name: "hf_likes", Family: Count, Anchor: 200, MaxAge: 30 * day, Refresh: Hourly,
		ApplicationPillars: []Pillar{Community}, ModelPillars: []Pillar{Community},
		Meaning: "Likes on Hugging Face",
	},
	{
		Name: "hf_trending_rank", Family: Inverted, Anchor: 10, MaxAge: 2 * day, Refresh: Hourly,
		ApplicationPillars: []Pillar{Adoption}, ModelPillars: []Pillar{Adoption},
		Meaning: "Position among the 100 trending on Hugging Face",
	},
	{
		Name: "npm_weekly", Family: Count, Anchor: 1000, MaxAge: 30 * day, Refresh: Daily,
		ApplicationPillars: []Pillar{Adoption, Momentum},
		Meaning:            "Downloads from npm in the last 7 days",
	},
	{
		Name: "pypi_monthly", Family: Count, Anchor: 10_000, MaxAge: 30 * day, Refresh: Daily,
		ApplicationPillars: []Pillar{Adoption, Momentum},
		Meaning:            "Downloads from PyPI in the last 30 days",
	},
	{
		Name: "crates_downloads_90d", Family: Count, Anchor: 10_000, MaxAge: 30 * day, Refresh: Daily,
		ApplicationPillars: []Pillar{Adoption},
		Meaning:            "Downloads of the Rust crate in the last 90 days",
	},
	{
		Name: "docker_pulls", Family: Count, Anchor: 100_000, MaxAge: 30 * day, Refresh: Daily,
		ApplicationPillars: []Pillar{Adoption},
		Meaning:            "All pulls from Docker Hub so far",
	},
	{
		Name: "mcp_registry_listed", Family: Binary, MaxAge: 30 * day, Refresh: Hourly,
		ApplicationPillars: []Pillar{Adoption},
		Meaning:            "1 when the MCP Registry lists the repository, 0 after it was deleted there",
	},
	{
		Name: "hn_mentions_7d", Family: Count, Anchor: 10, MaxAge: 30 * day, Refresh: Hourly,
		ApplicationPillars: []Pillar{Momentum}, ModelPillars: []Pillar{Adoption, Momentum},
		Meaning: "Stories and comments on Hacker News in the last 7 days",
	},
	{
		Name: "hn_points_7d", Family: Count, Anchor: 100, MaxAge: 30 * day, Refresh: Hourly,
		ApplicationPillars: []Pillar{Community},
		Meaning:            "Points that those Hacker News stories earned",
	},
	{
		Name: "hn_account_age_diversity", MaxAge: 2 * day, Refresh: Hourly,
		Meaning: "How widely the account ages of those Hacker News authors are spread, 0 to 1",
	},
	{
		Name: "reddit_mentions_7d", Family: Count, Anchor: 10, MaxAge: 30 * day, Refresh: Daily,
		ApplicationPillars: []Pillar{Momentum}, ModelPillars: []Pillar{Adoption, Momentum},
		Meaning: "Posts on Reddit in the last 7 days",
	},
	{
		Name: "reddit_points_7d", Family: Count, Anchor: 100, MaxAge: 30 * day, Refresh: Daily,
		ApplicationPillars: []Pillar{Community}, ModelPillars: []Pillar{Community},
		Meaning: "Points that those Reddit posts earned",
	},
	{
		Name: "bluesky_mentions_7d", Family: Count, Anchor: 10, MaxAge: 30 * day, Refresh: Hourly,
		ApplicationPillars: []Pillar{Momentum, Community}, ModelPillars: []Pillar{Adoption, Momentum},
		Meaning: "Posts on Bluesky in the last 7 days",
	},
	{
		Name: "mastodon_mentions_7d", Family: Count, Anchor: 5, MaxAge: 30 * day, Refresh: Daily,
		ApplicationPillars: []Pillar{Momentum, Community}, ModelPillars: []Pillar{Adoption, Momentum},
		Meaning: "Posts on Mastodon in the last 7 days",
	},
	{
		Name: "stackoverflow_questions_7d", Family: Count, Anchor: 5, MaxAge: 30 * day, Refresh: Daily,
		ApplicationPillars: []Pillar{Adoption},
		Meaning:            "Questions on Stack Overflow in the last 7 days",
	},
	{
		Name: "producthunt_upvotes", Family: Count, Anchor: 100, MaxAge: 30 * day, Refresh: Daily,
		ApplicationPillars: []Pillar{Adoption},
		Meaning:            "Votes on Product Hunt",
	},
	{
		Name: "news_mentions_30d", Family: Count, Anchor: 30, MaxAge: 30 * day, Refresh: Daily,
		ApplicationPillars: []Pillar{Adoption}, ModelPillars: []Pillar{Adoption},
		Meaning: "Articles in the news in the last 30 days",
	},
	{
		Name: "wikipedia_views_30d", Family: Count, Anchor: 100_000, MaxAge: 30 * day, Refresh: Daily,
		ApplicationPillars: []Pillar{Adoption}, ModelPillars: []Pillar{Adoption},
		Meaning: "Views of its Wikipedia page in the last 30 days",
	},
	{
		Name: "discord_members", Family: Count, Anchor: 5000, MaxAge: 30 * day, Refresh: Daily,
		ApplicationPillars: []Pillar{Community},
		Meaning:            "Size of its Discord server",
	},
	{
		Name: "google_trends_score", MaxAge: 30 * day, Refresh: Pushed,
		ApplicationPillars: []Pillar{Momentum}, ModelPillars: []Pillar{Momentum},
		Meaning: "Search interest, averaged over a month",
	},
	{
		Name: "arxiv_papers", MaxAge: 30 * day, Refresh: Daily,
		ApplicationPillars: []Pillar{Momentum}, ModelPillars: []Pillar{Momentum},
		Meaning: "Papers on arXiv that mention it",
	},
	{
		Name: "openrouter_token_volume_30d", Family: Count, Anchor: 100_000_000, MaxAge: 30 * day, Refresh: Daily,
		ModelPillars: []Pillar{Adoption, Momentum},
		Meaning:      "Tokens that OpenRouter served in the last 30 days",
	},
	{
		Name: "openrouter_price_blended", Family: Inverted, Anchor: 5, MaxAge: 30 * day, Refresh: Daily,
		ModelPillars: []Pillar{Efficiency},
		Meaning:      "USD per million tokens, input and output averaged",
	},
	{
		Name: "output_tokens_per_second", Family: Count, Anchor: 50, MaxAge: 30 * day, Refresh: Daily,
		ModelPillars: []Pillar{Efficiency},
		Meaning:      "Tokens written per second, from Artificial Analysis",
	},
}
